#include <cmath>
#include <optional>
#include <set>
#include <string>

#include <doctest/doctest.h>
#include <range/v3/view/stride.hpp>
#include <range/v3/view/take.hpp>

#include <mentalese/expression/parse.hpp>
#include <mentalese/inference/change_one_word.hpp>
#include <mentalese/inference/insert_delete.hpp>
#include <mentalese/inference/local_moves.hpp>
#include <mentalese/inference/mixture.hpp>
#include <mentalese/inference/regenerate.hpp>
#include <mentalese/model/lexicon_prior.hpp>

#include "support/exact_posterior.hpp"

namespace proposals_test {

using namespace exact;

constexpr const RuleTable& sums = rule_table<Sums>;
constexpr const RuleTable& binders = rule_table<Binders>;
constexpr std::size_t cap = 5;
constexpr double size_tolerance = 0.005;
constexpr double drift_tolerance = 4;

// Multiplies a proposal's log ratio: 1 leaves it right, and anything else breaks it.
template <class Base>
struct Scaled : Base {
  double factor = 1;

  std::optional<double> operator()(const Expression& current, Expression& candidate,
                                   Random& random) {
    const auto log_ratio = Base::operator()(current, candidate, random);
    return log_ratio ? std::optional(*log_ratio * factor) : std::nullopt;
  }
};

auto everything(const Pcfg& pcfg, std::size_t size_cap, const std::array<double, 5>& weights) {
  return Mixture(weights, Regenerate(pcfg, size_cap), InsertDelete(pcfg, size_cap), SwapArguments(),
                 ReplaceRule(pcfg), NudgeConstant());
}

template <class P>
double sums_error(const P& proposal) {
  return size_error(Chain{proposal, PcfgPrior(sums), NoData{}, Random(1)});
}

const Posterior& truth() {
  static const Posterior posterior(binders, cap, DirichletPrior(binders), Rugged{});
  return posterior;
}

template <class P>
auto binders_chain(const P& proposal) {
  return Chain{proposal, DirichletPrior(binders), Rugged{}, Random(2), parse(binders, "a")};
}

// Everything that a proposal makes of an expression of `Binders`.
template <class P>
std::set<std::string> reached(P proposal, const char* text) {
  const Expression current = parse(binders, text);
  Random random(3);
  Expression candidate;
  std::set<std::string> found;
  for (int i = 0; i < 5000; ++i) {
    if (proposal(current, candidate, random)) found.insert(to_string(candidate));
  }
  return found;
}

TEST_CASE("with no data, proposals and mixtures give the prior's sizes") {
  CHECK(sums_error(Scaled<Regenerate>{Regenerate(sums)}) < size_tolerance);
  CHECK(sums_error(Scaled<InsertDelete>{InsertDelete(sums)}) < size_tolerance);
  for (const std::array<double, 5>& weights :
       {std::array<double, 5>{1, 1, 1, 1, 1}, {1, 20, 1, 1, 1}, {5, 0.1, 2, 1, 0.1}}) {
    CHECK(sums_error(everything(sums, default_size_cap, weights)) < size_tolerance);
  }
}

TEST_CASE("each proposal keeps the exact posterior, with nested binders and a size cap") {
  REQUIRE(truth().expressions.size() > 300);
  CHECK(truth().drift(binders_chain(Scaled<Regenerate>{Regenerate(binders, cap)})) <
        drift_tolerance);
  CHECK(truth().drift(binders_chain(Scaled<InsertDelete>{InsertDelete(binders, cap)})) <
        drift_tolerance);
  CHECK(truth().drift(binders_chain(Scaled<ReplaceRule>{ReplaceRule(binders)})) < drift_tolerance);
  CHECK(truth().drift(binders_chain(SwapArguments())) < drift_tolerance);
}

TEST_CASE("those checks catch a broken acceptance ratio") {
  const double error = sums_error(Scaled<InsertDelete>{InsertDelete(sums), 0.9});
  const double drift =
      truth().drift(binders_chain(Scaled<InsertDelete>{InsertDelete(binders, cap), 0.9}));
  MESSAGE("a log ratio 10% short: size error " << error << ", drift " << drift);
  CHECK(error > size_tolerance);
  CHECK(drift > drift_tolerance);
  CHECK(sums_error(Scaled<Regenerate>{Regenerate(sums), 0.9}) > size_tolerance);
  CHECK(truth().drift(binders_chain(Scaled<ReplaceRule>{ReplaceRule(binders), 0})) >
        drift_tolerance);
}

TEST_CASE("a mixture converges to the exact posterior, and counts each part's acceptances") {
  auto chain = binders_chain(everything(discounted(binders, 0.8), cap, {4, 3, 1, 1, 1}));
  CHECK(truth().distance(chain, 2'000'000) < 0.03);
  const auto& parts = chain.proposal().acceptance();
  CHECK(static_cast<double>(parts[1].tried) == doctest::Approx(600'000).epsilon(0.01));
  CHECK(parts[0].accepted + parts[1].accepted + parts[2].accepted + parts[3].accepted ==
        chain.counts().moves);
  CHECK(parts[2].rate() > 0);
  CHECK(parts[4].rate() == 0);  // there is no constant
}

TEST_CASE("with no data and nested binders, a chain gives the enumerated prior") {
  const Posterior prior(binders, cap, PcfgPrior(binders), NoData{});
  Chain chain{everything(binders, cap, {1, 1, 1, 1, 1}), PcfgPrior(binders), NoData{}, Random(4)};
  CHECK(prior.distance(chain, 2'000'000) < 0.02);
}

TEST_CASE("inserting and deleting a binder renumbers the variables under it") {
  const auto found = reached(InsertDelete(binders), "(at-1 (lambda y (at-1 (lambda z z))))");
  CHECK(found.contains("(at-1 (lambda e1 e1))"));
  CHECK(found.contains("(at-1 (lambda e1 (at-1 (lambda e2 (at-1 (lambda e3 e3))))))"));
  CHECK(!found.contains("(at-1 (lambda e1 (at-1 (lambda e2 (at-1 (lambda e3 e1))))))"));
  CHECK(reached(InsertDelete(binders, 2), "(at-1 (lambda y y))").empty());
}

TEST_CASE("local moves change one thing") {
  using Texts = std::set<std::string>;
  CHECK(reached(SwapArguments(), "(minus a (times a a))") == Texts{"(minus (times a a) a)"});
  CHECK(reached(SwapArguments(), "(let y a y)").empty());
  CHECK(reached(ReplaceRule(binders), "(let y a (minus y a))") ==
        Texts{"(let e1 a (times e1 a))", "(let e1 a (minus a a))", "(let e1 a (minus e1 e1))"});
}

TEST_CASE("bad weights and mismatched caps are refused") {
  CHECK_THROWS_WITH(everything(sums, cap, {1, 0, 1, 1, 1}),
                    "the weight of part 2 of a mixture must be positive and finite, but is 0");
  CHECK_THROWS_AS(everything(sums, cap, {1, 1, NAN, 1, 1}), Error);
  CHECK_THROWS_WITH(reached(InsertDelete(binders, 2), "(minus a a)"),
                    "an expression of 3 nodes is over the insert/delete size cap of 2");
}

struct Coin {
  using start = E;
  static constexpr auto rules =
      mentalese::rules(rule<"heads", E()>([] { return 0; }), rule<"tails", E()>([] { return 1; }));
};

// Gives heads and tails these log-likelihoods.
struct Sides {
  double heads;
  double tails;

  double operator()(const Expression& side) const { return side[0].rule == 0 ? heads : tails; }
};

auto coin_chain(Sides likelihood) {
  constexpr const RuleTable& coin = rule_table<Coin>;
  return Chain{everything(coin, cap, {1, 1, 1, 1, 1}), PcfgPrior(coin), likelihood, Random(5)};
}

double share_of_heads(Sides likelihood, int thinning, int count) {
  auto chain = coin_chain(likelihood);
  double heads = 0;
  for (const auto& state : chain | ranges::views::stride(thinning) | ranges::views::take(count)) {
    heads += state.hypothesis[0].rule == 0 ? 1 : 0;
  }
  return heads / count;
}

TEST_CASE("rejections count as samples, and no chain is periodic") {
  CHECK(std::abs(share_of_heads({std::log(0.9), std::log(0.1)}, 1, 300'000) - 0.9) < 0.006);
  CHECK(std::abs(share_of_heads({0, 0}, 100, 5000) - 0.5) < 0.03);
  CHECK(std::abs(share_of_heads({0, 0}, 101, 5000) - 0.5) < 0.03);
}

TEST_CASE("a likelihood that is never finite is an error") {
  CHECK_THROWS_AS(coin_chain({NAN, NAN}), Error);
  CHECK_THROWS_AS(coin_chain({impossible, impossible}), Error);
  CHECK(share_of_heads({0, NAN}, 1, 1000) == 1);
}

TEST_CASE("a rejected proposal leaves the state and its scores alone") {
  auto chain = binders_chain(everything(binders, cap, {1, 1, 1, 1, 1}));
  int faults = 0;
  for (int step = 0; step < 20'000; ++step) {
    const Scored<Expression> before = chain.current();
    const bool moved = chain.step();
    faults += moved == (chain.current() == before) ? 1 : 0;
    faults += chain.current() == chain.score(chain.current().hypothesis) ? 0 : 1;
  }
  CHECK(faults == 0);
}

TEST_CASE("an unused word leaves the other words' marginals alone") {
  // Two words of the same size are three times as likely. Sizes 1 and 3 have prior 16:3.
  const auto agreement = [](const Lexicon& lexicon) {
    return lexicon.words[0].size() == lexicon.words[1].size() ? std::log(3) : 0;
  };
  const double small_first = (3 * 16 * 16 + 16 * 3) / (3.0 * 16 * 16 + 2 * 16 * 3 + 3 * 3 * 3);
  for (const std::size_t words : {2U, 3U}) {
    Chain chain{ChangeOneWord(everything(sums, 3, {5, 5, 1, 1, 1}), words),
                LexiconPrior(PcfgPrior(sums)), agreement, Random(6)};
    constexpr int steps = 1'000'000;
    double first = 0;
    double last = 0;
    for (const auto& state : chain | ranges::views::take(steps)) {
      first += state.hypothesis.words.front().size() == 1 ? 1.0 / steps : 0;
      last += state.hypothesis.words.back().size() == 1 ? 1.0 / steps : 0;
    }
    CHECK(std::abs(first - small_first) < size_tolerance);
    CHECK(std::abs(last - (words == 2 ? small_first : 16.0 / 19)) < size_tolerance);
    CHECK(chain.proposal().word_proposal().acceptance()[1].accepted > 0);
  }
}

}  // namespace proposals_test
