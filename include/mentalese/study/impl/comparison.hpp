#pragma once

// Sharing the jobs of a comparison among threads and ranks.

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <mentalese/study/comparison.hpp>
#include <mentalese/study/impl/fit_candidate.hpp>
#include <mentalese/study/impl/plan_comparison.hpp>
#include <mentalese/study/impl/ranking.hpp>
#include <mentalese/study/impl/space_finder.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {
namespace detail {

// Every rank has one. Fits are shared out by job.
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
    ranks_.on_leader([&] {
      if (resources_.on_start) resources_.on_start();
    });
    if (plan_.enumerates && ranks_.size() == 1) {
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
      fits_[pending_[turn]] = fit(job(turn), {}, threads / at_once);
      finish(turn);
    });
  }

  // One job for each rank.
  void fit_round(std::size_t first) {
    const std::size_t count = std::min(ranks_.size(), pending_.size() - first);
    FoundSpace own;
    for (std::size_t i = 0; i < count; ++i) {
      FoundSpace found =
          finder_.hypotheses_for(job(first + i), std::span(pending_).subspan(first + i + 1));
      if (i == ranks_.rank()) own = std::move(found);
    }
    const std::vector<std::string> results = ranks_.map(count, 1, [&](std::size_t i) {
      return to_bytes(fit(job(first + i), std::move(own), plan_.threads));
    });
    for (std::size_t i = 0; i < count; ++i)
      fits_[pending_[first + i]] = from_bytes<CandidateFit>(results[i]);
    ranks_.on_leader([&] {
      for (std::size_t i = 0; i < count; ++i) finish(first + i);
    });
  }

  CandidateFit fit(const ComparisonJob& own, FoundSpace found, std::size_t threads) {
    std::size_t evaluations = 0;
    return CandidateFitter(plan_, own, std::move(found), threads).run([&] {
      const std::scoped_lock lock(guard_);
      report(own, false, ++evaluations);
    });
  }

  void count_search(const ComparisonJob& own, double share) {
    const std::scoped_lock lock(guard_);
    searched_ += share * 2 / 3;  // about the search's part of a job
    report(own, false);
  }

  void finish(std::size_t turn) {
    const std::scoped_lock lock(guard_);
    checkpoints_.save_fit(job(turn), fits_[pending_[turn]]);
    ++finished_;
    searched_ = std::max(0.0, searched_ - 1);
    report(job(turn), true);
  }

  void report(const ComparisonJob& own, bool fitted, std::size_t evaluations = 0) const {
    if (ranks_.rank() != 0 || !resources_.on_progress) return;
    const double share = (finished_ + searched_) / static_cast<double>(pending_.size());
    resources_.on_progress({std::min(share, 1.0), own.candidate->name, fitted, evaluations});
  }

  const ComparisonPlan& plan_;
  const ComparisonResources& resources_;
  const Communicator& ranks_;
  Checkpoints& checkpoints_;
  std::vector<CandidateFit> fits_;    // by job
  std::vector<std::size_t> pending_;  // the jobs to do, in turn
  SpaceFinder finder_{plan_, ranks_, checkpoints_,
                      [this](const ComparisonJob& own, double share) { count_search(own, share); }};
  std::mutex guard_;
  double finished_ = 0;  // jobs
  double searched_ = 0;  // jobs' worth of search since then
};

MENTALESE_INLINE ComparisonResults run_comparison(const ComparisonPlan& plan,
                                                  const ComparisonResources& resources,
                                                  Checkpoints& checkpoints) {
  resources.ranks.on_each([&] {
    check_workload(plan);
    // A model that refuses the data does so now, and not after the other models' fits.
    for (const ComparisonJob& job : plan.jobs) {
      if (job.repeat == 0 && (job.candidate->model || job.candidate->person_model))
        parameters_of(plan, job);
    }
  });
  const std::vector<CandidateFit> fits = ComparisonRun(plan, resources, checkpoints).fit_all();
  ComparisonResults results;
  resources.ranks.on_each([&] {
    const std::vector<ConceptTrials> concepts = trials_by_concept(plan.scored());
    results = {ranking_of(plan, fits, concepts), scored_concepts(plan.scored(), concepts),
               warnings_about(plan, fits), difficulty_trials(concepts)};
    results.people = scored_people(plan, results.ranking);
  });
  return results;
}

}  // namespace detail

MENTALESE_INLINE ComparisonResults compare_candidates(AnsweredLists lists,
                                                      const std::vector<Candidate>& candidates,
                                                      const ComparisonSettings& settings,
                                                      const ComparisonResources& resources) {
  detail::Checkpoints none;
  auto plan = detail::plan_comparison(std::move(lists), candidates, settings, resources);
  ComparisonResults results = detail::run_comparison(plan, resources, none);
  results.scored = std::move(plan).take_scored();
  return results;
}

}  // namespace mentalese
