#include "plan.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/core.h>

#include <mentalese/expression/generate.hpp>
#include <mentalese/wudsy/study.hpp>

#include "../inputs.hpp"
#include "languages.hpp"

namespace cli {
namespace {

using namespace mentalese;

constexpr double default_bound = 25;

std::vector<std::string> row_names(const std::string& text) {
  std::vector<std::string> names;
  for (const std::string& name : split_names(lower_case(text))) {
    if (name == "boolean") {
      names.insert(names.end(), {"full-boolean", "biconditional", "cnf", "dnf", "simple-boolean",
                                 "implies", "horn", "nand", "nor", "uniform", "exemplar",
                                 "only-features", "response-biased"});
    } else if (name == "quantifier") {
      for (const wudsy::Language& language : paper_languages()) {
        if (language.name.starts_with("relational")) names.emplace_back(language.name);
      }
      names.insert(names.end(), {"biconditional", "full-boolean", "simple-boolean", "dnf", "cnf"});
    } else if (name == "uniform" || name == "exemplar") {
      names.push_back(name);
    } else {
      names.emplace_back(find_language(paper_languages(), name).name);
    }
  }
  if (names.empty()) throw Error("--languages names no language");
  return split_names(listed(names));
}

std::vector<std::string> concepts_in(const wudsy::Experiment& experiment, const std::string& text) {
  std::vector<std::string> names = concept_names(experiment);
  if (same_name(text, "boolean")) {
    std::erase_if(names, [&](const std::string& name) { return !is_boolean(experiment, name); });
    if (names.empty()) throw Error("the data have no Boolean concept; use --concepts all");
  } else if (!same_name(text, "all")) {
    names = split_names(text);
    if (names.empty()) throw Error("--concepts names no concept");
  }
  return names;
}

bool looks_at_the_set(const RuleTable& table) {
  return std::any_of(table.rules.begin(), table.rules.end(), [](const RuleInfo& rule) {
    return rule.kind == RuleKind::quantifier || rule.kind == RuleKind::lambda;
  });
}

void check(const CompareSettings& s) {
  for (const auto& [flag, value] : {std::pair{"--steps", s.steps},
                                    {"--top", s.top},
                                    {"--repeats", s.repeats},
                                    {"--max-evaluations", s.max_evaluations}}) {
    if (value == 0) throw Error(flag, " must be at least 1");
  }
  check_size_cap(s.max_size);
  if (s.repeats > 1000) throw Error("--repeats must be at most 1000");
  if (s.samples > 0 && s.samples < 4) throw Error("--samples must be 0, or at least 4");
  if (s.bound.value_or(0) < 0 || s.bound.value_or(0) > 30)
    throw Error("--bound must be from 0 to 30");
  if (s.temperature.value_or(1) <= 0) throw Error("--temperature must be above 0");
  if (same_name(s.train, s.test) && s.folds == 0)
    throw Error("--train and --test name the same list, so nothing would be held out");
  if (s.space == "enumerate" && (s.refresh > 0 || !s.spaces.empty())) {
    throw Error("--refresh and --spaces do not apply to --space enumerate");
  }
  if (s.folds > 0 && (s.refresh > 0 || s.samples > 0))
    throw Error("--refresh and --samples do not apply to --folds");
  if (s.learner == "ideal" && !s.extensions.empty())
    throw Error("--extensions needs --learner extended");
  if (s.resume && s.overwrite) throw Error("--resume and --overwrite exclude each other");
}

void check_answered(const std::vector<wudsy::List>& lists) {
  const std::vector<Observation> all = observations_of(lists);
  if (!lists.empty() && std::all_of(all.begin(), all.end(), [](const Observation& o) {
        return o.responses == Responses{};
      })) {
    throw Error("every count of list '", lists.front().name, "' is zero");
  }
}

std::string fingerprint(const std::vector<wudsy::List>& lists) {
  std::uint64_t hash = 0;
  for (const wudsy::Place& place : places_in(lists)) {
    const auto& [object, label, responses] = place.trial();
    hash = mix(hash, join_text(place.list.concept_name, ',', place.list.name, ',', place.set, ',',
                               object.shape, ',', object.color, ',', object.size, label ? 'T' : 'F',
                               responses->yes, ',', responses->no));
  }
  return fmt::format("{:016x}", hash);
}

Json identity_of(CompareSettings settings) {
  // Where things are, and how fast they run, has no bearing on the results.
  const std::vector<std::string> ignored{"--data",    "--held-out-counts", "--out",
                                         "--threads", "--resume",          "--overwrite"};
  Json identity;
  for (const Flag& flag : settings.flags()) {
    if (std::find(ignored.begin(), ignored.end(), flag.name) != ignored.end()) continue;
    std::visit(
        [&](const auto* value) {
          if constexpr (requires { value->has_value(); }) {
            identity[flag.name.substr(2)] = *value ? Json(**value) : Json();
          } else {
            identity[flag.name.substr(2)] = *value;
          }
        },
        flag.target);
  }
  return identity;
}

}  // namespace

std::vector<Flag> CompareSettings::flags() {
  return {
      data_flag(data),
      {"--held-out-counts", &held_out_counts,
       "The published held-out counts, which replace the data's"},
      {"--concepts", &concepts, "boolean, all, or names between commas"},
      {"--languages", &languages,
       "boolean, quantifier, or names between commas (also uniform, exemplar)"},
      {"--train", &train, "The list to fit"},
      {"--test", &test, "The list to hold out"},
      required({"--out", &out, "The folder for the results"}),
      {"--space", &space, "How to find each language's hypotheses", {"search", "enumerate"}},
      {"--spaces", &spaces, "Reuse the searched spaces in this folder of earlier results"},
      {"--search-on",
       &search_on,
       "Whose labels guide the search (default: all; train for the extended learner)",
       {"all", "train"}},
      {"--bound", &bound,
       "Include every expression whose log prior is above minus this (default: 25 to enumerate, 0 "
       "to search)"},
      {"--steps", &steps, "Search steps for each list and number of sets"},
      {"--top", &top, "Hypotheses kept from each search"},
      {"--max-size", &max_size, "The most nodes that a hypothesis may have"},
      {"--refresh", &refresh, "How many times to add draws from the fitted prior, and fit again"},
      {"--response-noise",
       &response_noise,
       "Whether answers share the labels' alpha and gamma",
       {"tied", "free"}},
      {"--temperature", &temperature, "Fix the prior's temperature (default: fit it)"},
      {"--learner", &learner, "The paper's learner, or the extended one", {"ideal", "extended"}},
      {"--extensions", &extensions, "The extended learner's parts, between commas (default: all)"},
      {"--max-evaluations", &max_evaluations, "When a fit gives up"},
      {"--samples", &samples, "Posterior draws of the parameters, in each of four chains"},
      {"--folds", &folds,
       "Cross-validate over concepts on the training list, and leave the test list alone"},
      {"--repeats", &repeats, "Run each row with this many seeds, and report the spread"},
      {"--seed", &seed, "The random seed"},
      {"--threads", &threads, "Threads (0: one for each core; one under MPI)"},
      {"--resume", &resume, "Continue the run in --out"},
      {"--overwrite", &overwrite, "Discard an unfinished run in --out"}};
}

std::vector<std::string> split_names(const std::string& text) {
  std::vector<std::string> names;
  std::istringstream parts(text);
  for (std::string name; std::getline(parts >> std::ws, name, ',');) {
    name.erase(name.find_last_not_of(' ') + 1);
    const auto same = [&](const std::string& other) { return same_name(name, other); };
    if (!name.empty() && std::none_of(names.begin(), names.end(), same)) names.push_back(name);
  }
  return names;
}

std::string Job::file_stem(std::string_view base) const {
  return repeat == 0 ? std::string(base) : join_text(base, ".repeat", repeat + 1);
}

Plan::Plan(CompareSettings given) : settings(std::move(given)) {
  check(settings);
  if (!settings.bound) settings.bound = settings.space == "enumerate" ? default_bound : 0;
  if (settings.search_on.empty())
    settings.search_on = settings.learner == "ideal" ? "all" : "train";
  if (settings.learner == "extended") settings.response_noise = "free";
  for (const std::string& name : row_names(settings.languages)) {
    const wudsy::Language* language =
        name == "exemplar"
            ? nullptr
            : &find_language(paper_languages(), name == "uniform" ? "full-boolean" : name);
    if (language != nullptr && settings.space == "enumerate" &&
        looks_at_the_set(*language->table)) {
      throw Error("--space enumerate takes Boolean languages only; for ", name,
                  ", search with --bound and --repeats");
    }
    for (std::size_t repeat = 0; repeat < settings.repeats; ++repeat)
      jobs.push_back({name, language, repeat});
  }

  const wudsy::Experiment experiment =
      load_experiment(settings.data, settings.held_out_counts.empty(), settings.held_out_counts);
  simulated = experiment.simulated;
  const std::vector<std::string> concepts = concepts_in(experiment, settings.concepts);
  if (settings.folds == 1 || settings.folds > concepts.size()) {
    throw Error("--folds must be from 2 to the number of concepts, which is ", concepts.size());
  }
  train = lists_named(experiment, concepts, settings.train);
  if (settings.folds == 0) test = lists_named(experiment, concepts, settings.test);
  check_answered(train);
  check_answered(test);
  identity = identity_of(settings);
  identity["data"] = fingerprint(all_lists());
}

std::vector<wudsy::List> Plan::all_lists() const {
  std::vector<wudsy::List> lists = train;
  lists.insert(lists.end(), test.begin(), test.end());
  return lists;
}

std::vector<wudsy::List> Plan::searched_lists() const {
  return settings.search_on == "all" ? all_lists() : train;
}

std::string Plan::key() const { return fmt::format("{:016x}", mix(0, json_text(identity))); }

}  // namespace cli
