#pragma once

// What a comparison has been asked to do, and where it keeps its work.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <boost/hana/accessors.hpp>
#include <boost/hana/adapt_struct.hpp>
#include <boost/hana/for_each.hpp>

#include <mentalese/space/discoveries.hpp>
#include <mentalese/study/candidate.hpp>
#include <mentalese/study/comparison_results.hpp>
#include <mentalese/study/comparison_settings.hpp>

// In the order of `run.json`, on which the keys of stored runs depend.
BOOST_HANA_ADAPT_STRUCT(mentalese::ComparisonSettings, space, hold_out, method, space_from,
                        labellings, search_on, bound, steps, top, max_size, refresh,
                        max_evaluations, samples, folds, repeats, seed, starts, parameter_priors,
                        each_person);

namespace mentalese::detail {

// Calls `visit(name, member)` for each setting.
template <class Settings, class Visit>
void for_each_setting(Settings& settings, const Visit& visit) {
  namespace hana = boost::hana;
  hana::for_each(hana::accessors<ComparisonSettings>(), [&](auto member) {
    visit(std::string(hana::first(member).c_str()), hana::second(member)(settings));
  });
}

// A setting that has been given, as a number or the name of its choice.
template <class Setting>
auto shown_setting(const Setting& setting) {
  if constexpr (is_optional<Setting>) {
    return shown_setting(setting.value());
  } else if constexpr (std::is_enum_v<Setting>) {
    return choice_names(setting).at(static_cast<std::size_t>(setting));
  } else {
    return setting;
  }
}

// One candidate, with one seed.
struct ComparisonJob {
  const Candidate* candidate;
  std::size_t repeat;

  [[nodiscard]] const std::string& space_name() const {
    return candidate->space_name.empty() ? candidate->name : candidate->space_name;
  }
};

// The job itself, and then one for each simpler candidate, with no space twice.
inline void add_searches(const ComparisonJob& job, std::vector<ComparisonJob>& searches) {
  if (std::ranges::count(searches, job.space_name(), &ComparisonJob::space_name) > 0) return;
  searches.push_back(job);
  for (const Candidate& simpler : job.candidate->simpler)
    add_searches({&simpler, job.repeat}, searches);
}

// Whether its hypotheses can be listed without a search.
inline bool is_enumerable(const Candidate& candidate) {
  return candidate.table == nullptr ||
         (candidate.truth_table && candidate.table->rules_settle_nodes());
}

// Whether its table of behaviours is soon complete: its parts that are not Boolean are few, since
// none leads to a recursion.
inline bool has_small_table(const Candidate& candidate) {
  if (candidate.table == nullptr || !is_enumerable(candidate)) return false;
  const RuleTable& table = *candidate.table;
  const std::vector<bool> is_finite = finite_nonterminals(table);
  for (std::size_t symbol = 0; symbol < is_finite.size(); ++symbol) {
    if (!table.nonterminals[symbol].is_boolean && !is_finite[symbol]) return false;
  }
  return true;
}

inline double count_answers(std::span<const AnsweredList> lists) {
  double answers = 0;
  for (const AnsweredList& list : lists) {
    for (const auto [yes, no] : list.responses) answers += static_cast<double>(yes) + no;
  }
  return answers;
}

// The sum over each person's run of `count(labels)`.
template <class Count>
std::size_t sum_over_runs(std::span<const AnsweredList> lists, const Count& count) {
  std::size_t sum = 0;
  for (const AnsweredList& list : lists)
    sum += list.people.size() * std::invoke(count, list.labels);
  return sum;
}

// A grammar of yes or no learns each option of a list in a lesson of its own.
inline std::size_t lessons_for(const AnsweredList& list, const Candidate& candidate) {
  return candidate.lesson_labels ? 1 : list.width();
}

inline std::size_t lessons_for(std::span<const AnsweredList> lists, const Candidate& candidate) {
  std::size_t count = 0;
  for (const AnsweredList& list : lists) count += lessons_for(list, candidate);
  return count;
}

// A fit alone has no test lists, and a prediction needs no answers to them. A simulation has
// neither.
enum class Purpose { compare, fit, predict, simulate };

struct ComparisonPlan {
  ComparisonSettings settings;  // with every default filled in
  std::size_t threads;
  bool simulated;
  std::vector<AnsweredList> lists;  // the training lists, and then the test lists
  std::size_t train_count;
  std::vector<ComparisonJob> jobs{};  // by candidate, and then seed
  std::uint64_t list_fingerprint = 0;
  std::map<std::string, std::uint64_t> candidate_fingerprints{};
  std::map<std::string, std::uint64_t> simpler_fingerprints{};  // of what each one borrows from
  std::optional<Folds> folds{};
  std::vector<AnsweredList> held_out_parts{};  // of the training lists, by list and then fold
  std::vector<std::size_t> held_out_by{};      // the fold of each of those
  bool enumerates = false;                     // every space, so that nothing is searched
  Purpose purpose = Purpose::compare;
  std::set<const RuleTable*> summed{};  // the grammars that get an `exact_space`
  bool sees_held_out = false;           // whether a search reads labels before they are predicted

