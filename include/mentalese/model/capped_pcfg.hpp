#pragma once

// A grammar whose weights, caps and constants are chosen at run time.

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <mentalese/expression/expression.hpp>
#include <mentalese/expression/generate.hpp>
#include <mentalese/grammar/pcfg.hpp>
#include <mentalese/support/function_ref.hpp>
#include <mentalese/support/random.hpp>

namespace mentalese {

namespace detail {
class CappedContexts;
}  // namespace detail

/// A PCFG in which a rule may be nested only so often. A rule that is barred, by its cap or because
/// it cannot be completed, gives its probability to the other rules there: so the prior still sums
/// to one. It is a `Prior`, and with a cap on every recursion its expressions can be listed.
///
/// Rules are named as by `describe`. Each `with_` function throws for a name that is no rule's, if
/// it leaves no expression, or if it makes over `max_contexts`.
class CappedPcfg {
 public:
  /// All that decides which rules can be used at some place: the nonterminal, the types of variable
  /// in scope, and the capped rules above. The root's is 0.
  using Context = std::uint32_t;

  /// A rule that is not barred in some context.
  struct Option {
    RuleId rule = 0;
    double probability = 0;
    double log_probability = 0;
    /// The context of each child.
    std::array<Context, max_arity> children{};
  };

  /// The most contexts. Caps on rules that can hold each other multiply.
  static constexpr std::size_t max_contexts = 20'000;
  /// The most expressions that are listed.
  static constexpr std::size_t max_expressions = 2'000'000;

  /// Has the probabilities of `pcfg`. A rule that is switched off there is capped at 0.
  CappedPcfg(const Pcfg& pcfg);
  /// Has the weights that the rules were declared with. `table` must outlive this object.
  CappedPcfg(const RuleTable& table) : CappedPcfg(Pcfg(table)) {}

  /// A copy with new weights, which must be from 0 to 1e300. A rule of weight 0 is used only where
  /// all those of positive weight are barred; to remove a rule, cap it at 0.
  [[nodiscard]] CappedPcfg with_weights(const std::map<std::string, double>& named) const;
  /// A copy in which each rule named is used at most so often, up to 1,000, on any path from the
  /// root to a leaf.
  [[nodiscard]] CappedPcfg with_caps(const std::map<std::string, std::size_t>& named) const;
  /// A copy in which each rule named, which must be a `constant` of whole numbers, is uniform over
  /// so many values from 0 on, in place of its own distribution. There must be at least one.
  [[nodiscard]] CappedPcfg with_constants(const std::map<std::string, std::size_t>& named) const;

  /// The rules.
  [[nodiscard]] const RuleTable& table() const { return *table_; }
  /// The weights as given, one for each rule.
  [[nodiscard]] const std::vector<double>& weights() const { return weights_; }

  /// The log prior. Throws if the expression is of another grammar.
  double operator()(const Expression& expression) const;

  /// Draws an expression of at most `size_cap` nodes. Throws if many tries give none.
  Expression draw(Random& random, std::size_t size_cap = default_size_cap) const;

  /// The number of expressions whose rules have positive probability. It is infinite if a recursion
  /// has no cap, or the values of a constant cannot be listed.
  [[nodiscard]] double count() const;
  /// Calls `visit` with each of them until it returns false. Throws at once if they are over
  /// `max_expressions`.
  void for_each(FunctionRef<bool(const Expression&)> visit) const;

  // The rest is for proposals and learners. Contexts, subtrees and positions are not checked.

  /// The number of contexts.
  [[nodiscard]] std::size_t contexts() const { return options_.size(); }
  /// The rules that are not barred in a context, in order.
  [[nodiscard]] std::span<const Option> options(Context context) const { return options_[context]; }
  /// One of them, or null if that rule is barred.
  [[nodiscard]] const Option* option(Context context, RuleId rule) const {
    for (const Option& one : options_[context]) {
      if (one.rule == rule) return &one;
    }
    return nullptr;
  }
  /// Makes `result` the context of each node. It is false if some node is barred.
  bool find_contexts(const Expression& expression, std::vector<Context>& result) const;
  /// The log probability of a subtree in a context.
  [[nodiscard]] double log_probability(Subtree nodes, Context context) const;
  /// The log probability of which variable a node is, or of its constant's value.
  [[nodiscard]] double log_payload_probability(const Node& node) const;
  /// Draws a subtree onto the end of `nodes`. It is false if they came to be over `room`.
  bool grow(Context context, Scope scope, std::vector<Node>& nodes, std::size_t room,
            Random& random) const;

 private:
  friend detail::CappedContexts;

  struct Hole {
    Context context;
    Scope scope;
  };

  [[nodiscard]] CappedPcfg rebuilt() &&;
  [[nodiscard]] std::size_t payloads(RuleId rule, Scope scope) const;
  [[nodiscard]] Node make_node(RuleId rule, Scope scope, std::size_t payload) const;
  double count_from(Hole hole, std::vector<bool>& open,
                    std::map<std::array<std::size_t, 1 + Scope::max_types>, double>& known) const;
  bool list_from(std::vector<Hole>& holes, std::vector<Node>& nodes,
                 FunctionRef<bool(const Expression&)> visit) const;

  const RuleTable* table_;
  std::vector<double> weights_;
  std::map<RuleId, std::size_t> caps_;
  std::vector<std::size_t> values_;           // of each constant; 0 for its own distribution
  std::vector<std::vector<Option>> options_;  // by context
};

}  // namespace mentalese

#ifndef MENTALESE_PREBUILT
#include <mentalese/model/impl/capped_pcfg.hpp>
#endif
