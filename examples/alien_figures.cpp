// Which figures are of the same kind as these? H-LOT's way of learning, on the experiment of Zhou,
// Feinman and Lake (2024). Each condition is predicted from a fit to the other folds.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include <fmt/core.h>

#include <mentalese/expression/parse.hpp>
#include <mentalese/fitting/arithmetic.hpp>
#include <mentalese/grammar/constant.hpp>
#include <mentalese/grammar/structure.hpp>
#include <mentalese/learner/generative_learner.hpp>
#include <mentalese/model/distributions.hpp>
#include <mentalese/study/assessment.hpp>
#include <mentalese/study/fit.hpp>
#include <mentalese/support/levenshtein.hpp>

#include "alien_experiment.hpp"
#include "options.hpp"

using namespace mentalese;

// What theta makes of a program's surroundings.
struct World {
  std::uint64_t symbols;  // those that can be sampled
  bool any_order;

  [[nodiscard]] DrawnSet all(std::uint64_t kind) const { return DrawnSet(symbols & kind); }
};

DrawnRow make_figure(DrawnSymbol first, DrawnRow rest, const World& world, DelayedDraws& draws,
                     Chance& chance) {
  rest.insert(rest.begin(), {draws.sample(world.all(alien::rotations)), first});
  constexpr std::array<std::size_t, 3> places{1, 2, 4};  // of the parts
  for (std::size_t i = 1; world.any_order && i < rest.size() / 2; ++i) {
    std::swap(rest[places[i]], rest[places[chance.below(i + 1).value_or(0)]]);
  }
  return rest;
}

// (let x1 draw (figure x1 (attach x1 (maybe (attach (sample (minus x1)) end))))) is a part twice,
// and half of the time some other part as well.
struct Figures {
  struct Figure : nonterminal<DrawnRow, "FIGURE"> {};
  struct Rest : nonterminal<DrawnRow, "REST"> {};
  struct More : nonterminal<DrawnRow, "MORE"> {};
  struct Part : nonterminal<DrawnSymbol, "PART"> {};
  struct Value : nonterminal<DrawnSymbol, "VALUE"> {};
  struct Variable : nonterminal<DrawnSymbol, "VARIABLE"> {};
  struct Set : nonterminal<DrawnSet, "SET"> {};
  using Draws = service<DelayedDraws>;

  using start = Figure;
  static constexpr auto rules = mentalese::rules(
      let<Variable, Figure, Value>(), variable<Variable>(),
      rule<"draw", Value(input<World>, Draws)>([](const World& world, DelayedDraws& draws) {
        return draws.sample(world.all(alien::parts));
      }),
      rule<"figure", Figure(Part, Rest, input<World>, Draws, service<Chance>)>(make_figure),
      rule<"end", Rest()>([] { return DrawnRow(); }), unit<Rest, More>(),
      rule<"maybe", Rest(lazy<More>, service<Chance>)>(
          [](auto more, Chance& chance) { return chance.flip() ? more() : DrawnRow(); }),
      rule<"attach", More(Part, Rest, input<World>, Draws)>(
          [](DrawnSymbol part, DrawnRow rest, const World& world, DelayedDraws& draws) {
            rest.insert(rest.begin(), {part, draws.sample(world.all(alien::ways))});
            return rest;
          }),
      unit<Part, Variable>(), constant<"part", Part>(UniformInteger{0, alien::first_way - 1}),
      rule<"sample", Part(Set, Draws)>(
          [](DrawnSet set, DelayedDraws& draws) { return draws.sample(set); }),
      rule<"all", Set(input<World>)>([](const World& world) { return world.all(alien::parts); }),
      rule<"minus", Set(input<World>, Variable)>(
          [](const World& world, DrawnSymbol part) { return world.all(alien::parts) - part; }));
};

// The questions of every condition in turn.
struct Trials {
  static constexpr int folds = 5;

  std::vector<ExemplarSet> sets;
  std::vector<int> ids;              // of each set
  std::vector<Observation> answers;  // their groups are the sets
  // The first four parts and ways, every rotation, and any others up to the last one used.
  std::uint64_t symbols = 0xfU | 0xfU << alien::first_way | alien::rotations;

