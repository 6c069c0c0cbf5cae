#pragma once

// Listing the expressions of a grammar, each once. Each function takes a rule table, which must
// outlive the range, or a `Pcfg`, and leaves out the rules of weight 0. It throws if the start
// symbol has no expression, or if a `constant<>` cannot list its values or has over 10,000.

#include <cstddef>
#include <functional>
#include <iterator>
#include <utility>
#include <vector>

#include <mentalese/expression/expression.hpp>
#include <mentalese/grammar/pcfg.hpp>
#include <mentalese/support/function_ref.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

/// A lazy input range of expressions, made by one of the `enumerate_by_` functions.
class Enumeration {
 public:
  /// The most partial expressions that `enumerate_by_prior` keeps, at about 50 bytes each.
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

/// The most expressions that `for_each_expression` lists, or that a model is summed over.
inline constexpr std::size_t max_listed_expressions = 2'000'000;

/// Calls `visit` with each expression of a finite grammar, such as one whose recursions have caps,
/// until it returns false. Throws at once if they are over `max_listed_expressions`.
void for_each_expression(const Pcfg& pcfg, FunctionRef<bool(const Expression&)> visit);

}  // namespace mentalese

#if MENTALESE_DEFINES(inference)

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include <mentalese/expression/partial_derivations.hpp>

namespace mentalese {
namespace detail {

inline void check_listable(const Pcfg& pcfg) {
  if (const auto rule = unlisted_constant(pcfg)) {
    throw Error("the values of '", describe(pcfg.table(), *rule), "' cannot be enumerated: its ",
                "distribution must list them, and have at most ", max_listed_values);
  }
}

// What an enumeration orders by. Surprise is minus the log prior.
enum class Measure { nothing, size, depth, surprise };

// Partial derivations, each with the least measure that any completion of it can have.
class MeasuredDerivations {
 public:
  MeasuredDerivations(Pcfg pcfg, Measure measure) : tree_(std::move(pcfg)), measure_(measure) {
    check_listable(tree_.pcfg());
    find_least();
    bounds_.push_back(least_[0]);
  }

  [[nodiscard]] std::size_t size() const { return tree_.size(); }
  [[nodiscard]] double bound(std::uint32_t id) const { return bounds_[id]; }
  [[nodiscard]] bool complete(std::uint32_t id) const { return tree_.complete(id); }
  [[nodiscard]] Expression build(std::uint32_t id) const { return {table(), tree_.nodes(id)}; }

  void forget_after(std::uint32_t id) {
    tree_.forget_after(id);
    bounds_.resize(tree_.size());
  }

  // Calls `visit` with each way to fill the next hole, last rule first.
  template <class Visit>
  void extend(std::uint32_t id, const Visit& visit) {
    choices_.clear();
    tree_.for_each_choice(id, [&](const Choice& choice) { choices_.push_back(choice); });
    for (; !choices_.empty(); choices_.pop_back()) {
      const Choice& choice = choices_.back();
      const double cost = least_with(*choice.option, choice.probability);
      const double longer = measure_ == Measure::depth
                                ? std::max(bound(id), static_cast<double>(choice.depth) + cost)
                                : bound(id) + (cost - least_[tree_.next_context(id)]);
      for (std::size_t variable = choice.variables; variable-- > 0;) {
        bounds_.push_back(longer);
        visit(tree_.extend(id, choice, variable));
      }
    }
  }

 private:
  using Choice = PartialDerivations::Choice;

  [[nodiscard]] const RuleTable& table() const { return tree_.pcfg().table(); }

  // The least measure of a subtree that starts with a rule.
  [[nodiscard]] double least_with(const Pcfg::Option& option, double probability) const {
    double cost = measure_ == Measure::size ? 1 : 0;
    if (measure_ == Measure::surprise) cost = -std::log(probability);
    for (std::size_t i = 0; i < table().rules[option.rule].arity; ++i) {
      const double below = least_[option.children[i]];
      cost = measure_ == Measure::depth ? std::max(cost, below + 1) : cost + below;
    }
    return cost;
  }

  void find_least() {
    least_.assign(tree_.pcfg().contexts(), std::numeric_limits<double>::infinity());
    for (bool changed = true; std::exchange(changed, false);) {
      for (auto context = static_cast<Pcfg::Context>(least_.size()); context-- > 0;) {
        for (const Pcfg::Option& option : tree_.pcfg().options(context)) {
          const double cost = least_with(option, option.probability);
          changed = changed || cost < least_[context];
          least_[context] = std::min(least_[context], cost);
        }
      }
    }
  }

  PartialDerivations tree_;
  Measure measure_;
  std::vector<double> least_;   // by context
  std::vector<double> bounds_;  // by derivation
  std::vector<Choice> choices_;
};

// A depth-first pass for each size or depth, so memory stays small.
class LevelByLevel {
 public:
  LevelByLevel(Pcfg pcfg, Measure measure, std::size_t last_level)
      : partials_(std::move(pcfg), measure), last_level_(last_level) {}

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
    open_.push_back(PartialDerivations::empty);
    return true;
  }

  MeasuredDerivations partials_;
  std::size_t last_level_;
  std::size_t level_ = 0;
  std::size_t next_level_ = none;
  std::vector<std::uint32_t> open_{PartialDerivations::empty};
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
  MeasuredDerivations partials_;
  std::size_t left_;
  std::vector<std::uint32_t> open_{PartialDerivations::empty};
};

}  // namespace detail

MENTALESE_INLINE void for_each_expression(const Pcfg& pcfg,
                                          FunctionRef<bool(const Expression&)> visit) {
  if (const double total = pcfg.count(); total > max_listed_expressions) {
    throw Error("the grammar has too many expressions to list (", total, ", and the limit is ",
                max_listed_expressions, "): cap each recursion and constant, or lower the caps");
  }
  detail::LevelByLevel next(pcfg, detail::Measure::nothing, 0);
  for (Expression one = next(); one.size() > 0 && visit(one);) one = next();
}

MENTALESE_INLINE Enumeration enumerate_by_size(Pcfg pcfg, std::size_t max_size) {
  return Enumeration(detail::LevelByLevel(std::move(pcfg), detail::Measure::size, max_size));
}

MENTALESE_INLINE Enumeration enumerate_by_depth(Pcfg pcfg, std::size_t max_depth) {
  return Enumeration(detail::LevelByLevel(std::move(pcfg), detail::Measure::depth, max_depth));
}

MENTALESE_INLINE Enumeration enumerate_by_prior(Pcfg pcfg, std::size_t count) {
  return Enumeration(detail::BestFirst(std::move(pcfg), count));
}

}  // namespace mentalese

#endif
