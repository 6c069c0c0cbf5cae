#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <utility>

#include <mentalese/evaluate/behaviours.hpp>
#include <mentalese/expression/expression.hpp>
#include <mentalese/support/bits.hpp>
#include <mentalese/support/prebuilt.hpp>

// Whatever says yes or no to each input of a list, and a way to hold any such thing.

namespace mentalese {
namespace detail {

class SlicedList;

// Reaches the private members of the stock classifiers.
struct ClassifierAccess {
  // Null unless it is bit-sliced.
  template <class C>
  static const SlicedList* sliced(const C& classifier) {
    if constexpr (requires { classifier.sliced(); }) return classifier.sliced();
    return nullptr;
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
        }),
        sliced_(detail::ClassifierAccess::sliced(*static_cast<const C*>(held_.get()))) {}

  /// Writes what `expression` says of each input into `extension`, and throws what the held
  /// classifier throws.
  void operator()(const Expression& expression, Bits& extension) const {
    call_(held_.get(), expression, extension);
  }

 private:
  friend detail::ClassifierAccess;

  [[nodiscard]] const detail::SlicedList* sliced() const { return sliced_; }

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
  const detail::SlicedList* sliced_ = nullptr;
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
