#pragma once

// Sharing the jobs of a comparison among threads and ranks.

#include <algorithm>
#include <cstddef>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <mentalese/expression/pack.hpp>
#include <mentalese/space/embedding.hpp>
#include <mentalese/space/lesson_search.hpp>
#include <mentalese/study/comparison.hpp>
#include <mentalese/study/impl/fit_candidate.hpp>
#include <mentalese/study/impl/plan_comparison.hpp>
#include <mentalese/study/impl/ranking.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {
namespace detail {

// Walks a value's bytes for another rank of the same program. One walk both writes and reads, since
// `copy(data, size)` may do either.
template <class Value, class Copy>
void transfer(Value& value, const Copy& copy) {
  const auto each = [&](auto&... members) { (transfer(members, copy), ...); };
  if constexpr (std::is_trivially_copyable_v<Value>) {
    copy(reinterpret_cast<char*>(&value), sizeof value);
  } else if constexpr (std::is_same_v<Value, ParameterEstimate>) {
    each(value.name, value.map, value.posterior);
  } else if constexpr (std::is_same_v<Value, HypothesisCurve>) {
    each(value.expression, value.posterior);
  } else if constexpr (std::is_same_v<Value, HeldRule>) {
    each(value.expression, value.probability);
  } else if constexpr (std::is_same_v<Value, PersonPredictions>) {
    each(value.held_out, value.rules, value.train_log_likelihood);
  } else if constexpr (std::is_same_v<Value, CandidateFit>) {
    auto& [a, b, c, d, e, f, g, h, i, j, k] = value;  // so that a new member cannot be forgotten
    each(a, b, c, d, e, f, g, h, i, j, k);
  } else {
    std::size_t size = value.size();
    each(size);
    value.resize(size);
    for (auto& item : value) each(item);
  }
}

template <class Value>
std::string to_bytes(Value value) {
  std::string bytes;
  transfer(value, [&](const char* data, std::size_t size) { bytes.append(data, size); });
  return bytes;
}

template <class Value>
Value from_bytes(std::string_view bytes) {
  Value value;
  transfer(value,
           [&](char* data, std::size_t size) { bytes.remove_prefix(bytes.copy(data, size)); });
  return value;
}

// A space as bytes: its shared expressions first, as if they were one more list's.
inline std::string pack_space(const FoundSpace& space) {
  std::vector<std::vector<std::string>> lists{{pack(space.shared)}};
  for (const Discoveries& discoveries : space.by_list) {
    lists.emplace_back();
    for (const std::vector<Expression>& some : discoveries) lists.back().push_back(pack(some));
  }
  return to_bytes(std::move(lists));
}

inline FoundSpace unpack_space(const RuleTable& table, std::string_view bytes) {
  const auto lists = from_bytes<std::vector<std::vector<std::string>>>(bytes);
  FoundSpace space{unpack(table, lists.front().front())};
  for (const std::vector<std::string>& list : std::span(lists).subspan(1)) {
    space.by_list.emplace_back();
    for (const std::string& some : list) space.by_list.back().push_back(unpack(table, some));
  }
  return space;
}

// Every rank has one. Searches are shared out by list, and fits by job.
class ComparisonRun {
 public:
  ComparisonRun(const ComparisonPlan& plan, const ComparisonResources& resources,
                Checkpoints& checkpoints)
      : plan_(plan), resources_(resources), ranks_(resources.ranks), checkpoints_(checkpoints) {}

  std::vector<CandidateFit> fit_all() && {
    fits_ = from_bytes<std::vector<CandidateFit>>(ranks_.from_leader([&] {
      std::vector<CandidateFit> saved(plan_.jobs.size());
      for (auto& [job, fit] : checkpoints_.open()) saved[job] = std::move(fit);
      return to_bytes(std::move(saved));
    }));
    for (std::size_t job = 0; job < fits_.size(); ++job) {
      if (fits_[job].held_out.empty()) pending_.push_back(job);
    }
    if (plan_.enumerates() && ranks_.size() == 1) {
      fit_side_by_side();
    } else {
      for (std::size_t first = 0; first < pending_.size(); first += ranks_.size()) fit_round(first);
    }
    return std::move(fits_);
  }

