#pragma once

// The CSV files of a comparison's folder.

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include <range/v3/view/enumerate.hpp>
#include <range/v3/view/zip.hpp>

#include <mentalese/io/csv_writer.hpp>
#include <mentalese/io/parameters.hpp>
#include <mentalese/study/comparison_results.hpp>
#include <mentalese/study/experiment.hpp>
#include <mentalese/study/impl/comparison_plan.hpp>

namespace mentalese::io::detail {

using mentalese::detail::ComparisonJob;
using mentalese::detail::ComparisonPlan;
using mentalese::detail::for_each_setting;
using mentalese::detail::shown_setting;
using mentalese::detail::trials_in;

// Its features, if it has any.
inline std::string stimulus_text(const TrialPlace& place) {
  const auto* stimuli = std::any_cast<std::vector<Stimulus>>(&place.list.inputs);
  if (stimuli == nullptr) return "";
  std::string text;
  for (const auto& [name, value] : (*stimuli)[place.question()].values())
    text += join_text(text.empty() ? "" : " ", name, '=', value);
  return text;
}

inline void write_prediction_rows(std::ostream& out, const ComparisonPlan& plan,
                                  const ComparisonResults& results) {
  const auto write = [&](const RankedCandidate& row, bool held_out) {
    auto p_yes = (held_out ? row.fit.held_out : row.fit.train).begin();
    for (const TrialPlace& place : places_in(held_out ? plan.scored() : plan.train())) {
      const AnsweredList& list = place.list;
      const auto [yes, no] = list.tally(place.trial);
      write_csv_row(out, {row.name, list.concept_name, list.name, place.set + 1, place.object() + 1,
                          *p_yes++, yes, no, place.has_feedback() ? place.label() : CsvCell(),
                          held_out, list.name_of(place.choice()),
                          list.options.empty() ? list.name_of(0) : "", stimulus_text(place)});
    }
  };
  for (const RankedCandidate& row : results.ranking) {
    if (!row.fit.train.empty()) write(row, false);
    write(row, true);
  }
}

inline bool has_people(const ComparisonPlan& plan) {
  return std::ranges::any_of(plan.scored(), [](const auto& list) { return !list.people.empty(); });
}

// The answers that were scored: their logarithms sum to the held-out log-likelihood.
inline void write_trial_rows(std::ostream& out, const ComparisonPlan& plan,
                             const ComparisonResults& results) {
  for (const RankedCandidate& row : results.ranking) {
    for_each_answer(plan.scored(), row.fit, [&](const ScoredAnswer& answer) {
      const auto& [person, place, choice, probability] = answer;
      const AnsweredList& list = place.list;
      write_csv_row(out, {row.name, person.participant, list.concept_name, list.name, place.set + 1,
                          place.object() + 1,
                          list.options.empty() ? CsvCell(choice == 1) : list.name_of(choice),
                          probability, list.name_of(choice), place.has_feedback()});
    });
  }
}

inline void write_people_rows(std::ostream& out, const ComparisonPlan& /*plan*/,
                              const ComparisonResults& results) {
  for (const auto& [rank, row] : ranges::views::enumerate(results.ranking)) {
    for (const auto& [person, score] : ranges::views::zip(results.people, row.by_person)) {
      const PersonFit* own = row.fit.of_person(person.name);
      write_csv_row(out, {row.name, person.name, person.group, person.answers, score,
                          own != nullptr ? own->log_likelihood : CsvCell(),
                          own != nullptr ? own->log_evidence : CsvCell(), person.best == rank});
    }
  }
}

inline bool has_groups(const ComparisonPlan& plan) {
  return has_people(plan) && std::ranges::any_of(plan.scored(), [](const AnsweredList& list) {
           return list.origin && !list.origin->groups.empty();
         });
}

inline void write_group_rows(std::ostream& out, const ComparisonPlan& /*plan*/,
                             const ComparisonResults& results) {
  struct Sums {
    std::size_t people = 0;
    std::size_t answers = 0;
    double score = 0;
    std::size_t best_for = 0;
  };
  for (const auto& [rank, row] : ranges::views::enumerate(results.ranking)) {
    std::map<std::string, Sums> groups;
    for (const auto& [person, score] : ranges::views::zip(results.people, row.by_person)) {
      Sums& sums = groups[person.group];
      sums = {sums.people + 1, sums.answers + person.answers, sums.score + score,
              sums.best_for + (person.best == rank ? 1 : 0)};
    }
    for (const auto& [name, sums] : groups) {
      write_csv_row(out, {row.name, name, sums.people, sums.answers, sums.score,
                          sums.score / static_cast<double>(sums.answers), sums.best_for});
    }
  }
}

inline void write_person_parameter_rows(std::ostream& out, const ComparisonPlan& /*plan*/,
                                        const ComparisonResults& results) {
  for (const RankedCandidate& row : results.ranking) {
    for (const PersonFit& person : row.fit.each_person) {
      const auto scored =
          std::ranges::lower_bound(results.people, person.participant, {}, &ScoredPerson::name);
      const bool is_scored = scored != results.people.end() && scored->name == person.participant;
      for (const ParameterEstimate& own : person.parameters) {
        const Interval range = own.interval.value_or(Interval{NAN, NAN});
        write_csv_row(out, {row.name, person.participant, is_scored ? scored->group : "", own.name,
                            own.map, range.lower, range.upper});
      }
    }
  }
}

inline void write_fold_rows(std::ostream& out, const ComparisonPlan& plan,
                            const ComparisonResults& /*results*/) {
  const bool of_people = plan.settings.hold_out == HoldOut::participants;
  for (const auto& [name, fold] : plan.folds->by_name())
    write_csv_row(out, {of_people ? name : "", of_people ? "" : name, fold + 1});
}

inline bool has_held_rules(const ComparisonPlan& plan) {
  return std::ranges::any_of(plan.jobs, [](const auto& job) {
    return job.candidate->person_model && job.candidate->held;
  });
}

// For the sets that someone answered.
inline void write_rule_rows(std::ostream& out, const ComparisonPlan& plan,
                            const ComparisonResults& results) {
  for (const RankedCandidate& row : results.ranking) {
    if (row.fit.people.rules.empty()) continue;
    auto rule = row.fit.people.rules.begin();
    for (const AnsweredList& list : plan.scored()) {
      for (const auto& [participant, answers] : list.people) {
        for (std::size_t set = 0; set < list.labels.sets(); ++set, ++rule) {
          if (std::none_of(answers.data() + list.labels.start(set),
                           answers.data() + list.labels.start(set + 1),
                           [](auto answer) { return answer.has_value(); }))
            continue;
          write_csv_row(out, {row.name, participant, list.concept_name, list.name, set + 1,
                              rule->expression, rule->probability});
        }
      }
    }
  }
}

// Of the best candidate that has any.
inline void write_hypothesis_rows(std::ostream& out, const ComparisonPlan& plan,
                                  const ComparisonResults& results) {
  const auto best = std::ranges::find_if(
      results.ranking, [](const auto& row) { return !row.fit.top_hypotheses.empty(); });
  if (best == results.ranking.end()) return;
  for (const auto& [list, top] : ranges::views::zip(plan.scored(), best->fit.top_hypotheses)) {
    for (const auto& [expression, curve] : top) {
      for (const auto& [sets, posterior] : ranges::views::enumerate(curve))
        write_csv_row(out, {best->name, list.concept_name, list.name, expression, sets, posterior});
    }
  }
}

inline void write_parameter_rows(std::ostream& out, const ComparisonPlan& /*plan*/,
                                 const ComparisonResults& results) {
  for (const RankedCandidate& row : results.ranking) {
    for (const auto& [name, map, posterior, interval] : row.fit.parameters) {
      const PosteriorSummary s = posterior.value_or(PosteriorSummary{});
      const auto cell = [known = posterior.has_value()](double value) {
        return known ? CsvCell(value) : CsvCell();
      };
      const Interval range = posterior ? s.interval : interval.value_or(Interval{NAN, NAN});
      write_csv_row(out,
                    {row.name, name, map, cell(s.median), range.lower, range.upper, cell(s.r_hat),
                     cell(s.effective_size), parameters_format, cell(s.bulk_effective_size),
                     cell(s.tail_effective_size), row.fit.divergences});
    }
  }
}

inline void write_repeat_rows(std::ostream& out, const ComparisonPlan& plan,
                              const ComparisonResults& results) {
  for (const RankedCandidate& row : results.ranking) {
    for (const auto& [repeat, score] : ranges::views::enumerate(row.repeats))
      write_csv_row(out, {row.name, plan.settings.seed + repeat, score});
  }
}

inline void write_concept_rows(std::ostream& out, const ComparisonPlan& plan,
                               const ComparisonResults& results) {
  auto list = plan.scored().begin();
  for (const ScoredConcept& scored : results.concepts) {
    while (list->concept_name != scored.name) ++list;
    write_csv_row(out, {scored.name, list->meaning, list->boolean, scored.curve_log_likelihood,
                        scored.noise_ceiling, scored.errors});
  }
}

inline void write_curve_rows(std::ostream& out, const ComparisonPlan& /*plan*/,
                             const ComparisonResults& results) {
  for (const RankedCandidate& row : results.ranking) {
    for (const auto& [people, score, model] :
         ranges::views::zip(results.concepts, row.held_out.by_group, row.by_concept)) {
      write_csv_row(out, {row.name, people.name, score, model.r2_curve, model.errors,
                          people.early_errors, results.difficulty_trials});
    }
  }
}

inline void write_ranking_rows(std::ostream& out, const ComparisonPlan& plan,
                               const ComparisonResults& results) {
  for (const RankedCandidate& row : results.ranking) {
    std::vector<CsvCell> cells;
    for_each_ranking_column(row, plan.simulated, [&](const char* /*heading*/, const auto& value) {
      cells.emplace_back(value);
    });
    write_csv_row(out, cells);
  }
}

struct ResultTable {
  std::string_view name;
  // The headings that it first had, and those that have been added since.
  std::string_view first_headings;
  std::string_view later_headings;
  void (*write_rows)(std::ostream&, const ComparisonPlan&, const ComparisonResults&);
  bool (*applies)(const ComparisonPlan&) = [](const ComparisonPlan& /*plan*/) { return true; };
};

inline constexpr std::array<ResultTable, 13> result_tables{{
    {"predictions.csv", "language,concept,list,set,object,p_yes,yes,no,label,held_out",
     ",answer,other_answer,stimulus", write_prediction_rows},
    {"trials.csv", "language,participant,concept,list,set,object,response,p_response",
     ",answer,feedback", write_trial_rows, has_people},
    {"people.csv", "language,participant,group,answers,held_out_ll,own_ll,log_evidence,best", "",
     write_people_rows, has_people},
    {"groups.csv", "language,group,people,answers,held_out_ll,answer_ll,best_for", "",
     write_group_rows, has_groups},
    {"person_parameters.csv", "language,participant,group,parameter,map,lower,upper", "",
     write_person_parameter_rows,
     [](const ComparisonPlan& plan) { return plan.settings.each_person; }},
    {"folds.csv", "participant,concept,fold", "", write_fold_rows,
     [](const ComparisonPlan& plan) { return plan.settings.folds > 1; }},
    {"rules.csv", "language,participant,concept,list,set,expression,probability", "",
     write_rule_rows, has_held_rules},
    {"hypotheses.csv", "language,concept,list,expression,sets,posterior", "",
     write_hypothesis_rows},
    {"parameters.csv", "language,parameter,map,median,lower,upper,r_hat,effective_size,format",
     ",bulk_effective_size,tail_effective_size,divergences", write_parameter_rows},
    {"repeats.csv", "language,seed,held_out_ll", "", write_repeat_rows},
    {"concepts.csv", "concept,meaning,boolean,logistic_in_sample_ll", ",noise_ceiling,errors",
     write_concept_rows},
    {"curves.csv", "language,concept,held_out_ll,r2_curve,errors,people_errors", ",trials",
     write_curve_rows},
    {"comparison.csv",
     "language,held_out_ll,train_ll,free_parameters,r2_response,r2_mean,difference,"
     "difference_lower,difference_upper,p_value,p_corrected,repeats_mean,repeats_sd,hypotheses,"
     "converged,prior_sums,simulated",
     ",looks_ahead,near_the_cap,answer_ll,transfer_ll,best_for", write_ranking_rows},
}};

}  // namespace mentalese::io::detail
