#pragma once

// Checking what a comparison has been asked to do, before any long work starts.

#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <utility>

#include <mentalese/expression/generate.hpp>
#include <mentalese/space/exact_space.hpp>
#include <mentalese/space/refresh.hpp>
#include <mentalese/study/fit.hpp>
#include <mentalese/study/impl/comparison_plan.hpp>
#include <mentalese/support/check.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese::detail {

struct CountSetting {
  const char* name;
  std::size_t value;
  std::size_t least;
  std::size_t most;  // beyond which it would exhaust memory, or never finish
};

inline std::array<CountSetting, 8> counts_in(const ComparisonSettings& s) {
  return {{{"steps", *s.steps, 1, 10'000'000'000},
           {"top", *s.top, 1, 100'000'000},
           {"labellings", *s.labellings, 0, 1'000'000},
           {"refresh", s.refresh, 0, 1000},
           {"max_evaluations", s.max_evaluations, 1, 1'000'000'000},
           {"samples", s.samples, 0, 1'000'000},
           {"repeats", s.repeats, 1, SIZE_MAX},
           {"starts", *s.starts, 0, 1000}}};
}

inline void check_settings(const ComparisonSettings& s) {
  if (*s.max_size == 0 || *s.max_size > max_size_cap)
    throw Error("`max_size`, the size cap, must be from 1 to ", max_size_cap);
  for (const CountSetting& count : counts_in(s)) {
    if (count.value < count.least) throw Error("`", count.name, "` must be at least ", count.least);
  }
  if (s.repeats > 1000) throw Error("`repeats` must be at most 1000");
  if (s.samples > 0 && s.samples < 4) throw Error("`samples` must be 0, or at least 4");
  check_between("`bound`", *s.bound, 0, 30);
  if (s.space != SpaceMethod::search && s.refresh > 0)
    throw Error("`refresh` does not apply to `space` enumerate, shortest or exact");
  if (s.space >= SpaceMethod::shortest && *s.bound > 0)
    throw Error("`bound` does not apply to `space` ", shown_setting(s.space));
  if (*s.labellings > 0 && s.method == SearchMethod::chain)
    throw Error("`labellings` applies only to a space from `method` search");

  if (s.folds == 0 && s.hold_out == HoldOut::participants)
    throw Error("holding out participants needs `folds`");
  if (s.folds > 0 && s.refresh > 0) throw Error("`refresh` does not apply to `folds`");
}

// A fit sums some hundreds of times, and a rule with three Boolean children has no quick sum.
inline bool sums_quickly(const RuleTable& table, std::size_t kinds) {
  const auto is_boolean = [&](const Child& child) {
    return table.nonterminals[child.nonterminal].is_boolean;
  };
  const auto is_quick = [&](const RuleInfo& rule) {
    const auto children =
        static_cast<std::size_t>(std::ranges::count_if(rule.children(), is_boolean));
    return rule.weight == 0 || rule.arity == 2 || children * kinds <= 18;
  };
  return kinds <= 10 && std::ranges::all_of(table.rules, is_quick);
}

// Decides, once, where each candidate's hypotheses come from.
inline void choose_spaces(ComparisonPlan& plan, const std::vector<Candidate>& candidates) {
  ComparisonSettings& s = plan.settings;
  const bool knows_all_stimuli =
      plan.purpose == Purpose::compare || plan.purpose == Purpose::simulate;
  const bool is_open = !s.space && knows_all_stimuli && !s.method && !s.space_from && !s.bound &&
                       !s.max_size && s.refresh == 0 && !s.labellings;
  for (const Candidate& candidate : candidates) {
    if ((!is_open && s.space != SpaceMethod::exact) || !has_small_table(candidate)) continue;
    const std::size_t kinds = inputs_of(*candidate.table, candidate.truth_table(plan.lists));
    if (is_open ? sums_quickly(*candidate.table, kinds) : kinds <= max_exact_inputs)
      plan.summed.insert(candidate.table);
  }
  s.space = s.space.value_or(plan.summed.empty() ? SpaceMethod::search : SpaceMethod::exact);
  plan.enumerates =
      s.space != SpaceMethod::search &&
      std::ranges::none_of(candidates, [&](const Candidate& one) { return plan.searches(one); });
}

// One population lives through a list, so it is the steps of the whole list that count.
inline std::size_t usual_steps(std::span<const AnsweredList> lists) {
  std::size_t sets = 1;
  for (const AnsweredList& list : lists) sets = std::max(sets, list.labels.sets() * list.width());
  return std::clamp<std::size_t>(250'000 / sets, 250, 10'000);
}

inline ComparisonSettings with_defaults(const ComparisonPlan& plan) {
  ComparisonSettings s = plan.settings;
  const bool enumerates = plan.enumerates;
  s.space_from = enumerates ? SpaceFrom::pooled : s.space_from.value_or(SpaceFrom::past);
  s.method = enumerates ? SearchMethod::chain : s.method.value_or(SearchMethod::search);
  s.steps = s.steps.value_or(s.method == SearchMethod::chain ? 100'000 : usual_steps(plan.train()));
  s.top = s.top.value_or(s.method == SearchMethod::chain ? 100 : 25);
  s.labellings = s.labellings.value_or(s.method == SearchMethod::chain ? 0 : 100);
  s.bound = s.bound.value_or(s.space == SpaceMethod::enumerate ? 25 : 0);
  const bool has_chains = !enumerates && s.method == SearchMethod::chain;
  s.max_size = s.max_size.value_or(has_chains ? ConceptLearner{}.size_cap : max_size_cap);
  s.starts = s.starts.value_or(Restarts{}.starts);
  s.parameter_priors = s.parameter_priors.value_or(ParameterPriors::weak);
  if (s.space_from != SpaceFrom::pooled) s.search_on = SearchOn::all;
  return s;
}

inline void check_workload(const ComparisonPlan& plan) {
  const auto check = [](const CountSetting& count) {
    if (count.value > count.most)
      throw Error("`", count.name, "` must be at most ", count.most, ", but is ", count.value);
  };
  std::ranges::for_each(counts_in(plan.settings), check);
  check({"threads", plan.threads, 0, 10'000});
}

inline void check_answered(std::span<const AnsweredList> some) {
  if (count_answers(some) > 0) return;
  throw Error("nobody answered list '", some.front().name, "', or any that goes with it: each ",
              "response is missing, or each count is zero");
}

// Adds them to a fingerprint.
inline std::uint64_t check_people(const AnsweredList& list, std::uint64_t hash) {
  AnsweredList counted{list.concept_name, list.name, list.labels};
  counted.options = list.options;
  counted.set_people(list.people);
  if (!list.people.empty() && counted.responses != list.responses) {
    throw Error("concept '", list.concept_name, "', list '", list.name,
                "' has counts that are not those of its people");
  }
  for (const auto& [participant, answers] : list.people) {
    hash = mix(hash, participant);
    for (const auto answer : answers)
      hash = mix(hash, answer ? 1 + static_cast<unsigned>(*answer) : 0);
  }
  return hash;
}

inline void check_shape(const AnsweredList& list, const std::string& where, bool with_options) {
  if (list.labels.size() == 0) throw Error(where, "' has no trial");
  check_same_size("labels", list.labels.size(), "responses in " + where + '\'',
                  list.responses.size());
  if (list.options.empty() == with_options)
    throw Error(where, "' differs from the first: either all lists have options, or none does");
  for (const auto [yes, no] : list.responses) {
    if (yes < 0 || no < 0) throw Error(where, "' has a negative count");
    if (no > 0 && with_options) throw Error(where, "' has options, so its counts are all of yes");
  }
}

// Gives their fingerprint.
inline std::uint64_t check_lists(const ComparisonPlan& plan) {
  if (plan.train().empty()) throw Error("there is no training list");
  const bool scores_test = plan.purpose == Purpose::compare && plan.settings.folds == 0;
  if (scores_test && plan.test().empty())
    throw Error("nothing is held out: give test lists, or set `folds`");
  std::set<std::pair<std::string, std::string>> names;
  std::uint64_t hash = 0;
  for (const AnsweredList& list : plan.lists) {
    const std::string where = join_text("concept '", list.concept_name, "', list '", list.name);
    if (!names.emplace(list.concept_name, list.name).second) throw Error(where, "' is given twice");
    check_shape(list, where, has_options(plan.lists));
    hash = mix(hash, where);
    for (std::size_t set = 0; set < list.labels.sets(); ++set)
      hash = mix(hash, list.labels.start(set));
    for (std::size_t i = 0; i < list.labels.size(); ++i) {
      const auto [yes, no] = list.responses[i];
      hash = mix(hash, join_text(yes, list.labels[i] ? 'T' : 'F', no));
      if (list.labels.weight(i) != 1) hash = mix(hash, to_text(list.labels.weight(i)));
    }
    for (const std::string& option : list.options) hash = mix(hash, option);
    hash = check_people(list, hash);
  }
  if (plan.purpose != Purpose::simulate) check_answered(plan.train());
  if (scores_test) check_answered(plan.test());
  return mix(hash, plan.train_count);
}

inline void add_folds(ComparisonPlan& plan) {
  plan.folds.emplace(plan.train(), plan.settings.hold_out, plan.settings.folds);
  for (const AnsweredList& list : plan.train()) {
    for (std::size_t fold = 0; fold < plan.settings.folds; ++fold) {
      for (ListPart& part : plan.folds->held_out({&list, 1}, fold)) {
        plan.held_out_parts.push_back(std::move(part.list));
        plan.held_out_by.push_back(fold);
      }
    }
  }
}

inline void check_candidate(const Candidate& candidate, bool enumerated) {
  if (candidate.name.empty()) throw Error("a candidate has no name");
  if (candidate.table == nullptr ? !candidate.model && !candidate.person_model
                                 : !candidate.classifier) {
    throw Error("the candidate '", candidate.name,
                "' needs a grammar with its classifier, or a model");
  }
  if (candidate.prior.temperature) check_positive("`temperature`", *candidate.prior.temperature);
  if (candidate.prior.temperature && candidate.prior.pcfg)
    throw Error("`temperature` does not apply to `prior` pcfg");
  if (enumerated && !is_enumerable(candidate)) {
    throw Error("`space` enumerate takes Boolean languages only, with no binders or constants; ",
                "for ", candidate.name, ", search with `bound` and `repeats`");
  }
  for (const Candidate& simpler : candidate.simpler) {
    check_candidate(simpler, false);
    if (candidate.table == nullptr || simpler.table == nullptr ||
        !contains_grammar(*candidate.table, *simpler.table)) {
      throw Error("the grammar of '", candidate.name, "' does not contain that of '", simpler.name,
                  "'; take that out of its `simpler`");
    }
  }
}

// A fixed sample of a grammar's expressions. Stored fingerprints depend on its staying the same.
inline std::vector<Expression> probes_of(const RuleTable& table) {
  std::vector<Expression> probes;
  Random random(1, "probes");
  for (int tries = 0; tries < 100'000 && probes.size() < 64; ++tries) {
    if (auto drawn = draw_from_dirichlet(table, Numbers(table.rules.size(), 1), random, 32))
      probes.push_back(*drawn);
  }
  return probes;
}

// Inputs and primitives are of the user's own types, so they are known by what they compute.
inline std::uint64_t fingerprint_of(const Candidate& candidate,
                                    std::span<const AnsweredList> lists) {
  std::uint64_t hash =
      mix(0, join_text(candidate.revision, candidate.prior.uniform ? 'U' : 'D',
                       candidate.prior.pcfg ? "P" : "", candidate.prior.temperature.value_or(0),
                       candidate.model ? 'M' : 'I', candidate.person_model ? "E" : ""));
  if (candidate.table == nullptr) return hash;
  for (std::size_t rule = 0; rule < candidate.table->rules.size(); ++rule) {
    hash = mix(hash, join_text(describe(*candidate.table, rule), ' ',
                               candidate.table->rules[rule].weight));
  }
  const std::vector<Expression> probes = probes_of(*candidate.table);
  for (const AnsweredList& list : lists) {
    const AnyClassifier classifier = candidate.classifier(list);
    Bits extension;
    for (const Expression& probe : probes) {
      classifier(probe, extension);
      if (extension.size() * lessons_for(list, candidate) != list.labels.size()) {
        throw Error("concept '", list.concept_name, "', list '", list.name, "' has ",
                    extension.size(), " inputs for ", list.labels.size(), " labels");
      }
      hash = mix(hash, extension.hash());
    }
  }
  return hash;
}

inline void check_has_people(std::span<const AnsweredList> lists, const Candidate& candidate) {
  for (const AnsweredList& list : lists) {
    if (!list.people.empty() || !has_counts(list)) continue;
    throw Error("this model of ", candidate.name, " needs a row for each answer, but concept '",
                list.concept_name, "', list '", list.name, "' has only counts");
  }
}

inline void add_jobs(ComparisonPlan& plan, const std::vector<Candidate>& candidates) {
  if (candidates.empty()) throw Error("there is no candidate to compare");
  std::set<std::string> names;
  std::map<std::string, const RuleTable*> spaces;
  const auto claim_space = [&](const ComparisonJob& job) {
    const RuleTable* own = job.candidate->table;
    if (spaces.try_emplace(lower_case(job.space_name()), own).first->second != own)
      throw Error("two grammars share the space '", job.space_name(), "'");
  };
  for (const Candidate& candidate : candidates) {
    check_candidate(candidate, plan.settings.space == SpaceMethod::enumerate);
    if (candidate.person_model || plan.settings.each_person)
      check_has_people(plan.lists, candidate);
    if (!names.insert(lower_case(candidate.name)).second)
      throw Error("two candidates are named '", candidate.name, "'");
    for (std::size_t repeat = 0; repeat < plan.settings.repeats; ++repeat)
      plan.jobs.push_back({&candidate, repeat});
    const ComparisonJob& job = plan.jobs.back();
    if (candidate.table != nullptr) claim_space(job);
    plan.candidate_fingerprints[candidate.name] =
        mix(fingerprint_of(candidate, plan.lists), job.space_name());
    std::uint64_t& borrowed = plan.simpler_fingerprints[candidate.name];
    for (const ComparisonJob& search : plan.searches_for(job)) {
      claim_space(search);
      borrowed = mix(mix(borrowed, search.space_name()), fingerprint_of(*search.candidate, {}));
    }
  }
}

// What the ranks must agree on.
inline std::string key_of(const ComparisonPlan& plan) {
  std::uint64_t hash = plan.list_fingerprint;
  for_each_setting(plan.settings, [&](const std::string& /*name*/, const auto& setting) {
    hash = mix(hash, join_text(+shown_setting(setting)));
  });
  for (const ComparisonJob& job : plan.jobs) {
    const std::string& name = job.candidate->name;
    hash = mix(mix(hash, plan.candidate_fingerprints.at(name)), plan.simpler_fingerprints.at(name));
  }
  return to_text(hash);
}

MENTALESE_INLINE ComparisonPlan plan_comparison(AnsweredLists data,
                                                const std::vector<Candidate>& candidates,
                                                const ComparisonSettings& settings,
                                                const ComparisonResources& resources,
                                                Purpose purpose) {
  const std::size_t threads =
      resources.threads == 0 && resources.ranks.size() > 1 ? 1 : resources.threads;
  const std::size_t train_count = data.train.size();
  ComparisonPlan plan{settings, threads, data.simulated, std::move(data.train), train_count};
  plan.purpose = purpose;
  if (settings.hold_out == HoldOut::transfer && settings.folds == 0) plan.settings.folds = 1;
  const bool has_folds = plan.settings.folds > 0;
  if (!has_folds) std::ranges::move(data.test, std::back_inserter(plan.lists));
  const auto keys = resources.ranks.map(resources.ranks.size(), 1, [&](std::size_t /*rank*/) {
    plan.list_fingerprint = check_lists(plan);
    choose_spaces(plan, candidates);
    plan.settings = with_defaults(plan);
    plan.sees_held_out = plan.settings.space_from != SpaceFrom::past &&
                         (has_folds || plan.settings.search_on == SearchOn::all);
    check_settings(plan.settings);
    if (has_folds) add_folds(plan);
    add_jobs(plan, candidates);
    return key_of(plan);
  });
  if (std::ranges::count(keys, keys.front()) != std::ssize(keys))
    throw CollectiveError("the ranks were given different settings or data");
  return plan;
}

}  // namespace mentalese::detail