 private:
  [[nodiscard]] const ComparisonJob& job(std::size_t turn) const {
    return plan_.jobs[pending_[turn]];
  }

  // Enumeration uses one thread, so several jobs run at once: few, since each may need gigabytes.
  void fit_side_by_side() {
    const std::size_t threads = thread_count(plan_.threads);
    const std::size_t at_once =
        std::clamp<std::size_t>(pending_.size(), 1, std::min<std::size_t>(threads, 4));
    parallel_for(pending_.size(), at_once, [&](std::size_t turn) {
      fits_[pending_[turn]] = CandidateFitter(plan_, job(turn), {}, threads / at_once).run();
      finish(turn);
    });
  }

  // One job for each rank.
  void fit_round(std::size_t first) {
    const std::size_t count = std::min(ranks_.size(), pending_.size() - first);
    FoundSpace own;
    for (std::size_t i = 0; i < count; ++i) {
      FoundSpace found = hypotheses_for(first + i);
      if (i == ranks_.rank()) own = std::move(found);
    }
    const std::vector<std::string> results = ranks_.map(count, 1, [&](std::size_t i) {
      return to_bytes(CandidateFitter(plan_, job(first + i), std::move(own), plan_.threads).run());
    });
    for (std::size_t i = 0; i < count; ++i)
      fits_[pending_[first + i]] = from_bytes<CandidateFit>(results[i]);
    ranks_.on_leader([&] {
      for (std::size_t i = 0; i < count; ++i) finish(first + i);
    });
  }

  // Where each list has its own space, a language also gets what was found for those that it
  // contains. Or its further rules would crowd out hypotheses that no fit could bring back.
  [[nodiscard]] std::optional<Embedding> borrowing(const ComparisonJob& from,
                                                   const ComparisonJob& to) const {
    if (plan_.pools() || from.repeat != to.repeat || from.space_name() == to.space_name() ||
        from.candidate->table == nullptr || to.candidate->table == nullptr) {
      return std::nullopt;
    }
    return Embedding::of(*from.candidate->table, *to.candidate->table);
  }

  FoundSpace hypotheses_for(std::size_t turn) {
    const ComparisonJob& own = job(turn);
    if (own.candidate->table == nullptr || plan_.enumerates()) return {};
    FoundSpace found = space_of(own, turn);
    std::set<std::string> borrowed;
    for (const ComparisonJob& other : plan_.jobs) {
      const std::optional<Embedding> embedding = borrowing(other, own);
      if (!embedding || !borrowed.insert(other.space_name()).second) continue;
      const FoundSpace more = space_of(other, turn);
      embedding->append(more.shared, found.shared);
      for (std::size_t i = 0; i < more.by_list.size(); ++i) {
        for (std::size_t seen = 0; seen < more.by_list[i].size(); ++seen)
          embedding->append(more.by_list[i][seen], found.by_list[i][seen]);
      }
    }
    return found;
  }

  // What a job's own search finds. It is kept if a turn after this one needs it.
  FoundSpace space_of(const ComparisonJob& owner, std::size_t turn) {
    const std::pair key{owner.space_name(), owner.repeat};
    std::string packed = std::exchange(shared_spaces_[key], {});
    if (packed.empty()) {
      packed = ranks_.from_leader([&] {
        const FoundSpace saved = checkpoints_.saved_space(owner);
        return saved.empty() ? std::string() : pack_space(saved);
      });
    }
    FoundSpace found =
        packed.empty() ? search(owner) : unpack_space(*owner.candidate->table, packed);
    for (std::size_t later = turn + 1; later < pending_.size(); ++later) {
      const bool shares = job(later).repeat == key.second && job(later).space_name() == key.first;
      if (!shares && !borrowing(owner, job(later))) continue;
      shared_spaces_[key] = pack_space(found);
      break;
    }
    return found;
  }

