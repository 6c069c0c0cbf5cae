// The evaluators of many inputs, beside straight-line code for a formula of the same size. Each
// call has another formula, so that neither a cache nor the branch predictor knows it.
//
// To time a grammar of your own, give `time_evaluator` its evaluator and some of its expressions.

#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <string>
#include <vector>

#include <mentalese/evaluate/batch.hpp>
#include <mentalese/evaluate/bit_sliced.hpp>
#include <mentalese/expression/parse.hpp>
#include <mentalese/grammar/maths.hpp>
#include <mentalese/grammar/structure.hpp>

#include "measures.hpp"

// The limit is that of the processor, so the code by hand gets its widest instructions.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define MENTALESE_WIDEST [[gnu::target_clones("avx512f", "avx2", "default")]]
#define MENTALESE_VECTOR_FORM [[gnu::const, gnu::simd("notinbranch")]]
#else
#define MENTALESE_WIDEST
#define MENTALESE_VECTOR_FORM
#endif

// The C library's functions. With glibc, a loop over these calls its vector forms.
#define MENTALESE_TEXT(name) #name
#define MENTALESE_SYMBOL(prefix, name) __asm__(MENTALESE_TEXT(prefix) #name)
MENTALESE_VECTOR_FORM double c_sin(double) noexcept MENTALESE_SYMBOL(__USER_LABEL_PREFIX__, sin);
MENTALESE_VECTOR_FORM double c_cos(double) noexcept MENTALESE_SYMBOL(__USER_LABEL_PREFIX__, cos);
MENTALESE_VECTOR_FORM double c_exp(double) noexcept MENTALESE_SYMBOL(__USER_LABEL_PREFIX__, exp);
MENTALESE_VECTOR_FORM double c_log(double) noexcept MENTALESE_SYMBOL(__USER_LABEL_PREFIX__, log);

