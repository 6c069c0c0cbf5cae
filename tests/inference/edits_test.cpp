// Scoring an edit in place must give what building and scoring the edited expression does.
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include <doctest/doctest.h>

#include <mentalese/inference/tabled_regenerate.hpp>
#include <mentalese/model/distributions.hpp>

#include "support/exact_posterior.hpp"

namespace edits_test {

using namespace known;

struct Whole : nonterminal<bool> {};
struct Bool : nonterminal<bool> {};
struct Factor : nonterminal<int> {};
struct Test : nonterminal<bool(Factor)> {};

// Connectives of each arity, above parts with units, functions and binders inside them.
struct Logic {
  using start = Whole;
  static constexpr auto rules = mentalese::rules(
      unit<Whole, Bool>(), rule<"not", Bool(Bool)>([](bool a) { return !a; }),
      rule<"and", Bool(Bool, lazy<Bool>)>([](bool a, auto b) { return a && b(); }),
      rule<"if", Bool(Bool, Bool, Bool)>([](bool a, bool b, bool c) { return a ? b : c; }),
      rule<"divides", Test(input<int>)>([](int n, int d) { return n % d == 0; }, weight{4}),
      lambda<Test, Bool>(), application<Bool(Test, Factor)>(weight{5}), let<Bool, Bool>(),
      variable<Bool, "b">(), variable<Factor, "d">(), rule<"2", Factor()>([] { return 2; }),
      rule<"3", Factor()>([] { return 3; }), rule<"5", Factor()>([] { return 5; }));
};

struct PartlyPlain {
  using start = Whole;
  static constexpr auto rules =
      extend<Logic>(rule<"plus", Factor(Factor, Factor)>([](int a, int b) { return a + b; }));
};

// More inputs than one block holds.
template <class G>
LabelLikelihood<AnyClassifier> likelihood_for(double alpha) {
  std::vector<int> inputs(150);
  std::iota(inputs.begin(), inputs.end(), 1);
  Labels labels;
  for (const int n : inputs) labels.add_set({n % 2 == 0 && n % 5 != 0});
  return {bit_sliced<G>(inputs), labels, {.alpha = alpha, .beta_pos = 0.3}};
}

// Calls `check(current, edit, candidate)` for ten edits of each of many expressions.
template <class Score, class Check>
void for_random_edits(const Pcfg& pcfg, std::size_t cap, Score& score, const Check& check) {
  TabledRegenerate proposal(pcfg, cap);
  Random random(1);
  Expression candidate;
  for (int i = 0; i < 500; ++i) {
    const Expression current = proposal.draw(random);
    score.focus(current);
    for (int k = 0; k < 10; ++k) {
      const auto edit = proposal.draft(proposal.choose(current, random), current, random);
      if (!edit) continue;
      proposal.apply(*edit, current, candidate);
      check(current, *edit, candidate);
    }
  }
}

template <IncrementalPrior P>
std::size_t largest_edited(const Pcfg& pcfg, P prior) {
  std::size_t largest = 0;
  for_random_edits(pcfg, 400, prior,
                   [&](const Expression& current, const Edit& edit, const Expression& candidate) {
                     const double expected = prior(candidate) - prior(current);
                     REQUIRE(std::abs(prior.change(current, edit) - expected) < 1e-10);
                     largest = std::max(largest, candidate.size());
                   });
  return largest;
}

struct Offsets {
  using start = E;
  static constexpr auto rules = extend<Sums>(constant<"c", E>(UniformInteger(1, 9)));
};

TEST_CASE("a prior's change is the difference of its scores, within its tables and past them") {
  for (const Pcfg& pcfg :
       {Pcfg(rule_table<Sums>, {1, 1}), Pcfg(rule_table<exact::Binders>, std::vector(9, 1.0)),
        Pcfg(rule_table<Offsets>, {1, 2, 1})}) {
    CHECK(largest_edited(pcfg, DirichletPrior(pcfg.table(), 0.3)) > 128);
    CHECK(largest_edited(pcfg, Tempered(PcfgPrior(pcfg), 2.5)) > 128);
  }
}

// Returns the share of edits that were scored in place.
template <class G>
double share_in_place() {
  auto likelihood = likelihood_for<G>(0.8);
  double known = 0;
  double all = 0;
  for_random_edits(rule_table<G>, 200, likelihood,
                   [&](const Expression& current, const Edit& edit, const Expression& candidate) {
                     const double after = likelihood.after(current, edit);
                     ++all;
                     if (std::isnan(after)) return;
                     ++known;
                     REQUIRE_MESSAGE(after == likelihood(candidate), to_string(candidate));
                   });
  return known / all;
}

TEST_CASE("the likelihood after an edit is exact, or declined if a rule is not sliced") {
  CHECK(share_in_place<Logic>() == 1);
  const double share = share_in_place<PartlyPlain>();
  CHECK(share > 0.1);
  CHECK(share < 0.9);
}

TEST_CASE("a copy of a likelihood in focus needs nothing of the original") {
  const Expression current = parse(rule_table<Logic>, "(and (divides 2) (not (divides 3)))");
  const Expression other = parse(rule_table<Logic>, "(and (divides 2) (not (divides 5)))");
  const Edit edit{other.size() - 1, other.subtree(other.size() - 1)};
  auto original = likelihood_for<Logic>(0.8);
  REQUIRE(original.after(current, edit) == original(other));
  auto copy = original;
  const Expression third = parse(rule_table<Logic>, "(and (divides 5) (not (divides 2)))");
  original.focus(third);
  REQUIRE(original.after(third, edit) < copy(other));
  CHECK(copy.after(current, edit) == copy(other));
}

TEST_CASE_TEMPLATE("scoring edits in place changes no step", G, Logic, PartlyPlain) {
  const RuleTable& table = rule_table<G>;
  const Tempered prior(DirichletPrior(table), 1.5);
  auto likelihood = likelihood_for<G>(0.2);
  Chain quick{TabledRegenerate(table), prior, likelihood, Random(2)};
  Chain plain{TabledRegenerate(table), [&](const Expression& e) { return prior(e); },
              [&](const Expression& e) { return likelihood(e); }, Random(2)};
  for (int step = 0; step < 30'000; ++step) {
    if (step % 1000 == 0) {
      const auto elsewhere = quick.score(parse(table, "(not (divides 3))"));
      quick.move_to(elsewhere);
      plain.move_to(elsewhere);
    }
    REQUIRE(quick.step() == plain.step());
    REQUIRE(quick.current() == plain.current());
  }
  CHECK(quick.counts().moves > 300);
}

TEST_CASE("an empty classifier is an error") {
  Bits extension;
  CHECK_ERROR(AnyClassifier()(Expression(), extension), "empty");
}

}  // namespace edits_test