  explicit Trials(const alien::Experiment& experiment) {
    for (const auto& [id, condition] : experiment) {
      ExemplarSet& set = sets.emplace_back(ExemplarSet{condition.exemplars, {}});
      for (const auto& [item, responses] : condition.answers) {
        set.items.push_back(item);
        answers.push_back({responses, ids.size()});
      }
      ids.push_back(id);
      for (const std::uint64_t kind : {alien::parts, alien::ways}) {
        const std::uint64_t used = (symbols_in(set.exemplars) | symbols_in(set.items)) & kind;
        symbols |= (std::bit_ceil(used + 1) - 1) & kind;
      }
    }
  }

  [[nodiscard]] int fold(std::size_t trial) const { return ids[answers[trial].group] % folds; }
};

// Three flags each restrict a kind of symbol to those of the exemplars, as H-LOT's `seen` does. The
// fourth, like its `orient`, frees the order of the parts.
GenerativeModel program_model(std::uint64_t symbols) {
  const auto outputs = [=](const Expression& program, const Assignment& theta,
                           const std::vector<SymbolRow>& exemplars) {
    World world{symbols, theta[3] != 0};
    for (std::size_t i = 0; const auto kind : {alien::parts, alien::ways, alien::rotations}) {
      if (theta[i++] != 0) world.symbols &= symbols_in(exemplars) | ~kind;
    }
    return row_distribution<Figures>(program, world);
  };
  const auto parts = static_cast<std::size_t>(std::popcount(symbols & alien::parts));
  return {CappedPcfg(rule_table<Figures>)
              .with_caps({{"FIGURE -> (let VALUE FIGURE)", 1}, {"MORE -> (attach PART REST)", 2}})
              .with_constants({{"PART -> <part>", parts}}),
          {{"seen parts"}, {"seen ways"}, {"seen rotations"}, {"any order"}},
          outputs};
}

// People follow their belief, or else lapse, and say yes at a base rate.
Term program_p_yes(const GenerativeModel& model, const Trials& trials) {
  const Term belief = GenerativeLearner(model, trials.sets)
                          .belief(rule_parameters(model.grammar), theta_parameters(model),
                                  gamma_parameter("power", 2, 2));
  return mixture(probability_parameter("lapse", 0.3), probability_parameter("base rate"), belief);
}

// The mean similarity to the exemplars, which falls with the edit distance of each kind of symbol.
Term similarity_p_yes(const Trials& trials) {
  const auto distance = [](alien::Figure a, alien::Figure b, std::uint64_t kind) {
    for (alien::Figure* figure : {&a, &b}) {
      std::erase_if(*figure, [=](std::size_t symbol) { return (kind >> symbol & 1U) == 0; });
    }
    return static_cast<double>(levenshtein(a, b));
  };
  std::map<std::array<double, 3>, Numbers> shares;  // of each trial's exemplars, by distances
  for (std::size_t trial = 0; const auto& [exemplars, items] : trials.sets) {
    for (const alien::Figure& item : items) {
      for (const alien::Figure& seen : exemplars) {
        const std::array key{distance(item, seen, alien::parts), distance(item, seen, alien::ways),
                             distance(item, seen, alien::rotations)};
        shares.try_emplace(key, trials.answers.size()).first->second[trial] +=
            1 / static_cast<double>(exemplars.size());
      }
      ++trial;
    }
  }
  const Term part = probability_parameter("part");
  const Term way = probability_parameter("way");
  const Term rotation = probability_parameter("rotation");
  Term similarity = 0.0;
  for (const auto& [key, share] : shares) {
    similarity = similarity +
                 power(part, key[0]) * power(way, key[1]) * power(rotation, key[2]) * Term(share);
  }
  return logistic(Term(Parameter{"bias"}) + Term(Parameter{"gain", 1}) * similarity);
}

struct CrossValidated {
  Numbers p_yes;
  std::map<int, Values> fits;  // by the fold held out
};

CrossValidated cross_validate(const Term& p_yes, const Trials& trials) {
  CrossValidated result{Numbers(trials.answers.size()), {}};
  for (const int id : trials.ids) result.fits[id % Trials::folds];
  if (result.fits.size() < 2) throw Error("holding out needs two values of zoo_id mod 5");
  for (auto& [fold, values] : result.fits) {
    std::vector<Responses> training = responses_of(trials.answers);
    for (std::size_t i = 0; i < training.size(); ++i) {
      if (trials.fold(i) == fold) training[i] = {};
    }
    const Fit best = fit(p_yes, training);
    if (!best.converged) fmt::print(stderr, "the fit without fold {} did not converge\n", fold);
    values = best.values;
    const Numbers predicted = p_yes(values);
    for (std::size_t i = 0; i < training.size(); ++i) {
      if (trials.fold(i) == fold) result.p_yes[i] = predicted[i];
    }
  }
  return result;
}