namespace bench::limit {
namespace {

constexpr std::size_t features = 8;
constexpr std::size_t formulas = 4096;

template <class T>
using Input = std::array<T, features>;

template <class T>
struct Leaves {
  template <std::size_t Index>
  static constexpr auto at = [](const Input<T>& input) { return input[Index]; };
  static constexpr auto rules =
      mentalese::rules(rule<"a">(at<0>), rule<"b">(at<1>), rule<"c">(at<2>), rule<"d">(at<3>),
                       rule<"e">(at<4>), rule<"f">(at<5>), rule<"g">(at<6>), rule<"h">(at<7>));
};

struct Logic {
  using start = bool;
  static constexpr auto rules = extend<Leaves<bool>, Connectives>(equivalence());
};

struct Arithmetic {
  using start = double;
  static constexpr auto rules =
      extend<Leaves<double>>(rule<"+">([](double a, double b) { return a + b; }),
                             rule<"-">([](double a, double b) { return a - b; }),
                             rule<"*">([](double a, double b) { return a * b; }));
};

struct Transcendental {
  using start = double;
  static constexpr auto rules =
      extend<Arithmetic>(rule<"sin">(maths::sin), rule<"cos">(maths::cos), rule<"exp">(maths::exp),
                         rule<"log">(maths::log));
};

template <class Evaluate>
void time_evaluator(benchmark::State& state, const std::vector<Expression>& expressions,
                    Evaluate evaluate) {
  std::size_t next = 0;
  for ([[maybe_unused]] auto iteration : state) {
    evaluate(expressions[next]);
    next = next + 1 < expressions.size() ? next + 1 : 0;
  }
}

std::string any_formula(std::size_t leaves, const std::array<const char*, 3>& names,
                        Random& random) {
  if (leaves == 1) return join_text(static_cast<char>('a' + random.below(features)));
  const std::size_t left = 1 + random.below(leaves - 1);
  const std::string first = any_formula(left, names, random);
  const std::string second = any_formula(leaves - left, names, random);
  return join_text('(', names[random.below(3)], ' ', first, ' ', second, ')');
}

// Of 31 nodes each.
std::vector<Expression> formulas_of(const RuleTable& table,
                                    const std::array<const char*, 3>& names) {
  Random random(1);
  std::vector<Expression> all;
  while (all.size() < formulas) all.push_back(parse(table, any_formula(16, names, random)));
  return all;
}

template <class T>
std::vector<Input<T>> inputs_for(const benchmark::State& state) {
  Random random(2);
  std::vector<Input<T>> inputs(static_cast<std::size_t>(state.range(0)));
  for (Input<T>& input : inputs) {
    for (T& value : input) {
      if constexpr (std::same_as<T, bool>) {
        value = random.flip();
      } else {
        value = 0.5 + random.uniform();
      }
    }
  }
  return inputs;
}

void limit_boolean(benchmark::State& state) {
  time_evaluator(state, formulas_of(rule_table<Logic>, {"and", "or", "iff"}),
                 [classifier = bit_sliced<Logic>(inputs_for<bool>(state)),
                  bits = Bits()](const Expression& one) mutable {
                   classifier(one, bits);
                   benchmark::DoNotOptimize(bits);
                 });
}

void limit_arithmetic(benchmark::State& state) {
  auto evaluator = batch<Arithmetic>(inputs_for<double>(state));
  time_evaluator(state, formulas_of(rule_table<Arithmetic>, {"+", "-", "*"}),
                 [&](const Expression& one) { benchmark::DoNotOptimize(evaluator(one)); });
}

// Of 19 nodes each.
void limit_transcendental(benchmark::State& state) {
  Random random(1);
  std::vector<Expression> all;
  while (all.size() < formulas) {
    all.push_back(parse(rule_table<Transcendental>,
                        join_text("(sin (* a (log (+ b (exp (* c (cos ",
                                  any_formula(5, {"+", "-", "*"}, random), ")))))))")));
  }
  auto evaluator = batch<Transcendental>(inputs_for<double>(state));
  time_evaluator(state, all,
                 [&](const Expression& one) { benchmark::DoNotOptimize(evaluator(one)); });
}

template <class T>
using Rows = std::array<const T*, 16>;

MENTALESE_WIDEST void by_hand(const Rows<std::uint64_t>& x, std::size_t count,
                              std::uint64_t* __restrict out) {
  for (std::size_t i = 0; i < count; ++i) {
    const auto four = [&](std::size_t k) {
      return (x[k][i] & x[k + 1][i]) ^ (x[k + 2][i] | x[k + 3][i]);
    };
    out[i] = (four(0) | four(4)) & (four(8) ^ four(12));
  }
}

MENTALESE_WIDEST void by_hand(const Rows<double>& x, std::size_t count, double* __restrict out) {
  for (std::size_t i = 0; i < count; ++i) {
    const auto four = [&](std::size_t k) {
      return x[k][i] * x[k + 1][i] + (x[k + 2][i] - x[k + 3][i]);
    };
    out[i] = (four(0) - four(4)) * (four(8) + four(12));
  }
}

MENTALESE_WIDEST void by_hand_with_maths(const Rows<double>& x, std::size_t count,
                                         double* __restrict out) {
  for (std::size_t i = 0; i < count; ++i) {
    const double inner = (x[3][i] * x[4][i] + x[5][i]) * (x[6][i] - x[7][i]);
    out[i] = c_sin(x[0][i] * c_log(x[1][i] + c_exp(x[2][i] * c_cos(inner))));
  }
}

// A value of `T` holds `inputs` inputs.
template <class T>
void limit_by_hand(benchmark::State& state, std::size_t inputs,
                   void (*formula)(const Rows<T>&, std::size_t, T*) = by_hand) {
  struct alignas(64) Row {
    std::array<T, 256> values{};
  };
  const std::size_t count = static_cast<std::size_t>(state.range(0)) / inputs;
  std::vector<Row> rows(features + 1);
  std::vector<Rows<T>> leaves(64);
  Random random(1);
  for (Row& row : rows) {
    for (T& value : row.values) value = static_cast<T>(1.5 - random.uniform());
  }
  for (Rows<T>& own : leaves) {
    for (const T*& leaf : own) leaf = rows[random.below(features)].values.data();
  }
  std::size_t next = 0;
  for ([[maybe_unused]] auto iteration : state) {
    formula(leaves[next++ % leaves.size()], count, rows.back().values.data());
    benchmark::ClobberMemory();
  }
}

void limit_boolean_by_hand(benchmark::State& state) { limit_by_hand<std::uint64_t>(state, 64); }
void limit_arithmetic_by_hand(benchmark::State& state) { limit_by_hand<double>(state, 1); }
void limit_transcendental_by_hand(benchmark::State& state) {
  limit_by_hand<double>(state, 1, by_hand_with_maths);
}

BENCHMARK(limit_boolean)->Arg(128)->Arg(4096);
BENCHMARK(limit_boolean_by_hand)->Arg(128)->Arg(4096);
BENCHMARK(limit_arithmetic)->Arg(256);
BENCHMARK(limit_arithmetic_by_hand)->Arg(256);
BENCHMARK(limit_transcendental)->Arg(256);
BENCHMARK(limit_transcendental_by_hand)->Arg(256);

}  // namespace
}  // namespace bench::limit
