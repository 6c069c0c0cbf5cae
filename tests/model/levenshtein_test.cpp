#include <cstddef>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <mentalese/support/levenshtein.hpp>
#include <mentalese/support/random.hpp>

namespace levenshtein_test {

using namespace mentalese;

TEST_CASE("the edit distance of bytes is that of the same items as wider numbers") {
  Random random(1);
  const auto draw = [&](std::size_t letters) {
    std::string text(random.below(68), ' ');
    for (char& letter : text) letter = static_cast<char>(126 + random.below(letters));
    return text;
  };
  const auto widened = [](const std::string& text) {
    return std::vector<int>(text.begin(), text.end());
  };
  for (std::size_t trial = 0; trial < 3000; ++trial) {
    const std::string from = draw(1 + trial % 5);
    const std::string to = draw(1 + trial % 7);
    REQUIRE(levenshtein(from, to) == levenshtein(widened(from), widened(to)));
  }
}

}  // namespace levenshtein_test
