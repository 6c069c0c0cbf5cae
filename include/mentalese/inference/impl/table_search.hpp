#pragma once

// The search's first stage: behaviours in order of prior, each scored once however it is spelt.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <queue>
#include <vector>

#include <mentalese/inference/impl/assembler.hpp>
#include <mentalese/inference/impl/cheapest_first.hpp>
#include <mentalese/inference/search_model.hpp>

namespace mentalese::detail {

class TableSearch {
 public:
  // Once its parts take so much, the table goes on combining those that it has.
  static constexpr std::size_t max_bytes = std::size_t{1} << 28U;

  // `ceiling` is as `SearchModel` gives it. It finds at least the best `kept`, by their cost.
  TableSearch(const Pcfg& grammar, Goal goal, double ceiling, std::size_t kept,
              std::size_t size_cap)
      : goal_(std::move(goal)), table_(grammar, *goal_.behaviours), ceiling_(ceiling), kept_(kept) {
    table_.max_size = size_cap;
    if (goal_.observed != no_behaviour) assembler_.emplace(table_, goal_.observed);
  }

  // Whether each candidate costs as much as a step of evolution, since it must be interpreted.
  [[nodiscard]] bool is_slow() const {
    return std::ranges::any_of(
        table_.places, [&](const auto& place) { return place.scope != table_.places[0].scope; });
  }

  // Passes on each expression that may be among the best, while `goes_on` with the steps so far.
  // It says whether the best of them is sure to be the best of all, if the grammar is the prior.
  bool run(FunctionRef<void(const Expression&)> offer, FunctionRef<bool(std::size_t)> goes_on) {
    const auto is_best_found = [&] {
      return ceiling_ - order_.cost < best_ - CheapestFirst::rounding;
    };
    const auto keeps_going = [&] {
      if (is_best_found() || !goes_on(steps())) return false;
      if (assembler_ && assembler_->has_rules() && order_.candidates >= next_assembly_) {
        next_assembly_ = 2 * order_.candidates;
        for (const Expression& one : (*assembler_)(order_.candidates / 4)) offer(one);
      }
      if (!table_.is_frozen() && order_.bytes() > max_bytes) {
        order_.sure_up_to = std::min(order_.sure_up_to, order_.cost);
        table_.freeze();
      }
      return true;
    };
    const bool is_closed =
        order_.grow([&](const auto& found) { judge(found, offer); }, keeps_going);
    const bool is_sure = std::isinf(order_.sure_up_to) || ceiling_ - order_.sure_up_to < best_;
    return (is_closed || is_best_found()) && is_sure;
  }

  [[nodiscard]] std::size_t steps() const {
    return order_.candidates * std::max(values_, least_values) / values_a_step + table_.spelled;
  }

  // What was being evaluated, after an exception.
  [[nodiscard]] Expression latest() const {
    const auto& [way, children] = order_.latest;
    return way == nullptr ? Expression() : table_.spell(*way, children);
  }

 private:
  // A candidate is evaluated on every input, where a step of evolution can stop early.
  static constexpr std::size_t values_a_step = 256;
  static constexpr std::size_t least_values = 16;

  void judge(const CheapestFirst::Found& found, FunctionRef<void(const Expression&)> offer) {
    if (found.way.place != 0 || !found.is_new) return;
    double floor = impossible;
    if (leaders_.size() == kept_) floor = leaders_.top();
    const double fit = goal_.score(table_.places[0].entries[found.entry].behaviour,
                                   std::min(floor + order_.cost, best_fit_));
    const double score = fit - order_.cost;
    if (!(score > floor) && !(fit > best_fit_)) return;
    best_ = std::max(best_, score);
    best_fit_ = std::max(best_fit_, fit);
    leaders_.push(score);
    if (leaders_.size() > kept_) leaders_.pop();
    offer(table_.spell(found.way, found.children));
  }

  Goal goal_;
  SubtreeTable table_;
  CheapestFirst order_{table_, [](const auto& way) { return CheapestFirst::surprise(way); }};
  std::optional<Assembler> assembler_;
  std::size_t values_ = table_.behaviours.inputs / (table_.behaviours.has_bits(0) ? 64 : 1);
  double ceiling_;
  std::size_t kept_;
  std::priority_queue<double, std::vector<double>, std::greater<>> leaders_;
  double best_ = impossible;
  double best_fit_ = impossible;
  std::size_t next_assembly_ = 256;
};

}  // namespace mentalese::detail
