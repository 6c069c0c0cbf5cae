#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <mentalese/evaluate/behaviours.hpp>
#include <mentalese/expression/expression.hpp>
#include <mentalese/support/bits.hpp>
#include <mentalese/support/prebuilt.hpp>

// What an expression makes of each of its Boolean parts, so that an edit is evaluated by itself.

namespace mentalese {
namespace detail {

// One bit for each input of a block. Every 64-bit processor has registers this wide.
using Mask [[gnu::vector_size(16)]] = std::uint64_t;
inline constexpr std::size_t block_size = 128;

// A part is a subtree with nothing but connectives above it. When one is replaced, the whole flips
// on just those inputs where the part flips and matters.
struct Part {
  Mask value;
  Mask matters;
  std::uint16_t parent;
};

struct SubtreeCache {
  bool is_current = false;
  std::vector<Part> parts;             // by block, then position
  std::vector<std::uint16_t> holders;  // by position: the smallest part that holds the node
  std::vector<Node> edited_part;

  // Makes room for any chain with the default size cap, so that its steps allocate nothing.
  void prepare(std::size_t nodes, std::size_t blocks) {
    nodes = std::max<std::size_t>(nodes, 64);
    if (holders.size() < nodes) holders.resize(nodes);
    if (parts.size() < nodes * blocks) parts.resize(nodes * blocks);
  }

  // The part that holds an edit, as it would be after it.
  const Node* splice(const Expression& expression, const Edit& edit) {
    const std::size_t holder = holders[edit.position];
    if (holder == edit.position) return edit.nodes.data();
    const Subtree part = expression.subtree(holder);
    const std::size_t room = std::max<std::size_t>(part.size() + edit.nodes.size(), 128);
    if (edited_part.size() < room) edited_part.resize(room);
    copy_edited(part, {edit.position - holder, edit.nodes}, edited_part.data());
    return edited_part.data();
  }
};

// Reaches the private members of the stock classifiers. `edited` writes the extension of an edited
// expression and returns true, or declines. It fills the cache unless that is current.
struct ClassifierAccess {
  template <class C>
  static constexpr bool accepts = requires(const C& classifier, const Expression& expression,
                                           const Edit& edit, SubtreeCache& cache, Bits& extension) {
    classifier.edited(expression, edit, cache, extension);
  };

  template <class C>
  static bool edited(const C& classifier, const Expression& expression, const Edit& edit,
                     SubtreeCache& cache, Bits& extension) {
    return classifier.edited(expression, edit, cache, extension);
  }

  // Null for a user's own classifier, which may take nothing but whole expressions.
  template <class C>
  static std::unique_ptr<Behaviours> behaviours(const C& classifier, const RuleTable& table) {
    if constexpr (requires { classifier.behaviours(table); }) return classifier.behaviours(table);
    return nullptr;
  }
};

// `score` takes an extension.
template <class C, class Score>
Goal goal_of(const C& classifier, const RuleTable& table, Score score) {
  Goal goal{ClassifierAccess::behaviours(classifier, table)};
  goal.score = [score, all = goal.behaviours.get(), bits = Bits()](BehaviourId id,
                                                                   double /*cutoff*/) mutable {
    all->extension(id, bits);
    return score(bits);
  };
  return goal;
}

}  // namespace detail

/// Writes into a `Bits` what an expression says of each input of a fixed list.
template <class C>
concept Classifier =
    std::copy_constructible<C> && std::invocable<const C&, const Expression&, Bits&>;

/// Any classifier, for code that chooses a grammar at run time. It costs one indirect call a list.
/// Copies share the classifier.
class AnyClassifier {
 public:
  /// Holds none, and throws if it is called.
  AnyClassifier() = default;

  /// Holds `classifier`.
  template <class C>
  requires(!std::same_as<C, AnyClassifier> && Classifier<C>) AnyClassifier(C classifier)
      : held_(std::make_shared<const C>(std::move(classifier))),
        call_([](const void* held, const Expression& expression, Bits& extension) {
          (*static_cast<const C*>(held))(expression, extension);
        }),
        behaviours_([](const void* held, const RuleTable& table) {
          return detail::ClassifierAccess::behaviours(*static_cast<const C*>(held), table);
        }) {
    if constexpr (detail::ClassifierAccess::accepts<C>) {
      edited_ = [](const void* held, const Expression& expression, const Edit& edit,
                   detail::SubtreeCache& cache, Bits& extension) {
        return detail::ClassifierAccess::edited(*static_cast<const C*>(held), expression, edit,
                                                cache, extension);
      };
    }
  }

  /// Writes what `expression` says of each input into `extension`, and throws what the held
  /// classifier throws.
  void operator()(const Expression& expression, Bits& extension) const {
    call_(held_.get(), expression, extension);
  }

 private:
  friend detail::ClassifierAccess;

  bool edited(const Expression& expression, const Edit& edit, detail::SubtreeCache& cache,
              Bits& extension) const {
    return edited_ != nullptr && edited_(held_.get(), expression, edit, cache, extension);
  }

  [[nodiscard]] std::unique_ptr<detail::Behaviours> behaviours(const RuleTable& table) const {
    return behaviours_ == nullptr ? nullptr : behaviours_(held_.get(), table);
  }

  [[noreturn]] static void refuse(const void* /*held*/, const Expression& /*expression*/,
                                  Bits& /*extension*/) {
    throw Error("the classifier is empty");
  }

  std::shared_ptr<const void> held_;
  void (*call_)(const void*, const Expression&, Bits&) = refuse;
  std::unique_ptr<detail::Behaviours> (*behaviours_)(const void*, const RuleTable&) = nullptr;
  bool (*edited_)(const void*, const Expression&, const Edit&, detail::SubtreeCache&,
                  Bits&) = nullptr;
};

namespace detail {

// Makes a `TruthTables`, which a user's file then need not compile.
std::unique_ptr<Behaviours> truth_tables(const RuleTable& table, AnyClassifier classifier,
                                         std::size_t inputs, bool takes_parts = true);

}  // namespace detail
}  // namespace mentalese

#if MENTALESE_DEFINES(evaluate)
#include <mentalese/evaluate/truth_tables.hpp>
#endif
