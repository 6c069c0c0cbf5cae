#pragma once

#include <string>

#include <mentalese/mentalese.hpp>

/// Small grammars whose answers are known.
namespace known {

using namespace mentalese;

struct E : nonterminal<int> {};

/// E -> x (weight 3) | (plus E E)
struct Sums {
  using start = E;
  static constexpr auto rules =
      mentalese::rules(rule<"x", E()>([] { return 1; }, weight{3}),
                       rule<"plus", E(E, E)>([](int a, int b) { return a + b; }));
};

struct Outer : nonterminal<int> {};
struct Inner : nonterminal<int> {};
struct Leaf : nonterminal<int> {};

/// A finite grammar with nested binders.
struct Nested {
  using start = Outer;
  static constexpr auto rules =
      mentalese::rules(unit<Outer, Leaf>(), let<Leaf, Inner, Leaf, Outer>(weight{2}),
                       unit<Inner, Leaf>(), let<Leaf, Leaf, Leaf, Inner>(),
                       variable<Leaf, "v">(weight{3}), rule<"0", Leaf()>([] { return 0; }));
};

/// The message of the `Error` that `action` throws; empty if it throws none.
template <class Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace known

#define CHECK_ERROR(expression, fragment)                                                   \
  do {                                                                                      \
    const std::string message = known::error_of([&] { static_cast<void>(expression); });    \
    CHECK_MESSAGE(message.find(fragment) != std::string::npos, "the error was: ", message); \
  } while (false)
