#pragma once

// Listing the expressions of a grammar, each once. A grammar with a `constant<>` is refused.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <utility>
#include <vector>

#include <mentalese/expression/generate.hpp>
#include <mentalese/inference/partial_expressions.hpp>

namespace mentalese {

/// A lazy input range of expressions, made by one of the `enumerate_by_` functions.
class Enumeration {
 public:
  /// The most partial expressions that `enumerate_by_prior` keeps, at about 40 bytes each.
  static constexpr std::size_t max_partial_expressions = 30'000'000;
  /// The most nodes, over all its expressions, that `to_vector` keeps, at 16 bytes each.
  static constexpr std::size_t max_stored_nodes = 50'000'000;

  /// Advancing it finds the next expression.
  class Iterator {
   public:
    /// For the iterator concepts.
    using difference_type = std::ptrdiff_t;
    /// What it gives.
    using value_type = Expression;
    /// The range can be passed over only once.
    using iterator_category = std::input_iterator_tag;

    /// The end of any enumeration.
    Iterator() = default;
    /// The place that an enumeration has reached.
    explicit Iterator(Enumeration& source) : source_(&source) {}

    /// The current expression.
    const Expression& operator*() const { return source_->current_; }
    /// Finds the next one.
    Iterator& operator++() {
      source_->advance();
      return *this;
    }
    /// Finds the next one.
    void operator++(int) { source_->advance(); }

    friend bool operator==(Iterator a, Iterator b) { return a.at_end() == b.at_end(); }

   private:
    [[nodiscard]] bool at_end() const {
      return source_ == nullptr || source_->current_.size() == 0;
    }

    Enumeration* source_ = nullptr;
  };

  /// The range begins at the expression that it has reached.
  Iterator begin() { return Iterator(*this); }
  /// The end.
  static Iterator end() { return {}; }

  /// All the expressions that are left. Throws if they are over `max_stored_nodes`.
  std::vector<Expression> to_vector() {
    std::vector<Expression> result;
    std::size_t nodes = 0;
    for (const Expression& expression : *this) {
      if ((nodes += expression.size()) > max_stored_nodes) {
        throw Error("these expressions have over ", max_stored_nodes,
                    " nodes in all: ask for fewer, or loop over them without keeping them");
      }
      result.push_back(expression);
    }
    return result;
  }

 private:
  friend Enumeration enumerate_by_size(const RuleTable& table, std::size_t max_size);
  friend Enumeration enumerate_by_depth(const RuleTable& table, std::size_t max_depth);
  friend Enumeration enumerate_by_prior(Pcfg pcfg, std::size_t count);

  Enumeration(Pcfg pcfg, detail::Measure measure, std::size_t limit)
      : partials_(std::move(pcfg), measure),
        by_prior_(measure == detail::Measure::surprise),
        limit_(limit),
        open_{detail::PartialExpressions::root} {
    advance();
  }

  void advance() { current_ = by_prior_ ? best_first() : level_by_level(); }

  // A depth-first pass for each size or depth, so memory stays small.
  Expression level_by_level() {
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

  bool start_next_level() {
    if (next_level_ == none || next_level_ > limit_) return false;
    level_ = std::exchange(next_level_, none);
    open_.push_back(detail::PartialExpressions::root);
    return true;
  }

  // A*. Of equals the newest goes first, which finishes one expression before starting another.
  Expression best_first() {
    const auto later = [&](std::uint32_t a, std::uint32_t b) {
      return std::pair(partials_.bound(a), b) > std::pair(partials_.bound(b), a);
    };
    while (!open_.empty() && limit_ > 0) {
      std::pop_heap(open_.begin(), open_.end(), later);
      const std::uint32_t id = open_.back();
      open_.pop_back();
      if (partials_.complete(id)) {
        --limit_;
        return partials_.build(id);
      }
      if (partials_.size() > max_partial_expressions) {
        throw Error("enumerating by prior needs over ", max_partial_expressions,
                    " partial expressions here: ask for fewer, or enumerate by size");
      }
      partials_.extend(id, [&](std::uint32_t longer) {
        open_.push_back(longer);
        std::push_heap(open_.begin(), open_.end(), later);
      });
    }
    return {};
  }

  static constexpr std::size_t none = std::numeric_limits<std::size_t>::max();

  detail::PartialExpressions partials_;
  bool by_prior_;
  std::size_t limit_;  // the last level, or by prior the number still to give
  std::size_t level_ = 0;
  std::size_t next_level_ = none;
  std::vector<std::uint32_t> open_;
  Expression current_;
};

/// Every expression of at most `max_size` nodes, smallest first.
inline Enumeration enumerate_by_size(const RuleTable& table, std::size_t max_size) {
  return {table, detail::Measure::size, max_size};
}

/// Every expression of depth at most `max_depth`, shallowest first. A leaf has depth 0.
inline Enumeration enumerate_by_depth(const RuleTable& table, std::size_t max_depth) {
  return {table, detail::Measure::depth, max_depth};
}

/// The `count` most probable expressions, or all if there are fewer, most probable first.
inline Enumeration enumerate_by_prior(Pcfg pcfg, std::size_t count) {
  return {std::move(pcfg), detail::Measure::surprise, count};
}

}  // namespace mentalese
