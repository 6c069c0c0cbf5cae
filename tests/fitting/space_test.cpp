#include <map>
#include <unordered_set>

#include <doctest/doctest.h>

#include <mentalese/grammar/runtime_table.hpp>
#include <mentalese/inference/enumerate.hpp>
#include <mentalese/space/refresh.hpp>
#include <mentalese/space/search.hpp>

#include "fixture.hpp"
#include "support/grammars.hpp"

namespace space_test {

using namespace fixture;

using Derivation = std::vector<RuleId>;

// Every derivation of at most `largest` nodes, with no regard to priors.
std::vector<Derivation> derivations(const RuleTable& table, std::size_t largest) {
  std::vector<std::vector<Derivation>> found(table.nonterminals.size());  // smallest first
  for (std::size_t size = 1; size <= largest; ++size) {
    for (RuleId id = 0; id < table.rule_count(); ++id) {
      std::vector<Derivation> partial{{id}};
      for (const Child& child : table.rules[id].children()) {
        for (const Derivation& before : std::exchange(partial, {})) {
          for (const Derivation& next : found[child.nonterminal]) {
            if (before.size() + next.size() > size) break;
            Derivation& longer = partial.emplace_back(before);
            longer.insert(longer.end(), next.begin(), next.end());
          }
        }
      }
      std::copy_if(partial.begin(), partial.end(),
                   std::back_inserter(found[table.rules[id].nonterminal]),
                   [&](const Derivation& one) { return one.size() == size; });
    }
  }
  std::sort(found[0].begin(), found[0].end());
  return found[0];
}

using Census = std::map<std::pair<std::string, RuleCounts>, double>;

TEST_CASE("enumeration counts what brute force finds, by truth table and rule counts") {
  for (const char* name :
       {"full-boolean", "nand", "dnf", "horn", "only-features", "response-biased"}) {
    const RuleTable& table = *language(name).table;
    const AnyClassifier classifier = language(name).classifier(distinct_objects(lists(4, 0)));
    const auto truth_table = [&](const Expression& expression) {
      Bits bits;
      classifier(expression, bits);
      return to_string(bits);
    };
    const PriorBound bound{.nats = 17, .size_cap = 15};
    std::vector<Expression> all;
    for (const Derivation& derivation : derivations(table, bound.size_cap)) {
      ExpressionBuilder builder(table);
      for (const RuleId rule : derivation) builder.add(rule);
      all.push_back(builder.build());
    }
    const DirichletPrior prior(table);
    std::erase_if(all, [&](const Expression& e) { return prior(e) < -bound.nats; });
    Census expected;
    for (const Expression& expression : all)
      ++expected[{truth_table(expression), count_rules(expression)}];

    const CollapsedSpace space = enumerate_space(table, classifier, bound);
    Census found;
    for (const auto& cell : space.cells)
      found[{truth_table(space.behaviours[cell.behaviour]), space.counts[cell.counts]}] +=
          cell.expressions;
    CHECK_MESSAGE(found == expected, name);
    CHECK(likely_expressions(table, bound) == all);
  }
}

TEST_CASE("looking ahead for dead ends loses no expression with variables") {
  const RuleTable& table = *language("fol+so").table;
  const DirichletPrior prior(table);
  const std::vector<Expression> small = enumerate_by_size(table, 8).to_vector();
  for (const double nats : {9.0, 11.5, 13.5, 1000.0}) {
    std::unordered_set<Expression> expected(small.begin(), small.end());
    std::erase_if(expected, [&](const Expression& e) { return prior(e) < -nats; });
    const std::vector<Expression> found = likely_expressions(table, {nats, 8});
    CHECK(found.size() == expected.size());
    CHECK(std::unordered_set(found.begin(), found.end()) == expected);
  }
}

TEST_CASE("enumeration refuses what it cannot do") {
  const AnyClassifier classifier = language("nand").classifier(distinct_objects(lists(1, 0)));
  CHECK_ERROR(enumerate_space(*language("fol").table, classifier, {10}), "binds variables");
  CHECK_ERROR(
      enumerate_space(*language("nand").table, classifier, {.nats = 40, .max_stored = 1000}),
      "limit of 1000");
  CHECK_ERROR(likely_expressions(*language("nand").table, {.nats = 40, .max_stored = 1000}),
              "limit of 1000");
  CHECK_ERROR(enumerate_space(*language("nand").table, classifier, {0.5}), "no expression");
  const RuleTable& nand = *language("nand").table;
  for (const PriorBound& bad : {PriorBound{-1}, {std::nan("")}, {10, 0}, {10, ~std::size_t{0}}}) {
    CHECK_ERROR(enumerate_space(nand, classifier, bad), "must be");
    CHECK_ERROR(likely_expressions(nand, bad), "must be");
  }
  CHECK(likely_expressions(nand, {HUGE_VAL, 8}).size() ==
        enumerate_by_size(nand, 8).to_vector().size());
  CHECK_ERROR(collapse({}, {&classifier, 1}), "empty");
  CHECK_ERROR(collapse(std::vector<Expression>(1), {}), "empty");
}

TEST_CASE("a tempered prior sums only at low temperature, or in a finite language") {
  CHECK(tempered_prior_sums(*language("dnf").table, 1));
  CHECK_FALSE(tempered_prior_sums(*language("dnf").table, 1.1));
  CHECK(tempered_prior_sums(*language("only-features").table, 3));
}

TEST_CASE("search finds each target, and is the same on any number of threads") {
  const RuleTable& table = *language("simple-boolean").table;
  const std::vector<Lesson> lessons = lessons_of(lists(4, 1), language("simple-boolean"));
  const std::vector<Expression> found = search_space(table, lessons, {.steps = 2000, .top = 10}, 1);
  CHECK(found == search_space(table, lessons, {.steps = 2000, .top = 10}, 3));
  CHECK(std::unordered_set(found.begin(), found.end()).size() == found.size());
  for (std::size_t i = 2; i < 6; ++i)
    CHECK(std::count(found.begin(), found.end(), parse(table, targets[i].expression)) == 1);
}

TEST_CASE("draws from the Dirichlet prior have its probabilities, and the best are kept") {
  const RuleTable& table = *language("simple-boolean").table;
  std::vector<double> concentrations(table.rules.size(), 1);
  concentrations[find_rule(table, "COLOR -> blue?")] = 5;
  const Expression twice = parse(table, "(or (blue? x) (blue? x))");
  Random random(2);
  double hits = 0;
  for (int i = 0; i < 100'000; ++i)
    hits += draw_from_dirichlet(table, concentrations, random, 10) == twice ? 1 : 0;
  const double expected = 100'000 * std::exp(DirichletPrior(table, concentrations)(twice));
  CHECK(std::abs(hits - expected) < 3 * std::sqrt(expected));

  const auto kept = refresh_space(table, lessons_of(lists(1, 1), language("simple-boolean")),
                                  {.concentrations = concentrations, .keep = 1}, random);
  CHECK(kept.back() == parse(table, "(blue? x)"));
  CHECK(kept.size() < 6);
}

TEST_CASE("a language with a rule switched off has the space and prior of one without it") {
  const RuleTable& full = *language("full-boolean").table;
  const RuntimeTable table(full, {.weights = {{"BOOL -> (implies BOOL BOOL)", 0}}});
  const auto space = std::make_shared<CollapsedSpace>(enumerate_space(
      table, language("full-boolean").classifier(distinct_objects(lists(4, 0))), {15}));
  const SharedSpace without = enumerated(language("biconditional"), 15);
  CHECK(space->size() == without->size());
  CHECK(static_cast<double>(likely_expressions(table, {15}).size()) == without->size());
  const Values values = scattered(fitted_prior(without));
  CHECK(fitted_prior(space).parameters().size() == values.size());
  CHECK(std::ranges::max(fitted_prior(space)(values)) ==
        doctest::Approx(std::ranges::max(fitted_prior(without)(values))));
  Random random(1);
  const RuleId implies = find_rule(table, "BOOL -> (implies BOOL BOOL)");
  for (int i = 0; i < 200; ++i) {
    if (const auto drawn = draw_from_dirichlet(table, Numbers(table.rules.size(), 1), random))
      CHECK(std::ranges::count(drawn->nodes(), implies, &Node::rule) == 0);
  }
}

}  // namespace space_test
