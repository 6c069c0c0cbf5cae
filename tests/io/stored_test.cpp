#include <filesystem>

#include <doctest/doctest.h>

#include <mentalese/io/expressions.hpp>
#include <mentalese/io/parameters.hpp>
#include <mentalese/support/parallel.hpp>

#include "support/grammars.hpp"
#include "support/temporary_file.hpp"

namespace stored_test {

using namespace known;
namespace fs = std::filesystem;

const fs::path samples = fs::path(MENTALESE_TESTS_DIR) / "formats";

struct Reordered {
  using start = Outer;
  static constexpr auto rules =
      mentalese::rules(rule<"0", Leaf()>([] { return 0; }), variable<Leaf, "v">(weight{3}),
                       let<Leaf, Leaf, Leaf, Inner>(), unit<Inner, Leaf>(),
                       let<Leaf, Inner, Leaf, Outer>(weight{2}), unit<Outer, Leaf>());
};

TEST_CASE("a space of version 1 opens, even with the rules reordered") {
  const auto original = io::read_expressions(samples / "space-1.txt", rule_table<Nested>);
  const auto reordered = io::read_expressions(samples / "space-1.txt", rule_table<Reordered>);
  REQUIRE(reordered.size() == 3);
  for (std::size_t i = 0; i < 3; ++i) {
    CHECK(to_string(original[i]) == to_string(reordered[i]));
    CHECK(PcfgPrior(rule_table<Nested>)(original[i]) ==
          PcfgPrior(rule_table<Reordered>)(reordered[i]));
    CHECK(evaluate<Nested>(original[i]) == evaluate<Reordered>(reordered[i]));
  }
  const TemporaryFile file("");
  io::write_space(file.path(), original, "mine");
  CHECK(io::read_expressions(file.path(), rule_table<Nested>) == original);
  CHECK(io::read_space_origin(file.path()) == "mine");
}

TEST_CASE("a space that is cut short, or of a later version, is refused") {
  const auto read = [](const char* text) {
    return io::read_expressions(TemporaryFile(text).path(), rule_table<Nested>);
  };
  CHECK_ERROR(read("# mentalese hypothesis space, version 1\n0\n"), "cut short");
  CHECK_ERROR(read("# mentalese hypothesis space, version 3\n0\n# end\n"), "versions 1 and 2");
  CHECK_ERROR(read("# mentalese hypothesis space, version 2\n# from 0 sets of list 1\n0\n# end\n"),
              "a space for each list");
}

TEST_CASE("weights of version 1 open, and saved values come back exactly") {
  auto values = io::read_parameters(samples / "parameters-1.csv");
  CHECK(Pcfg(rule_table<Sums>).with_weights(values).weights() == std::vector{0.1 + 0.2, 0.1});
  values["-odd, \"name\""] = -1e-300;
  values["=1+1"] = 1;
  values["'=1+1"] = 2;
  const TemporaryFile file("");
  io::write_parameters(file.path(), values);
  CHECK(io::read_parameters(file.path()) == values);
}

TEST_CASE("one language's parameters are read from a comparison's") {
  const TemporaryFile file("language,parameter,map,format\ndnf,alpha,0.5,1\ncnf,alpha,0.25,1\n");
  CHECK(io::read_parameters(file.path(), "CNF").at("alpha") == 0.25);
  CHECK_ERROR(io::read_parameters(file.path()), "name a language");
  CHECK_ERROR(io::read_parameters(file.path(), "nor"), "'nor'");
  CHECK_ERROR(io::read_parameters(TemporaryFile("parameter,value,format\na,1,2\n").path()),
              "version");
}

TEST_CASE("a write that fails leaves the old file") {
  const TemporaryFile file("parameter,value\na,1\n");
  fs::create_directory(file.path().string() + ".partial");
  CHECK_ERROR(io::write_file(file.path(), "new"), "cannot write");
  CHECK(io::read_parameters(file.path()).at("a") == 1);
}

TEST_CASE("a long file keeps every byte") {
  std::string content;
  for (Random random(1); content.size() < 100'000;)
    content += random.flip() ? '\xff' : static_cast<char>(random.below(256));
  const TemporaryFile file("");
  io::write_file(file.path(), content);
  std::ifstream in(file.path(), std::ios::binary);
  CHECK(std::string(std::istreambuf_iterator<char>(in), {}) == content);
}

TEST_CASE("a write touches no other file, and writers do not mix") {
  const TemporaryFile file("");
  const fs::path neighbour = file.path().string() + ".partial";
  io::write_parameters(neighbour, {{"mine", 1}});
  parallel_for(8, 4, [&](std::size_t i) {
    io::write_parameters(file.path(), {{std::string(1000 * (i + 1), 'a'), 2}});
  });
  CHECK(io::read_parameters(file.path()).size() == 1);
  CHECK(io::read_parameters(neighbour).at("mine") == 1);
  CHECK(std::distance(fs::directory_iterator(neighbour.parent_path()), {}) == 2);
}

TEST_CASE("expressions are read one by one, with their lines") {
  std::vector<std::size_t> lines;
  io::for_each_expression(
      TemporaryFile("# mine\r\n0\r\n\r\n0").path(), rule_table<Nested>,
      [&](const Expression& /*expression*/, std::size_t line) { lines.push_back(line); });
  CHECK(lines == std::vector<std::size_t>{2, 4});
}

}  // namespace stored_test
