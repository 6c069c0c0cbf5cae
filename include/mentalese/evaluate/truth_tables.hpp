#pragma once

// The behaviours of a grammar's Boolean subtrees, given nothing but its classifier.
//
// On each input, a rule's value depends only on its children's there. So once the classifier has
// shown a rule at work on each case, the rule takes a few instructions for 64 inputs.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include <mentalese/evaluate/behaviours.hpp>
#include <mentalese/evaluate/classifier.hpp>

namespace mentalese::detail {

class TruthTables final : public Behaviours {
 public:
  // Unless the classifier `takes_parts`, which are subtrees of any Boolean nonterminal, only whole
  // expressions are compared.
  TruthTables(const RuleTable& table, AnyClassifier classifier, std::size_t input_count,
              bool takes_parts = true)
      : Behaviours(input_count, 1),
        table_(table),
        classifier_(std::move(classifier)),
        takes_parts_(takes_parts) {
    for (std::size_t i = 0; i < inputs; ++i) valid_[i / 64] |= std::uint64_t{1} << (i % 64);
  }

  [[nodiscard]] bool compares(NonterminalId symbol) const override { return has_bits(symbol); }

  [[nodiscard]] bool has_bits(NonterminalId symbol) const override {
    return table_.nonterminals[symbol].is_boolean && (takes_parts_ || symbol == 0);
  }

  BehaviourId of(const Recipe& recipe, Spelling spell) override {
    const std::size_t next = numbers_[0].next();
    if (words_.size() < (next + 1) * width_) words_.resize((next + next / 4 + 1) * width_);
    stored_bytes_ = 8 * (words_.capacity() + case_words_);
    std::uint64_t* const out = &words_[next * width_];
    if (recipe.compared == 0 && !witnesses) {
      classify(spell(), out);
    } else if (Cases& own = cases_of(recipe); !recall(own, recipe, out)) {
      learn(own, recipe, spell(), out);
    }
    return numbers_[0].settle(
        [&] { return hash_bytes(out, 8 * width_); },
        [&](BehaviourId id) {
          return *out == words_[id * width_] &&
                 (width_ == 1 || std::equal(out, out + width_, &words_[id * width_]));
        });
  }

  std::span<const Case> cases(const Recipe& recipe) override { return cases_of(recipe).all; }

  void extension(BehaviourId id, Bits& bits) const override {
    if (bits.size() != inputs) bits = Bits(inputs);
    std::copy_n(&words_[id * width_], (inputs + 63) / 64, bits.words().begin());
  }

  // If set, it gets each subtree that showed a new case. By induction on size, all the subtrees
  // that have been numbered treat two inputs alike if those do.
  std::optional<std::vector<Expression>> witnesses;

 private:
  struct Cases {
    std::vector<std::size_t> children{};  // the positions of the Boolean ones
    std::vector<Case> all{};              // by word, and then by pattern
  };

  Cases& cases_of(const Recipe& recipe) {
    if (recipe.way < by_way_.size() && by_way_[recipe.way] != nullptr) return *by_way_[recipe.way];
    std::array<std::uint32_t, max_arity> others{};
    std::vector<std::size_t> children;
    const std::size_t arity = table_.rules[recipe.node.rule].arity;
    for (std::size_t i = 0; i < arity; ++i)
      (recipe.compared >> i & 1U) != 0 ? children.push_back(i)
                                       : void(others[i] = recipe.children[i]);
    Cases& cases = cases_[{recipe.way, others}];
    if (cases.all.empty()) {
      cases = {children, std::vector<Case>(width_ << children.size())};
      case_words_ += 2 * cases.all.size() + 24;
    }
    by_way_.resize(std::max<std::size_t>(by_way_.size(), recipe.way + 1));
    if (children.size() == arity) by_way_[recipe.way] = &cases;
    return cases;
  }

  // Calls `visit(word, case, inputs)` for each case, with the inputs on which the children give it.
  template <class Visit>
  void for_each_case(Cases& cases, const Recipe& recipe, const Visit& visit) const {
    const auto with = [&](auto count) {
      for (std::size_t word = 0; word < width_; ++word) {
        std::array<std::uint64_t, max_arity> given;
        for (std::size_t i = 0; i < count; ++i)
          given[i] = words_[recipe.children[cases.children[i]] * width_ + word];
        for (std::size_t pattern = 0; pattern >> count == 0; ++pattern) {
          std::uint64_t where = valid_[word];
          for (std::size_t i = 0; i < count; ++i) where &= given[i] ^ ((pattern >> i & 1U) - 1);
          visit(word, cases.all[(word << count) + pattern], where);
        }
      }
    };
    // Nearly all the work is on pairs, for which the loops then unroll.
    cases.children.size() == 2 ? with(std::integral_constant<std::size_t, 2>{})
                               : with(cases.children.size());
  }

  bool recall(Cases& cases, const Recipe& recipe, std::uint64_t* __restrict out) const {
    std::uint64_t unknown = 0;
    std::uint64_t sum = 0;
    std::size_t last = 0;
    for_each_case(cases, recipe, [&](std::size_t word, Case one, std::uint64_t where) {
      out[word] = sum = (std::exchange(last, word) == word ? sum : 0) | (where & one.value);
      unknown |= where & ~one.known;
    });
    return unknown == 0;
  }

  void learn(Cases& cases, const Recipe& recipe, const Expression& subtree, std::uint64_t* out) {
    classify(subtree, out);
    for_each_case(cases, recipe, [&](std::size_t word, Case& one, std::uint64_t where) {
      one = {one.known | where, one.value | (where & out[word])};
    });
    if (witnesses) witnesses->push_back(subtree);
  }

  void classify(const Expression& subtree, std::uint64_t* out) {
    classifier_(subtree, bits_);
    std::copy_n(bits_.words().begin(), (inputs + 63) / 64, out);
  }

  const RuleTable& table_;
  AnyClassifier classifier_;
  bool takes_parts_;
  std::size_t width_ = std::max<std::size_t>(1, (inputs + 63) / 64);
  std::vector<std::uint64_t> valid_ = std::vector<std::uint64_t>(width_);
  std::vector<std::uint64_t> words_;  // by behaviour
  // By way, and by the children that are not Boolean.
  std::map<std::pair<std::uint32_t, std::array<std::uint32_t, max_arity>>, Cases> cases_;
  std::vector<Cases*> by_way_;  // where all are
  std::size_t case_words_ = 0;
  Bits bits_;
};

#if MENTALESE_DEFINES(evaluate)
MENTALESE_INLINE std::unique_ptr<Behaviours> truth_tables(const RuleTable& table,
                                                          AnyClassifier classifier,
                                                          std::size_t inputs, bool takes_parts) {
  return std::make_unique<TruthTables>(table, std::move(classifier), inputs, takes_parts);
}
#endif

}  // namespace mentalese::detail