  [[nodiscard]] bool searches(const Candidate& candidate) const {
    if (candidate.table == nullptr) return false;
    if (settings.space == SpaceMethod::exact) return !summed.contains(candidate.table);
    return settings.space == SpaceMethod::search || !is_enumerable(candidate);
  }
  // The searches that make up a job's space: its own first.
  [[nodiscard]] std::vector<ComparisonJob> searches_for(const ComparisonJob& job) const {
    if (!searches(*job.candidate)) return {};
    if (pools()) return {job};
    std::vector<ComparisonJob> all;
    add_searches(job, all);
    return all;
  }
  [[nodiscard]] bool pools() const { return settings.space_from == SpaceFrom::pooled; }
  [[nodiscard]] std::span<const AnsweredList> train() const { return {lists.data(), train_count}; }
  [[nodiscard]] std::span<const AnsweredList> test() const {
    return std::span(lists).subspan(train_count);
  }
  [[nodiscard]] std::span<const AnsweredList> searched() const {
    return settings.search_on == SearchOn::all ? lists : train();
  }
  [[nodiscard]] std::span<const AnsweredList> scored() const {
    return settings.folds > 0 ? std::span(held_out_parts) : test();
  }
  std::vector<AnsweredList> take_scored() && {
    lists.erase(lists.begin(), lists.begin() + std::ssize(train()));
    return std::move(settings.folds > 0 ? held_out_parts : lists);
  }
};

// What the search of one job found.
struct FoundSpace {
  std::vector<Expression> shared{};    // these serve every list throughout
  std::vector<Discoveries> by_list{};  // none if it is pooled
};

// Where a comparison keeps its finished work; this one keeps none. Only rank 0 calls it.
class Checkpoints {
 public:
  virtual ~Checkpoints() = default;

  // Called once, before the work. Gives the fits that are done, by the number of their job.
  virtual std::map<std::size_t, CandidateFit> open() { return {}; }
  // None if the job's space has to be searched for.
  virtual std::optional<FoundSpace> saved_space(const ComparisonJob& /*job*/) { return {}; }
  virtual void save_space(const ComparisonJob& /*job*/, const FoundSpace& /*space*/) {}
  virtual void save_fit(const ComparisonJob& /*job*/, const CandidateFit& /*fit*/) {}
};

// The folder's code calls these three, and need not compile them again.

// Every rank makes one, which checks the arguments. The candidates must outlive it.
ComparisonPlan plan_comparison(AnsweredLists data, const std::vector<Candidate>& candidates,
                               const ComparisonSettings& settings,
                               const ComparisonResources& resources,
                               Purpose purpose = Purpose::compare);

// Those of the job's fit to the training lists.
std::vector<Parameter> parameters_of(const ComparisonPlan& plan, const ComparisonJob& job);

// Does the work of `compare_candidates`, but leaves the scored lists in the plan. Every rank calls
// it.
ComparisonResults run_comparison(const ComparisonPlan& plan, const ComparisonResources& resources,
                                 Checkpoints& checkpoints);

}  // namespace mentalese::detail