  FoundSpace search(const ComparisonJob& own) {
    const RuleTable& table = *own.candidate->table;
    const ComparisonSettings& settings = plan_.settings;
    const std::vector<Lesson> lessons = lessons_in(plan_.searched(), *own.candidate);
    const SearchSettings how{*settings.steps,
                             *settings.top,
                             {.size_cap = settings.max_size},
                             settings.seed + own.repeat};
    const bool evolves = settings.method == SearchMethod::search;
    HypothesisSet shared;
    std::vector<Expression> founders;
    ranks_.on_each([&] {
      if (*settings.bound > 0)
        shared.add(likely_expressions(table, {*settings.bound, settings.max_size}));
      if (evolves) founders = founders_of(table, lessons, how);
    });
    // The search is about two thirds of a job.
    const double share =
        2.0 / 3 * static_cast<double>(ranks_.size()) / static_cast<double>(lessons.size());
    const auto search_one = [&](std::size_t i) {
      std::string some = pack_space({{},
                                     {evolves ? evolve_lesson(table, lessons[i], i, how, founders)
                                              : sample_lesson(table, lessons[i], i, how)}});
      const std::scoped_lock lock(guard_);
      searched_ += share;
      report(own, false);
      return some;
    };
    FoundSpace found;
    for (const std::string& packed : ranks_.map(lessons.size(), plan_.threads, search_one)) {
      Discoveries some = std::move(unpack_space(table, packed).by_list.front());
      if (plan_.pools()) shared.add(some);
      if (!plan_.pools()) found.by_list.push_back(std::move(some));
    }
    found.shared = std::move(shared).expressions();
    ranks_.on_leader([&] { checkpoints_.save_space(own, found); });
    return found;
  }

  // The inputs of a few training lists tell concepts apart, and the work is a small part of the
  // search's.
  [[nodiscard]] std::vector<Expression> founders_of(const RuleTable& table,
                                                    std::span<const Lesson> lessons,
                                                    const SearchSettings& how) const {
    const std::size_t lists = plan_.train_count;
    return simplest_concepts(table, classifiers_of(lessons.first(std::min<std::size_t>(lists, 4))),
                             std::min<std::size_t>(how.steps * lists, 1'000'000), how.learner);
  }

  void finish(std::size_t turn) {
    const std::scoped_lock lock(guard_);
    checkpoints_.save_fit(job(turn), fits_[pending_[turn]]);
    ++finished_;
    searched_ = std::max(0.0, searched_ - 1);
    report(job(turn), true);
  }

  void report(const ComparisonJob& own, bool fitted) const {
    if (ranks_.rank() != 0 || !resources_.on_progress) return;
    const double share = (finished_ + searched_) / static_cast<double>(pending_.size());
    resources_.on_progress({std::min(share, 1.0), own.candidate->name, fitted});
  }

  const ComparisonPlan& plan_;
  const ComparisonResources& resources_;
  const Communicator& ranks_;
  Checkpoints& checkpoints_;
  std::vector<CandidateFit> fits_;    // by job
  std::vector<std::size_t> pending_;  // the jobs to do, in turn
  // Packed, by name and seed, for a later turn.
  std::map<std::pair<std::string, std::size_t>, std::string> shared_spaces_;
  std::mutex guard_;
  double finished_ = 0;  // jobs
  double searched_ = 0;  // jobs' worth of search since then
};

MENTALESE_INLINE ComparisonResults run_comparison(const ComparisonPlan& plan,
                                                  const ComparisonResources& resources,
                                                  Checkpoints& checkpoints) {
  resources.ranks.on_each([&] { check_workload(plan); });
  const std::vector<CandidateFit> fits = ComparisonRun(plan, resources, checkpoints).fit_all();
  ComparisonResults results;
  resources.ranks.on_each([&] {
    results = {ranking_of(plan, fits), scored_concepts(plan.scored()), warnings_about(plan, fits)};
  });
  return results;
}

}  // namespace detail

MENTALESE_INLINE ComparisonResults compare_candidates(const AnsweredLists& lists,
                                                      const std::vector<Candidate>& candidates,
                                                      const ComparisonSettings& settings,
                                                      const ComparisonResources& resources) {
  detail::Checkpoints none;
  return detail::run_comparison(detail::plan_comparison(lists, candidates, settings, resources),
                                resources, none);
}

}  // namespace mentalese
