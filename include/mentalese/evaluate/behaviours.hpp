#pragma once

// A behaviour is what a subtree gives on each of some fixed inputs. Here the distinct ones are
// numbered, so that whatever works on them is compiled once for all grammars.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <mentalese/expression/expression.hpp>
#include <mentalese/support/bits.hpp>
#include <mentalese/support/function_ref.hpp>
#include <mentalese/support/random.hpp>

namespace mentalese::detail {

using BehaviourId = std::uint32_t;
inline constexpr BehaviourId no_behaviour = std::numeric_limits<BehaviourId>::max();

// Numbers distinct things, which its user stores. A candidate is written at `next()`.
class Numbering {
 public:
  [[nodiscard]] BehaviourId next() const { return count_; }
  [[nodiscard]] std::size_t bytes() const { return slots_.size() * sizeof(Slot); }

  // The candidate's number: that of the earlier thing which is the `same`, or else `next()`.
  template <class Hash, class Same>
  BehaviourId settle(const Hash& hash, const Same& same) {
    if (kept_) return count_++;
    if (std::size_t{2} * count_ >= slots_.size()) grow();
    const auto tag = static_cast<std::uint32_t>(hash() >> 32U);
    for (std::size_t i = tag;; ++i) {
      Slot& slot = slots_[i & (slots_.size() - 1)];
      if (slot.id == no_behaviour) return (slot = {tag, count_++}).id;
      if (slot.tag == tag && same(slot.id)) return slot.id;
    }
  }

  // The first call ends the comparing. Each later one drops what has been numbered since.
  void forget() { kept_ = count_ = kept_.value_or(count_); }

 private:
  struct Slot {
    std::uint32_t tag = 0;
    BehaviourId id = no_behaviour;
  };

  [[gnu::noinline]] void grow() {
    for (const Slot& old : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (old.id == no_behaviour) continue;
      std::size_t i = old.tag;
      while (slots_[i & (slots_.size() - 1)].id != no_behaviour) ++i;
      slots_[i & (slots_.size() - 1)] = old;
    }
  }

  std::vector<Slot> slots_{64};
  BehaviourId count_ = 0;
  std::optional<BehaviourId> kept_;
};

// A rule over some children.
struct Recipe {
  Node node;
  std::uint32_t way;       // the same for recipes that differ only in their children
  std::uint32_t compared;  // a bit for each child that is given by its behaviour
  // Their behaviours, or for the others, any numbers that tell their subtrees apart.
  std::array<std::uint32_t, max_arity> children{};
};

// What a rule gives for one pattern of its Boolean children's values, on 64 inputs.
struct Case {
  std::uint64_t known = 0;
  std::uint64_t value = 0;
};

class Behaviours {
 public:
  using Spelling = FunctionRef<Expression()>;

  Behaviours(std::size_t input_count, std::size_t types) : inputs(input_count), numbers_(types) {}
  Behaviours(const Behaviours&) = delete;
  Behaviours& operator=(const Behaviours&) = delete;
  virtual ~Behaviours() = default;

  // Whether a nonterminal's subtrees have behaviours, outside any binder. Functions have none.
  [[nodiscard]] virtual bool compares(NonterminalId symbol) const = 0;
  // Whether each of those is one bit for each input.
  [[nodiscard]] virtual bool has_bits(NonterminalId symbol) const = 0;
  // Nonterminals of one value type share their numbers. `spell` is called only if need be.
  virtual BehaviourId of(const Recipe& recipe, Spelling spell) = 0;
  // For a way of two Boolean children on at most 64 inputs, its cases so far, with the first
  // child's value as the low bit; or none if they are not kept.
  virtual std::span<const Case> cases(const Recipe& /*recipe*/) { return {}; }
  // Where a Boolean behaviour is true.
  virtual void extension(BehaviourId id, Bits& bits) const = 0;
  // Whether a nonterminal's values have the start symbol's type, and whether a behaviour ever
  // fails.
  [[nodiscard]] virtual bool has_outputs(NonterminalId symbol) const { return has_bits(symbol); }
  [[nodiscard]] virtual bool fails(NonterminalId /*symbol*/, BehaviourId /*id*/) const {
    return false;
  }
  // For a behaviour of the start symbol's type, if that is a number or a sequence of them: the
  // bytes of each value, or a null view where the run failed.
  virtual void show(BehaviourId /*id*/, std::vector<std::string_view>& /*values*/) const {}

  [[nodiscard]] std::size_t bytes() const {
    std::size_t sum = stored_bytes_;
    for (const Numbering& numbers : numbers_) sum += numbers.bytes();
    return sum;
  }

  // As `Numbering::forget`.
  void forget() { std::ranges::for_each(numbers_, &Numbering::forget); }

  const std::size_t inputs;

 protected:
  std::vector<Numbering> numbers_;  // by value type
  std::size_t stored_bytes_ = 0;
};

// What a likelihood shows a search of itself. It must not outlive that likelihood.
struct Goal {
  std::unique_ptr<Behaviours> behaviours{};  // null if it shows nothing
  // The log-likelihood of a behaviour of the start symbol, or any number below a cutoff that it is.
  std::function<double(BehaviourId, double)> score{};
  // The observed outputs, if `Behaviours::show` serves them.
  BehaviourId observed = no_behaviour;
};

}  // namespace mentalese::detail