// The log-likelihood of some folds, and the mean over their conditions of the correlation of model
// and people, where there is one.
std::string scores(const Numbers& p_yes, const Trials& trials, int first_fold, int last_fold) {
  std::map<std::size_t, std::array<Numbers, 2>> by_condition;
  double log_likelihood = 0;
  for (std::size_t i = 0; i < p_yes.size(); ++i) {
    if (trials.fold(i) < first_fold || trials.fold(i) > last_fold) continue;
    const Responses counts = trials.answers[i].responses;
    log_likelihood += response_log_likelihood(p_yes[i], counts).value;
    by_condition[trials.answers[i].group][0].push_back(p_yes[i]);
    by_condition[trials.answers[i].group][1].push_back(counts.yes / (1.0 * counts.yes + counts.no));
  }
  double sum = 0;
  double count = 0;
  for (const auto& [condition, series] : by_condition) {
    const double r = pearson_correlation(series[0], series[1]);
    sum += std::isnan(r) ? 0 : r;
    count += std::isnan(r) ? 0 : 1;
  }
  return fmt::format("{:.1f}\t{:.3f}", log_likelihood, count > 0 ? sum / count : NAN);
}

// The log prior of all the programs that generate what this one does.
double log_class_prior(const GenerativeModel& model, const char* program) {
  const auto outputs = [&](const Expression& one) { return model.outputs(one, Assignment(4), {}); };
  const RowDistribution wanted = outputs(parse(model.grammar.table(), program));
  double sum = impossible;
  model.grammar.for_each([&](const Expression& one) {
    if (same_distribution(outputs(one), wanted) == true) sum = log_add(sum, model.grammar(one));
    return true;
  });
  return sum;
}

void print_report(const GenerativeModel& model, const Trials& trials, const CrossValidated& bound) {
  const auto without = [&](const char* rule) {
    GenerativeModel lesser = model;
    lesser.grammar = model.grammar.with_caps({{rule, 0}});
    return cross_validate(program_p_yes(lesser, trials), trials).p_yes;
  };
  const std::array names{"programs", "without minus", "without let", "string similarity"};
  const std::array predictions{bound.p_yes, without("SET -> (minus VARIABLE)"),
                               without("FIGURE -> (let VALUE FIGURE)"),
                               cross_validate(similarity_p_yes(trials), trials).p_yes};
  std::array<Assessment, predictions.size()> assessed;
  std::ranges::transform(predictions, assessed.begin(),
                         [&](const Numbers& p_yes) { return assess(p_yes, trials.answers); });
  fmt::print("model\tll\tr\tfolds 1-4 ll\tr\tfold 0 ll\tr\tless the best\t95% interval\tp\n");
  for (std::size_t i = 0; const auto& [difference, interval, p, corrected] : standings(assessed)) {
    const Numbers& own = predictions[i];
    fmt::print("{}\t{}\t{}\t{}\t{:.1f}\t{:.0f} to {:.0f}\t{:.2g}\n", names[i++],
               scores(own, trials, 0, 4), scores(own, trials, 1, 4), scores(own, trials, 0, 0),
               difference, interval.lower, interval.upper, p);
  }

  const auto print_costs = [](const std::string& name, const GenerativeModel& fitted) {
    const auto cost = [&](const char* program) {
      return log_class_prior(fitted, "(figure (sample all) (attach (sample all) end))") -
             log_class_prior(fitted, program);
    };
    fmt::print("{}\t{:.2f}\t{:.2f}\n", name, cost("(let x1 draw (figure x1 (attach x1 end)))"),
               cost("(let x1 draw (figure x1 (attach (sample (minus x1)) end)))"));
  };
  fmt::print("\nnats of prior below any two parts\tone part twice\ttwo different parts\n");
  print_costs("equal weights", model);
  for (const auto& [fold, values] : bound.fits) {
    print_costs(fmt::format("without fold {}", fold), with_values(model, values));
  }

  fmt::print("\nparameter");
  for (const auto& [fold, values] : bound.fits) fmt::print("\twithout fold {}", fold);
  for (const auto& [name, first] : bound.fits.begin()->second) {
    fmt::print("\n{}", name);
    for (const auto& [fold, values] : bound.fits) fmt::print("\t{:.3f}", values.at(name));
  }
  fmt::print("\n");
}

