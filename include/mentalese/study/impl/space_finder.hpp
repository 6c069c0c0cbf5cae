#pragma once

// Where the hypotheses of a comparison's jobs come from: a search, a checkpoint or another job.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <range/v3/view/zip.hpp>

#include <mentalese/space/lesson_search.hpp>
#include <mentalese/study/candidate.hpp>
#include <mentalese/study/impl/comparison_plan.hpp>
#include <mentalese/study/impl/job_spaces.hpp>
#include <mentalese/study/impl/rank_bytes.hpp>

namespace mentalese::detail {

// Every rank has one, and makes the same calls. A search is shared out by list.
class SpaceFinder {
 public:
  // Told of each list that this rank has searched, as a share of its part of the job's search.
  // Several threads may call it at once.
  using Progress = std::function<void(const ComparisonJob&, double)>;

  SpaceFinder(const ComparisonPlan& plan, const Communicator& ranks, Checkpoints& checkpoints,
              Progress progress)
      : plan_(plan), ranks_(ranks), checkpoints_(checkpoints), progress_(std::move(progress)) {}

  // `later` has the numbers of the jobs that are still to come.
  FoundSpace hypotheses_for(const ComparisonJob& job, std::span<const std::size_t> later) {
    const std::vector<ComparisonJob> searches = plan_.searches_for(job);
    if (searches.empty()) return {};
    searches_in_job_ = static_cast<double>(searches.size());
    FoundSpace found = space_of(job, later);
    for (const ComparisonJob& other : std::span(searches).subspan(1)) {
      const Embedding embedding =
          Embedding::of(*other.candidate->table, *job.candidate->table).value();
      const FoundSpace more = space_of(other, later);
      embedding.append(more.shared, found.shared);
      for (auto&& [theirs, ours] : ranges::views::zip(more.by_list, found.by_list)) {
        for (auto&& [from, to] : ranges::views::zip(theirs, ours)) embedding.append(from, to);
      }
    }
    return found;
  }

 private:
  using Key = std::pair<std::string, std::size_t>;

  static Key key_of(const ComparisonJob& job) { return {job.space_name(), job.repeat}; }

  // What a job's own search finds. It is kept if a later job needs it.
  FoundSpace space_of(const ComparisonJob& owner, std::span<const std::size_t> later) {
    std::string packed = std::exchange(kept_[key_of(owner)], {});
    if (packed.empty()) {
      packed = ranks_.from_leader([&] {
        const std::optional<FoundSpace> saved = checkpoints_.saved_space(owner);
        return saved ? pack_space(*saved) : std::string();
      });
    }
    FoundSpace found =
        packed.empty() ? search(owner) : unpack_space(*owner.candidate->table, packed);
    const auto needs_it = [&](std::size_t job) {
      return std::ranges::count(plan_.searches_for(plan_.jobs[job]), key_of(owner), key_of) > 0;
    };
    if (std::ranges::any_of(later, needs_it)) kept_[key_of(owner)] = pack_space(found);
    return found;
  }

  FoundSpace search(const ComparisonJob& job) {
    const RuleTable& table = *job.candidate->table;
    const ComparisonSettings& settings = plan_.settings;
    const std::vector<Lesson> lessons = lessons_in(plan_.searched(), *job.candidate);
    SearchSettings how{*settings.steps,
                       *settings.top,
                       {.size_cap = *settings.max_size},
                       settings.seed + job.repeat,
                       *settings.labellings};
    const std::size_t trained = lessons_for(plan_.train(), *job.candidate);
    const bool evolves = settings.method == SearchMethod::search;
    HypothesisSet shared;
    Founders founders;
    ranks_.on_each([&] {
      if (*settings.bound > 0)
        shared.add(likely_expressions(table, {*settings.bound, *settings.max_size}));
      if (evolves) founders = founders_of(*job.candidate, std::span(lessons).first(trained));
    });
    if (founders.complete && how.labellings > 0) how.steps = 0;
    const auto search_one = [&](std::size_t i) {
      if (plan_.purpose == Purpose::predict && !plan_.pools() && i < trained)
        return pack_space({{}, {{}}});
      const Discoveries some = evolves
                                   ? evolve_lesson(table, lessons[i], i, how, founders.expressions)
                                   : sample_lesson(table, lessons[i], i, how);
      progress_(job, static_cast<double>(ranks_.size()) / static_cast<double>(lessons.size()) /
                         searches_in_job_);
      return pack_space({{}, {some}});
    };
    FoundSpace found;
    for (const std::string& packed : ranks_.map(lessons.size(), plan_.threads, search_one)) {
      Discoveries some = std::move(unpack_space(table, packed).by_list.front());
      if (plan_.pools()) {
        shared.add(some);
      } else {
        found.by_list.push_back(std::move(some));
      }
    }
    found.shared = std::move(shared).expressions();
    ranks_.on_leader([&] { checkpoints_.save_space(job, found); });
    return found;
  }

  // The training stimuli tell concepts apart: one of each kind, or else those of the first few
  // lists. The work is in proportion to the search's.
  [[nodiscard]] Founders founders_of(const Candidate& candidate,
                                     std::span<const Lesson> lessons) const {
    constexpr std::size_t enough_inputs = 300;
    std::vector<AnyClassifier> probes;
    if (is_enumerable(candidate)) probes = {candidate.truth_table(plan_.train())};
    const std::size_t kinds = probes.empty() ? SIZE_MAX : inputs_of(*candidate.table, probes[0]);
    if (kinds > enough_inputs) probes.clear();
    std::size_t inputs = 0;
    std::size_t sets = 0;
    for (const Lesson& lesson : lessons) {
      if (kinds > enough_inputs && inputs < enough_inputs) probes.push_back(lesson.classifier);
      inputs += lesson.labels.size();
      sets += lesson.labels.sets();
    }
    const std::size_t steps = *plan_.settings.steps;
    // With few kinds of input, a table of every concept spares all the searches.
    const bool can_be_whole = kinds <= max_exact_inputs && steps * sets >> kinds > 100;
    const std::size_t rows = std::max(40 * steps, can_be_whole ? std::size_t{2} << kinds : 0);
    Founders founders = likeliest_concepts(*candidate.table, probes,
                                           {.rows = std::min<std::size_t>(rows, 1'000'000),
                                            .budget = {.steps = 4 * steps * sets},
                                            .size_cap = *plan_.settings.max_size});
    founders.complete = founders.complete && kinds <= enough_inputs &&
                        kinds == inputs_of(*candidate.table, candidate.truth_table(plan_.lists));
    return founders;
  }

  const ComparisonPlan& plan_;
  const Communicator& ranks_;
  Checkpoints& checkpoints_;
  Progress progress_;
  std::map<Key, std::string> kept_;  // packed
  double searches_in_job_ = 1;
};

}  // namespace mentalese::detail
