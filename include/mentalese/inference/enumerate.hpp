#pragma once

// Listing the expressions of a grammar, each once. Each function takes a rule table, which must
// outlive the range, or a `Pcfg`, and leaves out the rules of weight 0. It throws if the start
// symbol has no expression, or if a `constant<>` cannot list its values or has over 10,000.

#include <cstddef>
#include <functional>
#include <iterator>
#include <utility>
#include <vector>

#include <mentalese/expression/builder.hpp>
#include <mentalese/expression/expression.hpp>
#include <mentalese/grammar/pcfg.hpp>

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
  friend Enumeration enumerate_by_size(Pcfg pcfg, std::size_t max_size);
  friend Enumeration enumerate_by_depth(Pcfg pcfg, std::size_t max_depth);
  friend Enumeration enumerate_by_prior(Pcfg pcfg, std::size_t count);

  explicit Enumeration(std::function<Expression()> next) : next_(std::move(next)) { advance(); }

  void advance() { current_ = next_(); }

  std::function<Expression()> next_;  // gives an empty expression at the end
  Expression current_;
};

/// Every expression of at most `max_size` nodes, smallest first.
Enumeration enumerate_by_size(Pcfg pcfg, std::size_t max_size);

/// Every expression of depth at most `max_depth`, shallowest first. A leaf has depth 0.
Enumeration enumerate_by_depth(Pcfg pcfg, std::size_t max_depth);

/// The `count` most probable expressions, or all if there are fewer, most probable first.
/// Advancing the range throws once it needs over `Enumeration::max_partial_expressions`.
Enumeration enumerate_by_prior(Pcfg pcfg, std::size_t count);

}  // namespace mentalese

#ifndef MENTALESE_PREBUILT
#include <mentalese/inference/impl/enumerate.hpp>
#endif