// A report for each condition, as plot_hlot.py reads them. No figure's name needs escaping.
void print_json(const Trials& trials, const Numbers& programs, const Numbers& similarity) {
  const auto add = [](std::string& list, const std::string& entry) {
    list += (list.empty() ? "" : ", ") + entry;
  };
  for (std::size_t set = 0, trial = 0; set < trials.sets.size(); ++set) {
    std::array<std::string, 5> lists;
    for (const auto& seen : trials.sets[set].exemplars)
      add(lists[0], '"' + alien::spell(seen) + '"');
    for (const alien::Figure& item : trials.sets[set].items) {
      const Responses counts = trials.answers[trial].responses;
      const std::array values{programs[trial], similarity[trial], 1.0 * counts.yes,
                              1.0 * counts.no};
      for (std::size_t i = 0; i < values.size(); ++i) {
        add(lists[1 + i], fmt::format("\"{}\": {}", alien::spell(item), values[i]));
      }
      ++trial;
    }
    fmt::print(R"({}{{"zoo_id": {}, "exemplars": [{}], "predictions": {{{}}}, "gcm": {{{}}}, )"
               R"("yes": {{{}}}, "no": {{{}}}}})",
               set == 0 ? "[" : ",\n ", trials.ids[set], lists[0], lists[1], lists[2], lists[3],
               lists[4]);
  }
  fmt::print("]\n");
}

// Forty simulated people, who follow the programs with equal weights, answer in five conditions.
Trials simulate() {
  alien::Experiment experiment;
  for (const char* seen : {"AA0+0 BB1+90 CC0+0", "AB0+0 AC1+0", "A+0 AB0+90 AB1C0+0",
                           "AB1B0+0 CD0D2+180", "AB0+0 BC2+90 DA1+270"}) {
    alien::Condition& condition = experiment[static_cast<int>(experiment.size())];
    condition.exemplars = alien::parse_figures(seen);
    for (const auto& item :
         alien::parse_figures("A+0 D+90 AA1+90 DD0+0 AB0+0 BA1+0 CD3+180 AA0A0+0 "
                              "AB1B0+0 BC0C0+0 AB0C0+0 DD0A2+180")) {
      condition.answers[item];
    }
  }
  Trials trials(experiment);
  const Term p_yes = program_p_yes(program_model(trials.symbols), trials);
  Values truth;
  for (const Parameter& parameter : p_yes.parameters()) truth[parameter.name] = parameter.start;
  Random random(1);
  for (std::size_t i = 0; const double p : p_yes(truth)) {
    trials.answers[i++].responses = simulated_responses(p, 40, random);
  }
  return trials;
}

void predict(const Options& options) {
  const std::string& path = options.at("--data");
  const std::string& format = options.at("--format");
  if (format != "text" && format != "csv" && format != "json") {
    throw Error("--format must be text, csv or json, not '", format, "'");
  }
  const Trials trials = path.empty() ? simulate() : Trials(alien::read_experiment(path));
  const GenerativeModel model = program_model(trials.symbols);
  const CrossValidated programs = cross_validate(program_p_yes(model, trials), trials);
  fmt::print(format == "text" ? stdout : stderr, "{}: {} conditions, {} questions, {} programs\n\n",
             path.empty() ? "simulated data" : path, trials.sets.size(), trials.answers.size(),
             model.grammar.count());
  if (format == "text") return print_report(model, trials, programs);
  if (format == "json") {
    return print_json(trials, programs.p_yes,
                      cross_validate(similarity_p_yes(trials), trials).p_yes);
  }
  fmt::print("zoo_id,test_type,p_yes\n");
  for (std::size_t set = 0, trial = 0; set < trials.sets.size(); ++set) {
    for (const alien::Figure& item : trials.sets[set].items) {
      fmt::print("{},{},{}\n", trials.ids[set], alien::spell(item), programs.p_yes[trial++]);
    }
  }
}

int main(int argc, char** argv) {
  return run_example(argc, argv, {{"--data", ""}, {"--format", "text"}}, predict);
}
