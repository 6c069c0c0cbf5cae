#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include <mentalese/inference/enumerate.hpp>
#include <mentalese/inference/impl/partial_expressions.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {
namespace detail {

// A depth-first pass for each size or depth, so memory stays small.
class LevelByLevel {
 public:
  LevelByLevel(const RuleTable& table, Measure measure, std::size_t last_level)
      : partials_(table, measure), last_level_(last_level) {}

  Expression operator()() {
    while (!open_.empty() || start_next_level()) {
      const std::uint32_t id = open_.back();
      open_.pop_back();
      partials_.forget_after(id);
      const auto bound = static_cast<std::size_t>(partials_.bound(id));
      if (bound > level_) {
        next_level_ = std::min(next_level_, bound);
      } else if (!partials_.complete(id)) {
        partials_.extend(id, [&](std::uint32_t longer) { open_.push_back(longer); });
      } else if (bound == level_) {
        return partials_.build(id);
      }
    }
    return {};
  }

 private:
  static constexpr std::size_t none = std::numeric_limits<std::size_t>::max();

  bool start_next_level() {
    if (next_level_ == none || next_level_ > last_level_) return false;
    level_ = std::exchange(next_level_, none);
    open_.push_back(PartialExpressions::root);
    return true;
  }

  PartialExpressions partials_;
  std::size_t last_level_;
  std::size_t level_ = 0;
  std::size_t next_level_ = none;
  std::vector<std::uint32_t> open_{PartialExpressions::root};
};

// A*. Of equals the newest goes first, which finishes one expression before starting another.
class BestFirst {
 public:
  BestFirst(Pcfg pcfg, std::size_t count)
      : partials_(std::move(pcfg), Measure::surprise), left_(count) {}

  Expression operator()() {
    const auto later = [&](std::uint32_t a, std::uint32_t b) {
      return std::pair(partials_.bound(a), b) > std::pair(partials_.bound(b), a);
    };
    while (!open_.empty() && left_ > 0) {
      std::pop_heap(open_.begin(), open_.end(), later);
      const std::uint32_t id = open_.back();
      open_.pop_back();
      if (partials_.complete(id)) {
        --left_;
        return partials_.build(id);
      }
      if (partials_.size() > Enumeration::max_partial_expressions) {
        throw Error("enumerating by prior needs over ", Enumeration::max_partial_expressions,
                    " partial expressions here: ask for fewer, or enumerate by size");
      }
      partials_.extend(id, [&](std::uint32_t longer) {
        open_.push_back(longer);
        std::push_heap(open_.begin(), open_.end(), later);
      });
    }
    return {};
  }

 private:
  PartialExpressions partials_;
  std::size_t left_;
  std::vector<std::uint32_t> open_{PartialExpressions::root};
};

}  // namespace detail

MENTALESE_INLINE Enumeration enumerate_by_size(const RuleTable& table, std::size_t max_size) {
  return Enumeration(detail::LevelByLevel(table, detail::Measure::size, max_size));
}

MENTALESE_INLINE Enumeration enumerate_by_depth(const RuleTable& table, std::size_t max_depth) {
  return Enumeration(detail::LevelByLevel(table, detail::Measure::depth, max_depth));
}

MENTALESE_INLINE Enumeration enumerate_by_prior(Pcfg pcfg, std::size_t count) {
  return Enumeration(detail::BestFirst(std::move(pcfg), count));
}

}  // namespace mentalese
