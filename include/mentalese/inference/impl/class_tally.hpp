#pragma once

// The best classes by behaviour among a stream of hypotheses, in bounded memory.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include <mentalese/expression/lexicon.hpp>
#include <mentalese/inference/search_result.hpp>

namespace mentalese::detail {

class ClassTally {
 public:
  // It keeps spare classes, since one with many members can pass one with a better best.
  explicit ClassTally(std::size_t count)
      : count_(count),
        max_classes_(2 * count + 20),
        max_members_(std::max<std::size_t>(8, total_members / max_classes_)) {}

  [[nodiscard]] bool admits(double log_posterior) const { return log_posterior > floor_; }
  [[nodiscard]] double floor() const { return floor_; }

  void add(const Scored<Lexicon>& scored, std::uint64_t behaviour) {
    const Member member{std::hash<Lexicon>{}(scored.hypothesis), scored.log_prior,
                        scored.log_likelihood};
    add(behaviour, scored, {&member, 1});
  }

  void add(const ClassTally& other) {
    for (const Class& one : other.classes_) add(one.behaviour, one.best, one.members);
  }

  [[nodiscard]] std::vector<RankedClass<Lexicon>> ranked() {
    prune();
    std::vector<RankedClass<Lexicon>> result;  // each posterior is at first its log, unnormalised
    for (Class& one : classes_) {
      tidy(one.members);
      double sum = 0;
      for (const Member& member : one.members) sum += std::exp(log_odds_of(member, one.best));
      result.push_back({one.best, log_odds_of(one.best, classes_.front().best) + std::log(sum),
                        one.members.size()});
    }
    std::ranges::stable_sort(result, std::greater{}, &RankedClass<Lexicon>::posterior);
    result.resize(std::min(result.size(), count_));
    std::vector<double> log_odds(result.size());
    std::ranges::transform(result, log_odds.begin(), &RankedClass<Lexicon>::posterior);
    const double total = log_sum_exp(log_odds);
    for (auto& one : result) one.posterior = std::exp(one.posterior - total);
    return result;
  }

 private:
  static constexpr std::size_t total_members = 100'000;
  static constexpr double depth = 8;  // how far below the worst class, in nats, members are summed

  struct Member {
    std::size_t hash;
    double log_prior;
    double log_likelihood;
  };

  struct Class {
    std::uint64_t behaviour;
    Scored<Lexicon> best;
    std::vector<Member> members{};
  };

  static double log_odds_of(const auto& a, const auto& b) {
    return log_ratio(a.log_prior, a.log_likelihood, b.log_prior, b.log_likelihood);
  }

  void add(std::uint64_t behaviour, const Scored<Lexicon>& best, std::span<const Member> members) {
    const auto [entry, is_new] = index_.try_emplace(behaviour, classes_.size());
    if (is_new) classes_.push_back({behaviour, best});
    Class& one = classes_[entry->second];
    if (log_odds_of(best, one.best) > 0) one.best = best;
    one.members.insert(one.members.end(), members.begin(), members.end());
    if (one.members.size() > 2 * max_members_) tidy(one.members);
    if (classes_.size() > 2 * max_classes_) prune();
  }

  // Counts each member once, and keeps the likeliest.
  void tidy(std::vector<Member>& members) const {
    std::ranges::sort(members, std::greater{}, [](const Member& member) {
      return std::pair(member.log_prior + member.log_likelihood, member.hash);
    });
    const auto same = [](const Member& a, const Member& b) { return a.hash == b.hash; };
    members.erase(std::unique(members.begin(), members.end(), same), members.end());
    members.resize(std::min(members.size(), max_members_));
  }

  void prune() {
    std::ranges::stable_sort(classes_, std::greater{},
                             [](const Class& one) { return one.best.log_posterior(); });
    if (classes_.size() > max_classes_) {
      classes_.resize(max_classes_);
      floor_ = classes_.back().best.log_posterior() - depth;
    }
    index_.clear();
    for (const Class& one : classes_) index_.emplace(one.behaviour, index_.size());
  }

  std::size_t count_;
  std::size_t max_classes_;
  std::size_t max_members_;
  std::vector<Class> classes_;
  std::unordered_map<std::uint64_t, std::size_t> index_;
  double floor_ = impossible;
};

}  // namespace mentalese::detail
