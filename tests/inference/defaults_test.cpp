// No default of a search or a sampler decides its result.
#include <cmath>
#include <exception>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <thread>

#include <doctest/doctest.h>

#include <mentalese/inference/enumerate.hpp>
#include <mentalese/inference/insert_delete.hpp>
#include <mentalese/inference/pool.hpp>
#include <mentalese/inference/search.hpp>

#include "support/grammars.hpp"

namespace defaults_test {

using namespace known;
using doctest::Approx;

// A value is a truth table over two features.
struct Tables {
  using start = E;
  static constexpr auto rules =
      mentalese::rules(rule<"a", E()>([] { return 0b1010; }), rule<"b", E()>([] { return 0b1100; }),
                       rule<"not", E(E)>([](int p) { return p ^ 0b1111; }),
                       rule<"and", E(E, E)>([](int p, int q) { return p & q; }),
                       rule<"or", E(E, E)>([](int p, int q) { return p | q; }));
};

// There is one expression of each size.
struct Counting {
  using start = E;
  static constexpr auto rules =
      mentalese::rules(rule<"1", E()>([] { return 1; }),
                       rule<"next", E(E)>([](int n) { return n + 1; }, weight{19}));
};

constexpr const RuleTable& sums = rule_table<Sums>;
constexpr const RuleTable& tables = rule_table<Tables>;

using Score = double (*)(const Expression&);

// One type of likelihood, so that the search is instantiated once.
SearchResult<Expression> find(const RuleTable& table, Score likelihood, std::size_t steps,
                              const SearchOptions& options = {}) {
  return search(table, PcfgPrior(table), likelihood, {.steps = steps}, options);
}

double size_of(const Expression& expression) { return static_cast<double>(expression.size()); }

TEST_CASE("a search reaches a large answer, and says when a cap may keep it away") {
  const Score near_151 = [](const Expression& e) { return -5 * std::abs(size_of(e) - 151); };
  const auto found = find(sums, near_151, 20'000);
  CHECK(found.best[0].hypothesis.size() == 151);
  CHECK_FALSE(found.presses_on_cap);
  const auto capped = find(sums, near_151, 20'000, {.size_cap = 64});
  CHECK(capped.best[0].hypothesis.size() == 63);
  CHECK(capped.presses_on_cap);
  CHECK(find(rule_table<Counting>, size_of, 7'000).presses_on_cap);
}

TEST_CASE("a chain with no cap given is exact beyond 64 nodes") {
  const RuleTable& table = rule_table<Counting>;
  const auto share_over_64 = [&](const auto& proposal, int steps) {
    const Score up_to_100 = [](const Expression& e) { return e.size() <= 100 ? 0 : impossible; };
    Chain chain{proposal, NoData{}, up_to_100, Random(1)};
    double share = 0;
    for (int step = 0; step < steps; ++step) {
      chain.step();
      share += chain.current().hypothesis.size() > 64 ? 1.0 / steps : 0;
    }
    return share;
  };
  // Each size up to 100 is as likely as any other.
  CHECK(std::abs(share_over_64(Regenerate(table), 400'000) - 0.36) < 0.02);
  CHECK(std::abs(share_over_64(InsertDelete(table), 1'500'000) - 0.36) < 0.08);
}

TEST_CASE("runs that had nothing to climb do not settle a search") {
  // Only one expression of 41 nodes in a million is rewarded.
  const Score plateau = [](const Expression& e) {
    return e.size() == 41 && e.hash() % 1'000'000 == 0 ? 0.0 : -500.0;
  };
  const auto stuck = find(tables, plateau, 200'000);
  CHECK(stuck.best[0].hypothesis.size() == 1);
  CHECK(stuck.stranded >= SearchSummary::quorum);
  CHECK_FALSE(stuck.settled());
  // A leaf that fits is as good an answer as any, with or without noise.
  CHECK(find(
            tables, [](const Expression& e) { return evaluate<Tables>(e) == 0b1010 ? -1.0 : -9.0; },
            200'000)
            .settled());
  CHECK(find(
            tables,
            [](const Expression& e) { return evaluate<Tables>(e) == 0b1010 ? 0 : impossible; },
            200'000)
            .settled());
  CHECK(search(tables, PcfgPrior(tables), NoData{}, {.steps = 200'000}).settled());
}

TEST_CASE("a posterior does not depend on how many hypotheses are asked for") {
  // The prior sums to 1, and gives the leaf 3/4. Trees of over 8 leaves hold 0.4% of it.
  for (const std::size_t top : {1U, 10U, 300U}) {
    const auto found = search(sums, PcfgPrior(sums), NoData{}, {.steps = 30'000}, {.top = top},
                              [](const Expression& e) { return e.size(); });
    REQUIRE(found.best.size() == top);
    CHECK(std::abs(found.best[0].posterior - 0.75) < 0.006);
    CHECK(std::abs(found.classes[0].posterior - 0.75) < 0.006);
  }
}

TEST_CASE("an exhaustive search sums every member of a class") {
  const auto truth_table = [](const Expression& e) { return evaluate<Tables>(e); };
  std::map<int, std::size_t> counts;
  std::size_t all = 0;
  for (const Expression& each : enumerate_by_size(tables, 10)) {
    ++counts[truth_table(each)];
    ++all;
  }
  const auto found = search(tables, NoData{}, NoData{}, {.steps = 6 * all + 6},
                            {.top = 3, .size_cap = 10}, truth_table);
  REQUIRE(found.exhaustive);
  CHECK(found.best[0].posterior * static_cast<double>(all) == Approx(1));
  CHECK(found.classes[0].members > 5'000);
  for (const auto& one : found.classes) {
    const auto count = counts.extract(truth_table(one.hypothesis)).mapped();
    CHECK(one.members == count);
    CHECK(one.posterior * static_cast<double>(all) == Approx(static_cast<double>(count)));
  }
  for (const auto& [table, count] : counts) CHECK(count <= found.classes.back().members);
}

TEST_CASE("a lambda that shares scratch space stays on one thread unless more are asked for") {
  std::set<std::thread::id> scratch;
  const auto likelihood = [&](const Expression& /*any*/) {
    scratch.insert(std::this_thread::get_id());
    return 0.0;
  };
  search(sums, PcfgPrior(sums), likelihood, {.steps = 50'000});
  Pool pool(4, [&](std::size_t i) {
    return Chain{Regenerate(sums), PcfgPrior(sums), likelihood, Random(1, i)};
  });
  pool.run({.steps = 20'000}, [](std::size_t /*sampler*/, bool /*moved*/) {});
  CHECK(scratch.size() == 1);
  static_assert(detail::is_self_contained<Chain<Regenerate, Tempered<PcfgPrior>, NoData>>);
}

TEST_CASE("an exception in a search names the expression and the best so far") {
  const Score fragile = [](const Expression& e) {
    if (to_string(e) == "(plus (plus x x) (plus (plus x x) (plus x x)))")
      throw std::out_of_range("no biscuits");
    return e.size() == 3 ? 0.0 : -9.0;
  };
  try {
    find(sums, fragile, 100'000, {.threads = 2});
    FAIL("nothing was thrown");
  } catch (const Error& error) {
    CHECK(std::string(error.what()) ==
          "the search failed at (plus (plus x x) (plus (plus x x) (plus x x))): no biscuits; "
          "the best so far was (plus x x)");
    CHECK_THROWS_AS(std::rethrow_if_nested(error), std::out_of_range);
  }
}

#ifdef __linux__
TEST_CASE("a job that is bound to one core gets one thread") {
  std::size_t threads = 0;
  std::thread([&] {
    cpu_set_t one{};
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
    if (sched_setaffinity(0, sizeof one, &one) == 0) threads = thread_count(0);
  }).join();
  CHECK(threads == 1);
}
#endif

}  // namespace defaults_test
