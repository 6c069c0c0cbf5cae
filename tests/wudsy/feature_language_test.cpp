#include <algorithm>
#include <cstddef>
#include <iterator>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <mentalese/expression/parse.hpp>
#include <mentalese/expression/print.hpp>
#include <mentalese/learner/ideal_learner.hpp>
#include <mentalese/learner/prior_mass.hpp>
#include <mentalese/space/enumerate_space.hpp>
#include <mentalese/space/lesson_search.hpp>
#include <mentalese/space/refresh.hpp>
#include <mentalese/space/shortest_space.hpp>
#include <mentalese/wudsy/feature_language.hpp>
#include <mentalese/wudsy/languages.hpp>

#include "languages.hpp"

namespace feature_language_test {

using namespace mentalese;
using namespace mentalese::wudsy;
using doctest::Approx;
using doctest::Contains;

FeatureLanguage dnf(Describes describes) {
  return {find_language(paper_languages(), "dnf"),
          {{"a", {"0", "1"}}, {"b", {"0", "1"}}, {"c", {"0", "1"}}},
          describes};
}

// Blocks of the eight objects, one to a set. Bit n of `category` is the label of object n.
Lesson lesson_of(const FeatureLanguage& language, unsigned category, unsigned blocks) {
  std::vector<std::vector<Trial>> sets;
  for (unsigned trial = 0; trial < 8 * blocks; ++trial) {
    const unsigned n = trial * 3 % 8;
    const Object object{
        "", "", 0, {{"a", to_text(n & 1U)}, {"b", to_text(n >> 1U & 1U)}, {"c", to_text(n >> 2U)}}};
    sets.push_back({{object, (category >> n & 1U) != 0}});
  }
  const List list = list_of("c", "L1", sets);
  return {language.classifier(list), list.labels};
}

std::string said(const Lesson& lesson, const Expression& expression) {
  Bits extension;
  lesson.classifier(expression, extension);
  return to_string(extension);
}

Numbers beliefs(CollapsedSpace collapsed, const Lesson& lesson) {
  const auto space = std::make_shared<const CollapsedSpace>(std::move(collapsed));
  const std::vector<Term> ones(space->table->rules.size(), 1.0);
  return IdealLearner(*space, {&lesson, 1})
      .belief(prior_mass(space, dirichlet_log_prior(*space, ones)), {0.9, 0.5, 0.0, 0.0})({});
}

TEST_CASE("a rule may describe either category, at the same cost") {
  const FeatureLanguage either = dnf(Describes::either);
  const Lesson lesson = lesson_of(either, 0, 1);
  const Expression rule = parse(either.table(), "(and (a1? x) (b1? x))");
  const Expression other = parse(either.table(), "(all-but (and (a1? x) (b1? x)))");
  CHECK(to_string(rule) == "(and (a1? x) (b1? x))");
  CHECK(said(lesson, rule) == "01000100");
  CHECK(said(lesson, other) == "10111011");
  CHECK(other.size() == rule.size());
  CHECK(DirichletPrior(either.table())(other) == DirichletPrior(either.table())(rule));
}

TEST_CASE("exchanging the labels exchanges the predictions, however the space is found") {
  const FeatureLanguage language = dnf(Describes::either);
  const RuleTable& table = language.table();
  const AnyClassifier kinds = lesson_of(language, 0, 1).classifier;
  const std::vector<Expression> founders = simplest_concepts(table, {&kinds, 1}, 101);
  const auto predictions = [&](unsigned category) {
    Lesson lesson = lesson_of(language, category, 2);
    std::vector<Numbers> all{beliefs(shortest_space(table, kinds), lesson),
                             beliefs(enumerate_space(table, kinds, {14}), lesson),
                             beliefs(collapse(founders, {&kinds, 1}, 1), lesson)};
    for (const Discoveries& found :
         {evolve_lesson(table, lesson, 0, {200, 5}, founders),
          sample_lesson(table, lesson, 0, {200, 5}),
          refresh_lessons(table, {&lesson, 1}, {Numbers(table.rules.size(), 1)}, Random(1))[0]}) {
      CollapsedSpace space = space_by_lesson({&found, 1}, {&lesson, 1});
      all.push_back(beliefs(std::move(space), lesson));
    }
    return all;
  };
  const std::vector<Numbers> one = predictions(0b10001000);
  const std::vector<Numbers> other = predictions(0b01110111);
  for (std::size_t method = 0; method < one.size(); ++method) {
    CAPTURE(method);
    CHECK(one[method][0] == Approx(0.5));
    CHECK(one[method][13] > 0.6);
    for (std::size_t i = 0; i < one[method].size(); ++i)
      CHECK(one[method][i] + other[method][i] == Approx(1).epsilon(1e-9));
  }
}

TEST_CASE("the search finds the parity of three features, which takes dnf over 64 nodes") {
  const FeatureLanguage language = dnf(Describes::positive);
  const Lesson lesson = lesson_of(language, 0b10010110, 12);
  const auto founders = simplest_concepts(language.table(), {&lesson.classifier, 1}, 2000);
  HypothesisSet found;
  found.add(evolve_lesson(language.table(), lesson, 0, {.steps = 500, .top = 20}, founders));
  CHECK(std::ranges::any_of(found.expressions(), [&](const Expression& expression) {
    return expression.size() > 64 && said(lesson, expression) == to_string(lesson.labels.bits());
  }));
}

TEST_CASE("a search's own learner makes chains, which score edits of either category in place") {
  const FeatureLanguage language = dnf(Describes::either);
  const Lesson lesson = lesson_of(language, 0b11101000, 2);
  const ConceptLearner learner = SearchSettings{}.learner;
  auto chain = learner.chain(language.table(), lesson.classifier, lesson.labels, 16, Random(1));
  const LabelScore score(lesson.labels, learner.noise, 16);
  std::set<RuleId> roots;
  Bits extension;
  for (int step = 0; step < 20'000; ++step) {
    if (!chain.step()) continue;
    lesson.classifier(chain.current().hypothesis, extension);
    REQUIRE(chain.current().log_likelihood == score(extension));
    REQUIRE(chain.current().hypothesis.size() <= default_size_cap);
    roots.insert(chain.current().hypothesis[0].rule);
  }
  CHECK(roots.size() == 2);
}

// No name here is the paper's, or else it means something else.
struct Mine : Base {
  static constexpr auto rules = extend<Features, Sets>(
      unit<Start, Bool>(), application<Bool(Predicate, Thing)>(), lambda<Predicate, Bool>(),
      rule<"and", Bool(Bool, Bool)>([](bool a, bool b) { return !a && b; }),
      rule<"if", Bool(Bool, Bool, Bool)>([](bool a, bool b, bool c) { return a ? b : c; }),
      quantifier<"most", OverObjects>([](int n, int all) { return 2 * n > all; }),
      rule<"different-shape?", Bool(Thing, Thing)>(
          [](Member a, Member b) { return a->shape != b->shape; }),
      rule<"unlike?", Bool(Thing, Thing)>([](Member a, Member b) { return a->color != b->color; }),
      rule<"size<", Bool(Thing, Thing)>([](Member a, Member b) { return a->size < b->size; }),
      rule<"matches", Predicate(Thing)>([](Member a, Member b) { return a->color == b->color; }),
      rule<"greatest", Thing(WholeSet)>([](Members set) {
        Member best = *set.begin();
        for (const Member member : set) best = member->size > best->size ? member : best;
        return best;
      }),
      rule<"set-size-1?", Bool(input<Scene>)>([](const Scene& scene) {
        return std::distance(scene.set().begin(), scene.set().end()) == 1;
      }),
      rule<"wader?", Predicate()>([](Member o) { return o->extra.at("beak") == "long"; }),
      variable<Bool, "b">(), let<Bool, Bool>());
};

TEST_CASE("a user's own rules mean with other features what their primitives do") {
  const FeatureLanguage language(make_language<Mine>("mine"),
                                 {{"beak", {"long", "short"}}, {"legs", {"2", "4", "6"}, true}});
  const auto bird = [](const char* beak, const char* legs) {
    return Trial{{"", "", 0, {{"beak", beak}, {"legs", legs}}}};
  };
  const AnyClassifier classifier = language.classifier(
      list_of("c", "L1",
              {{bird("long", "2"), bird("long", "6"), bird("short", "4")}, {bird("short", "2")}}));
  for (const auto& [text, expected] :
       std::map<std::string, std::string>{{"(and (long? x) (legs2? x))", "0001"},
                                          {"(if (long? x) (legs6? x) set-size-1?)", "0101"},
                                          {"(most (lambda x2 (different-beak? x x2)) S)", "0010"},
                                          {"(most (lambda x2 (different-legs? x x2)) S)", "1110"},
                                          {"(most (lambda x2 (legs< x x2)) (non-Xes S))", "1000"},
                                          {"(most (beak-matches x) S)", "1101"},
                                          {"(legs< x (legs-greatest S))", "1010"},
                                          {"(let b1 (wader? x) (and b1 (legs4? x)))", "0010"}}) {
    const std::string& name = text;
    CAPTURE(name);
    Bits extension;
    classifier(parse(language.table(), text), extension);
    CHECK(to_string(extension) == expected);
  }
  std::string relations;
  for (const RuleInfo& rule : language.table().rules) {
    if (rule.arity == 2 && rule.children()[0] == rule.children()[1])
      relations += join_text(rule.name, ' ');
  }
  CHECK(relations == "and different-beak? different-legs? legs< ");
}

struct Particular : Base {
  static constexpr auto rules =
      extend<OnlyFeatures>(rule<"sky?", Predicate()>([](Member o) { return o->color == "blue"; }));
};

TEST_CASE("a rule that cannot take other features is named") {
  const Language particular = make_language<Particular>("mine");
  const auto refuses = [&](bool (*test)(Member), const char* cause) {
    std::vector plan(particular.plan.begin(), particular.plan.end());
    plan.back().function = &test;
    plan.back().test = mentalese::detail::call_erased<bool, bool (*)(Member), Member>;
    Language changed = particular;
    if (test != nullptr) changed.plan = plan;
    CHECK_THROWS_WITH_AS(
        FeatureLanguage(changed, {{"a", {"0", "1"}}}),
        Contains(join_text("'F -> sky?' cannot take other features: ", cause).c_str()), Error);
  };
  refuses([](Member o) { return o->extra.at("b") == "1"; }, "it asks for something");
  refuses(nullptr, "it depends on particular");
  refuses([](Member o) { return o->size >= 2; }, "it depends on particular");
  refuses([](Member o) { return o->color == "red"; }, "it says the same of all");
  CHECK_THROWS_WITH_AS(
      FeatureLanguage({"bare", particular.table, nullptr, nullptr}, {{"a", {"0"}}}),
      Contains("make_language"), Error);
}

struct Amount : nonterminal<int> {};

struct Counting : Base {
  static constexpr auto rules =
      extend<SimpleBoolean>(variable<Predicate, "p">(), rule<"2", Amount()>([] { return 2; }),
                            quantifier<"colors", Bool(Amount, bind<Predicate, Bool>, each<Color>)>(
                                [](int k, int n, int /*all*/) { return n == k; }));
};

TEST_CASE("a quantifier over a dimension cannot also take a number") {
  CHECK_THROWS_WITH_AS(FeatureLanguage(make_language<Counting>("mine"), {{"a", {"0", "1"}}}),
                       Contains("it has a number and a dimension"), Error);
}

}  // namespace feature_language_test
