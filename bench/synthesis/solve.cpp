// Solves one problem of run.py's on one core, and prints the seconds and the nodes, or nothing.
//   synthesis search|evolution|plain SECONDS <problem.json

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "grammars.hpp"
#include "plain_enumerator.hpp"

namespace {

using namespace mentalese;
using namespace synthesis;

// Right or wrong, at a cost that makes any fit better than any miss.
struct Credit {
  double operator()(const auto& observed, const auto& predicted) const {
    return observed == predicted ? 0 : -10'000;
  }
  static double upper_bound() { return 0; }
};

// A likelihood that does not show its inputs, so that the search makes no table.
template <class L>
struct Opaque {
  L inner;

  double operator()(const Expression& one) { return inner(one); }
  double unless_below(const Expression& one, double cutoff) {
    return inner.unless_below(one, cutoff);
  }
  [[nodiscard]] double upper_bound() const { return inner.upper_bound(); }
};

template <class G>
TableChanges changes_for(const nlohmann::json& problem) {
  const std::vector<std::string> operators = problem["operators"];
  TableChanges changes;
  for (const RuleInfo& one : rule_table<G>.rules) {
    const std::string name(one.name);
    if (!one.has_family && std::ranges::count(operators, name) == 0) changes.weights[name] = 0;
    for (std::size_t i = 0; one.has_family && i < problem["examples"][0][name].size(); ++i)
      changes.families[name].push_back(join_text(name, i));
  }
  return changes;
}

template <class G>
void solve(const nlohmann::json& problem, const std::string& solver, double seconds) {
  const RuntimeTable table(rule_table<G>, changes_for<G>(problem));
  Examples<Leaves, output_t<G>> examples;
  for (const nlohmann::json& one : problem["examples"])
    examples.push_back({{one["word"], one["string"], one["integer"]}, one["output"]});
  const auto start = std::chrono::steady_clock::now();
  const auto report = [&](std::size_t nodes) {
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (nodes > 0) std::cout << taken.count() << ' ' << nodes << '\n' << std::flush;
    std::_Exit(0);  // freeing a large table is no part of either's time
  };
  PlainEnumerator<G> plain(table, examples);
  if (solver == "plain") report(plain(seconds));
  const auto model = model_of<G>(noisy_outputs(examples, Credit{}), table);
  const Opaque<decltype(model.likelihood)> opaque{model.likelihood};
  const auto result =
      solver == "search" ? search(model, {.seconds = seconds}, {.threads = 1})
                         : search(table, model.prior, opaque, {.seconds = seconds}, {.threads = 1});
  for (const auto& one : result.best) {
    const auto is_right = [&](const auto& example) {
      return evaluate<G>(one.hypothesis, example.input) == example.output;
    };
    if (std::ranges::all_of(examples, is_right)) report(one.hypothesis.size());
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw Error("usage: synthesis search|evolution|plain SECONDS <problem.json");
  const nlohmann::json problem = nlohmann::json::parse(std::cin);
  const std::string sort = problem["sort"];
  const auto of_words = sort == "Bool" ? solve<Circuits> : solve<BitVectors>;
  const auto of_strings = sort == "String" ? solve<Strings>
                          : sort == "Int"  ? solve<OfStrings<Int>>
                                           : solve<OfStrings<bool>>;
  (problem["examples"][0]["string"].empty() ? of_words : of_strings)(problem, argv[1],
                                                                     std::stod(argv[2]));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
