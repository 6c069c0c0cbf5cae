#pragma once

// The hypotheses that the search of a list starts from.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/inference/behaviour_table.hpp>
#include <mentalese/inference/concept_learner.hpp>

namespace mentalese {
namespace detail {

// Gives the inputs of each classifier in turn, each from a fresh word. It serves one thread.
class Concatenation {
 public:
  explicit Concatenation(std::span<const AnyClassifier> parts) : parts_(parts) {}

  void operator()(const Expression& expression, Bits& extension) const {
    if (parts_.size() == 1) return parts_[0](expression, extension);
    words_.clear();
    for (const AnyClassifier& part : parts_) {
      part(expression, one_);
      std::copy_n(one_.words().begin(), (one_.size() + 63) / 64, std::back_inserter(words_));
    }
    extension.resize(64 * words_.size());
    std::ranges::copy(words_, extension.words().begin());
  }

 private:
  std::span<const AnyClassifier> parts_;
  mutable Bits one_;
  mutable std::vector<std::uint64_t> words_;
};

struct Founders {
  std::vector<Expression> expressions{};
  bool complete = false;  // whether the grammar can label the probes' inputs in no other way
};

inline Founders likeliest_concepts(const RuleTable& table, std::span<const AnyClassifier> probes,
                                   TableOptions limits) {
  const auto is_stock = [&](const AnyClassifier& probe) {
    return ClassifierAccess::behaviours(probe, table) != nullptr;
  };
  const AnyClassifier all = Concatenation(probes);
  const auto truth =
      truth_tables(table, all, inputs_of(table, all), std::ranges::all_of(probes, is_stock));
  limits.cheapest = Cheapest::likeliest;
  auto concepts = table_of(table, *truth, limits);
  Founders founders{.complete = concepts.complete};
  for (auto& row : concepts.rows) founders.expressions.push_back(std::move(row.expression));
  return founders;
}

}  // namespace detail

/// The likeliest expression under a grammar's PCFG for each way of behaving on the inputs of
/// `probes`, likeliest first and within the learner's size cap, if not 0. It reads no label. It
/// ends at about `count` of them, or sooner where most of what it tries is nothing new.
inline std::vector<Expression> simplest_concepts(const RuleTable& table,
                                                 std::span<const AnyClassifier> probes,
                                                 std::size_t count,
                                                 const ConceptLearner& learner = {.size_cap = 0}) {
  const std::size_t size_cap = learner.size_cap_or(max_size_cap);
  const Budget budget{.steps = 100 * std::min<std::size_t>(count, UINT32_MAX) + 100};
  return detail::likeliest_concepts(table, probes,
                                    {.rows = count, .budget = budget, .size_cap = size_cap})
      .expressions;
}

}  // namespace mentalese
