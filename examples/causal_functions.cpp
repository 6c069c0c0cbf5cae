// Zhao, Lucas and Bramley's (2024) magic eggs. An egg with stripes and spots touches a stick, and
// people say how long the stick becomes, from 0 to 16:
//   causal_functions --data FILE [--format csv]
#include <iostream>

#include <mentalese/study.hpp>

#include "options.hpp"

using namespace mentalese;

struct Egg {
  int stripes;
  int spots;
  int length;
};
MENTALESE_COLUMNS(Egg, stripes, spots, length);

struct Lengths {
  using start = double;
  static constexpr auto rules = mentalese::rules(
      rule<"stripes", double(input<Egg>)>(&Egg::stripes),
      rule<"spots", double(input<Egg>)>(&Egg::spots),
      rule<"length", double(input<Egg>)>(&Egg::length), rule<"0">([] { return 0.0; }, weight{0.25}),
      rule<"1">([] { return 1.0; }, weight{0.25}), rule<"2">([] { return 2.0; }, weight{0.25}),
      rule<"3">([] { return 3.0; }, weight{0.25}),
      rule<"+">([](double a, double b) { return a + b; }, weight{0.8}),
      rule<"-">([](double a, double b) { return a - b; }, weight{0.8}),
      rule<"*">([](double a, double b) { return a * b; }, weight{0.8}));
};

void model_answers(const Options& options) {
  const std::string& format = options.at("--format");
  if (options.at("--data").empty()) throw Error("name a table with --data");
  if (format != "text" && format != "csv") throw Error("--format must be text or csv");
  const auto data = read_trials<Egg, int>(options.at("--data"));
  const Candidate lengths = grammar_candidate<Lengths>(data.options, NearbyNumbers{});
  const ComparisonResults results = compare(data, {lengths}, {.steps = 5000});
  const RankedCandidate& row = results.ranking.front();
  if (format == "csv") {
    io::write_csv_row(std::cout, {"participant", "trial", "p_response"});
    for_each_answer(results.scored, row.fit, [](const ScoredAnswer& answer) {
      const double trial = answer.place.list.origin->sets.at(answer.place.set);
      io::write_csv_row(std::cout, {answer.person.participant, trial, answer.probability});
    });
    return;
  }
  std::cout << data.design << results;
  std::map<std::size_t, double> by_fold;
  for (std::size_t i = 0; i < results.people.size(); ++i)
    by_fold[results.people[i].fold.value_or(0)] += row.by_person[i];
  for (const auto& [fold, score] : by_fold)
    std::cout << "Fold " << fold + 1 << ": " << score << '\n';
  for (const ParameterEstimate& one : row.fit.parameters)
    std::cout << one.name << ": " << one.map << '\n';
}

int main(int argc, char** argv) {
  return run_example(argc, argv, {{"--data", ""}, {"--format", "text"}}, model_answers);
}
