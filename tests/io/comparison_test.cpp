#include <array>
#include <barrier>
#include <cmath>
#include <filesystem>
#include <utility>

#include <doctest/doctest.h>

#include <mentalese/expression/parse.hpp>
#include <mentalese/expression/print.hpp>
#include <mentalese/io/comparison_folder.hpp>
#include <mentalese/support/parallel.hpp>

#include "support/grammars.hpp"
#include "support/temporary_file.hpp"

namespace comparison_test {

using namespace mentalese;
namespace fs = std::filesystem;

struct Property : nonterminal<bool> {};

struct Parity {
  using start = Property;
  static constexpr auto rules =
      mentalese::rules(rule<"even", Property(input<int>)>([](int n) { return n % 2 == 0; }),
                       rule<"big", Property(input<int>)>([](int n) { return n > 4; }));
};

struct Negated {
  using start = Property;
  static constexpr auto rules =
      extend<Parity>(rule<"not", Property(Property)>([](bool a) { return !a; }));
};

struct Category : nonterminal<bool> {};

// A rule describes the category called true, or the other.
struct Either {
  using start = Category;
  static constexpr auto rules = extend<Parity>(
      rule<"and", Property(Property, Property)>([](bool a, bool b) { return a && b; }),
      rule<"is", Category(Property)>([](bool a) { return a; }),
      rule<"isnt", Category(Property)>([](bool a) { return !a; }));
};

// Simulated: one number a set, and ten people who are right 8 times in 10.
AnsweredList list_of(const std::string& concept_name, const char* name, int shift = 0) {
  Random random(1, concept_name, name);
  AnsweredList list{concept_name, name};
  for (int set = 0; set < 6; ++set) {
    const auto n = static_cast<int>(random.below(10));
    const bool label = concept_name == "big" ? n > 4 : (n % 2 == 0) == (concept_name == "even");
    list.add_set<int>({{n + shift, label, simulated_responses(label ? 0.8 : 0.2, 10, random)}});
  }
  return list;
}

AnsweredLists simulated(int shift = 0) {
  AnsweredLists lists;
  for (const char* name : {"even", "odd", "big"}) {
    lists.train.push_back(list_of(name, "a", shift));
    lists.test.push_back(list_of(name, "b", shift));
  }
  return lists;
}

Candidate coin() {
  return {.name = "coin",
          .model = [](const ModelContext& /*context*/) { return probability_parameter("rate"); }};
}

std::vector<Candidate> all_candidates() {
  return {grammar_candidate<Parity, int>("parity"), grammar_candidate<Negated, int>("negated"),
          coin()};
}

const ComparisonSettings quick{
    .space = SpaceMethod::search, .steps = 100, .top = 5, .max_evaluations = 40};

// The most probable one, under the Beta(2, 2) prior.
double rate_of_yes(const std::vector<AnsweredList>& lists, const std::string& left_out = "") {
  double yes = 1;
  double all = 2;
  for (const AnsweredList& list : lists) {
    if (list.concept_name == left_out) continue;
    for (const Responses& responses : list.responses) {
      yes += responses.yes;
      all += responses.yes + responses.no;
    }
  }
  return yes / all;
}

// Bayes' rule over `Parity`'s two hypotheses, written out.
double by_hand(const AnsweredList& list, std::size_t trial, const Values& v) {
  const auto& numbers = list.inputs_as<std::vector<int>>();
  const auto p_yes = [&](std::size_t h, int n) {
    return v.at("alpha") * ((h == 0 ? n % 2 == 0 : n > 4) ? 1 : 0) +
           (1 - v.at("alpha")) * v.at("gamma");
  };
  double yes = 0;
  double total = 0;
  for (std::size_t h = 0; h < 2; ++h) {
    double weight = std::pow(v.at(describe(rule_table<Parity>, h)), 1 / v.at("temperature"));
    for (std::size_t i = 0; i < trial; ++i) {
      const bool label = list.labels[i];
      const double memory = std::pow(trial - i, -v.at(label ? "beta_pos" : "beta_neg"));
      weight *= std::pow(label ? p_yes(h, numbers[i]) : 1 - p_yes(h, numbers[i]), memory);
    }
    yes += weight * p_yes(h, numbers[trial]);
    total += weight;
  }
  return yes / total;
}

TEST_CASE("a comparison predicts by Bayes' rule, whether it searches or enumerates") {
  const AnsweredLists lists = simulated();
  for (const SpaceMethod space : {SpaceMethod::search, SpaceMethod::enumerate}) {
    ComparisonSettings settings = quick;
    settings.space = space;
    settings.max_evaluations = 8;  // before a memory grows too steep for `by_hand`
    const auto results =
        compare_candidates(lists, {grammar_candidate<Parity, int>("parity")}, settings);
    const CandidateFit& fit = results.ranking.at(0).fit;
    CHECK(fit.hypotheses == 2);
    for (std::size_t i = 0; i < 18; ++i) {
      CHECK(fit.held_out.at(i) ==
            doctest::Approx(by_hand(lists.test[i / 6], i % 6, fit.values())).epsilon(1e-6));
    }
  }
}

TEST_CASE("the only grammar that can say 'odd' ranks first") {
  const AnsweredLists lists = simulated();
  const ComparisonResults results = compare_candidates(lists, all_candidates(), quick);
  CHECK(results.ranking.at(0).name == "negated");
  CHECK(results.ranking.at(2).standing.difference < 0);
  CHECK(results.concepts.at(1).name == "odd");
}

TEST_CASE("by default no later label moves a prediction, and a run that looks ahead says so") {
  const std::vector negated{grammar_candidate<Negated, int>("negated")};
  const ComparisonResults plain = compare_candidates(simulated(), negated, quick);
  CHECK_FALSE(plain.ranking.at(0).looks_ahead);
  ComparisonSettings settings = quick;
  settings.space_from = SpaceFrom::past;
  CHECK(compare_candidates(simulated(), negated, settings).ranking.at(0).fit.held_out ==
        plain.ranking.at(0).fit.held_out);
  settings.space_from = SpaceFrom::pooled;
  const ComparisonResults pooled = compare_candidates(simulated(), negated, settings);
  CHECK(pooled.ranking.at(0).looks_ahead);
  CHECK(listed(pooled.warnings).find("looks ahead") != std::string::npos);
}

TEST_CASE("a candidate may name as simpler only those that it contains") {
  Candidate parity = grammar_candidate<Parity, int>("parity");
  parity.simpler = {grammar_candidate<Negated, int>("negated")};
  CHECK_ERROR(compare_candidates(simulated(), {parity}), "does not contain that of 'negated'");
  CHECK(listed(compare_candidates(simulated(), all_candidates(), quick).warnings)
            .find("unless its `simpler` has: parity") != std::string::npos);
}

TEST_CASE(
    "if a rule may describe either category, reversing every label mirrors a searched space") {
  AnsweredLists reversed = simulated();
  for (auto* lists : {&reversed.train, &reversed.test}) {
    for (AnsweredList& list : *lists) {
      const Labels labels = std::exchange(list.labels, {});
      for (std::size_t i = 0; i < labels.size(); ++i) list.labels.add_set({!labels[i]});
      for (Responses& counts : list.responses) std::swap(counts.yes, counts.no);
    }
  }
  std::vector<Expression> space;
  std::vector<std::vector<Arrival>> arrivals;
  Candidate either = grammar_candidate<Either, int>("either");
  either.model = [&](const ModelContext& context) {
    space = context.space->behaviours;
    arrivals.clear();
    for (const Lesson& lesson : context.lessons) arrivals.push_back(lesson.arrivals);
    return ideal_answers(context.space, context.lessons);
  };
  const auto run = [&](const AnsweredLists& lists, SearchMethod method) {
    const auto results =
        compare_candidates(lists, {either}, {.method = method, .steps = 30, .top = 1});
    return std::pair(std::pair(space, arrivals), results.ranking.at(0).held_out.log_likelihood);
  };
  const auto opposite = [](const Expression& hypothesis) {
    const std::string text = to_string(hypothesis);
    return parse(rule_table<Either>,
                 (text.starts_with("(is ") ? "(isnt" : "(is") + text.substr(text.find(' ')));
  };
  for (const SearchMethod method : {SearchMethod::search, SearchMethod::chain}) {
    const auto [found, score] = run(simulated(), method);
    const auto [found_reversed, score_reversed] = run(reversed, method);
    CHECK(found.first.size() == found_reversed.first.size());
    CHECK(score == doctest::Approx(score_reversed));
    for (const Expression& one : found.first) CHECK(std::ranges::count(space, opposite(one)) == 1);
  }
}

TEST_CASE("a fold holds out every list of its concepts") {
  AnsweredLists lists = simulated();
  lists.train.insert(lists.train.end(), lists.test.begin(), lists.test.end());
  const ComparisonResults results = compare_candidates(lists, {coin()}, {.folds = 3});
  CHECK(results.concepts.size() == 3);
  for (std::size_t i = 0; i < 36; ++i) {
    CHECK(results.ranking.at(0).fit.held_out.at(i) ==
          doctest::Approx(rate_of_yes(lists.train, lists.train[i / 6].concept_name)).epsilon(1e-4));
  }
}

TEST_CASE("a posterior is summarised, and too few draws get a warning") {
  const AnsweredLists lists = simulated();
  const ComparisonResults enough = compare_candidates(lists, {coin()}, {.samples = 2000});
  const PosteriorSummary rate = enough.ranking.at(0).fit.parameters.at(0).posterior.value();
  const double p = rate_of_yes(lists.train);  // of 180 answers: nearly normal
  CHECK(rate.interval.upper - rate.interval.lower ==
        doctest::Approx(2 * 1.96 * std::sqrt(p * (1 - p) / 185)).epsilon(0.01));
  CHECK(enough.ranking.at(0).fit.divergences == 0);
  CHECK(enough.warnings.empty());
  CHECK(listed(compare_candidates(lists, {coin()}, {.samples = 20}).warnings).find("below 400") !=
        std::string::npos);
}

TEST_CASE("every rank gets the results of one process") {
  const AnsweredLists lists = simulated();
  const ComparisonResults alone = compare_candidates(lists, all_candidates(), quick);
  std::vector<std::string> messages(2);
  std::barrier meeting(2);
  std::array<ComparisonResults, 2> results;
  const auto run = [&](std::size_t rank, std::uint64_t seed) {
    const Communicator ranks(rank, 2, [&](const std::string& own) {
      messages[rank] = own;
      meeting.arrive_and_wait();
      std::vector<std::string> all = messages;
      meeting.arrive_and_wait();
      return all;
    });
    ComparisonSettings settings = quick;
    settings.seed = seed;
    results.at(rank) = compare_candidates(lists, all_candidates(), settings, {.ranks = ranks});
  };
  parallel_for(2, 2, [&](std::size_t rank) { run(rank, 1); });
  for (const ComparisonResults& shared : results) {
    for (std::size_t i = 0; i < 3; ++i) {
      CHECK(shared.ranking.at(i).fit.held_out == alone.ranking.at(i).fit.held_out);
      CHECK(shared.ranking.at(i).fit.values() == alone.ranking.at(i).fit.values());
    }
  }
  CHECK_ERROR(parallel_for(2, 2, [&](std::size_t rank) { run(rank, rank); }), "different settings");
}

TEST_CASE("a comparison refuses lists and candidates that do not go together") {
  const AnsweredLists lists = simulated();
  CHECK_ERROR(compare_candidates({}, {coin()}), "no training list");
  CHECK_ERROR(compare_candidates({lists.train}, {coin()}), "nothing is held out");
  CHECK_ERROR(compare_candidates({lists.train, lists.train}, {coin()}), "given twice");
  CHECK_ERROR(compare_candidates(lists, {}), "no candidate");
  CHECK_ERROR(compare_candidates(lists, {coin(), coin()}), "two candidates");
  CHECK_ERROR(compare_candidates(lists, {Candidate{"empty"}}), "needs a grammar");
  CHECK_ERROR(compare_candidates(lists, {coin()}, {.bound = std::nan("")}), "`bound`");
  AnsweredLists broken = lists;
  broken.test[0].inputs = std::vector{1, 2};
  CHECK_ERROR(compare_candidates(broken, all_candidates()), "2 inputs for 6 labels");
  broken.test[0].inputs = std::vector{1.5};
  CHECK_ERROR(compare_candidates(broken, all_candidates()), "another type");
  broken.test[0].responses.pop_back();
  CHECK_ERROR(compare_candidates(broken, all_candidates()), "5 responses");
}

TEST_CASE("a model that refuses the data does so before any other is fitted") {
  const Candidate choosy{.name = "choosy", .model = [](const ModelContext& /*context*/) -> Term {
                           throw Error("not these data");
                         }};
  bool has_begun = false;
  CHECK_ERROR(compare_candidates(simulated(), {coin(), choosy}, {},
                                 {.on_start = [&] { has_begun = true; }}),
              "not these data");
  CHECK_FALSE(has_begun);
}

TEST_CASE("a folder resumes only with the same stimuli and models, whatever their names") {
  const TemporaryFile neighbour("");
  const io::FolderSettings folder{.out = neighbour.path().parent_path() / "out", .resume = true};
  std::vector<Candidate> candidates = all_candidates();
  candidates[0].name = "../../a.b";
  const auto first = io::compare_in_folder(folder, simulated(), candidates, quick);
  CHECK(fs::exists(folder.out / "fits/%2e%2e%2f%2e%2e%2fa%2eb.json"));

  int reports = 0;
  const auto second =
      io::compare_in_folder(folder, simulated(), candidates, quick,
                            {.on_progress = [&](const ComparisonProgress& /*now*/) { ++reports; }});
  CHECK(reports == 0);
  CHECK(second.ranking.at(0).fit.held_out == first.ranking.at(0).fit.held_out);

  CHECK_ERROR(io::compare_in_folder(folder, simulated(1), candidates, quick), "or their inputs");
  candidates[2].revision = "2";
  CHECK_ERROR(io::compare_in_folder(folder, simulated(), candidates, quick), "the models");
}

TEST_CASE("progress counts each evaluation of a fit") {
  std::vector<std::size_t> counts;
  const auto note = [&](const ComparisonProgress& now) {
    if (now.evaluations > 0) counts.push_back(now.evaluations);
  };
  const auto results =
      compare_candidates(simulated(), {all_candidates()[0]}, quick, {.on_progress = note});
  CHECK(counts.size() == results.ranking.at(0).fit.evaluations);
  CHECK(counts.back() == counts.size());
}

TEST_CASE("a note that one of the library's settings would hide is refused") {
  const TemporaryFile neighbour("");
  const io::FolderSettings folder{.out = neighbour.path().parent_path() / "out",
                                  .notes = {{"seed", 7.0}}};
  CHECK_ERROR(io::compare_in_folder(folder, simulated(), all_candidates(), quick), "called 'seed'");
  CHECK_FALSE(fs::exists(folder.out));
}

TEST_CASE("a run keeps out another of the same process, and spares a file that turns up") {
  const TemporaryFile neighbour("");
  const io::FolderSettings folder{.out = neighbour.path().parent_path()};
  const auto intrude = [&](const ComparisonProgress& now) {
    if (!now.fitted) return;
    CHECK_ERROR(io::compare_in_folder(folder, simulated(), {coin()}), "another run");
    fs::copy(neighbour.path(), folder.out / "concepts.csv");
  };
  CHECK_ERROR(io::compare_in_folder(folder, simulated(), {coin()}, {}, {.on_progress = intrude}),
              "no run wrote");
  CHECK(fs::is_empty(folder.out / "concepts.csv"));
}

}  // namespace comparison_test
