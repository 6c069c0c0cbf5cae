#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

#include <mentalese/evaluate/execution.hpp>
#include <mentalese/evaluate/trails.hpp>
#include <mentalese/support/random.hpp>

namespace mentalese {

/// Where a random primitive gets its choices, as `service<Chance>`:
///
///     rule<"flip", Bool(service<Chance>)>([](Chance& chance) { return chance.flip(); })
///
/// The primitive cannot tell whether it is being sampled or summed over. A choice that cannot be
/// made, such as one among no options, fails the run.
class Chance {
 public:
  /// Makes the choices of one run at random.
  Chance(Execution& execution, Random& random) : execution_(&execution), random_(&random) {}
  /// Follows a trail of choices. `output_distribution` and `output_probability` make these.
  Chance(Execution& execution, detail::Trails& trails) : execution_(&execution), trails_(&trails) {}

  /// True with the given probability, which must be from 0 to 1.
  bool flip(double probability = 0.5) {
    return choose(std::array{probability, 1 - probability}) == std::size_t{0};
  }

  /// A whole number from 0 to `count - 1`, each equally likely.
  std::optional<std::size_t> below(std::size_t count) {
    return pick(count, {}, static_cast<double>(count));
  }

  /// An index, with probability in proportion to its weight. None may be negative or infinite.
  std::optional<std::size_t> choose(std::span<const double> weights) {
    double total = 0;
    for (const double weight : weights) total += weight >= 0 ? weight : NAN;
    return pick(weights.size(), weights, total);
  }

  /// A member of a container, each equally likely.
  template <class Container>
  auto sample(const Container& members) {
    using Member = std::iter_value_t<decltype(std::begin(members))>;
    const auto index = below(std::size(members));
    if (!index) return std::optional<Member>();
    return std::optional<Member>(
        *std::next(std::begin(members), static_cast<std::ptrdiff_t>(*index)));
  }

  /// Promises that `symbol` is the next element of the program's output. It is optional, and lets
  /// `output_probability` drop a run as soon as it departs from the observation.
  template <std::integral Symbol>
  void emit(Symbol symbol) {
    if (trails_ == nullptr || execution_->stopped()) return;
    if (!trails_->emit(static_cast<std::int64_t>(symbol))) execution_->stop();
  }

  /// Emits each character.
  void emit(std::string_view text) {
    for (const char letter : text) emit(letter);
  }

 private:
  std::optional<std::size_t> pick(std::size_t count, std::span<const double> weights,
                                  double total) {
    const bool running = execution_->step();
    if (!(total > 0) || std::isinf(total)) {
      execution_->stop();
      return std::nullopt;
    }
    if (running && random_ != nullptr) return draw(count, weights, total);
    if (running) {
      if (const auto option = trails_->choose(count, weights, total)) return option;
      execution_->stop();
    }
    // The result will be discarded. It varies, so that a primitive that loops on it ends.
    return idle_choices_++ % count;
  }

  std::size_t draw(std::size_t count, std::span<const double> weights, double total) {
    if (weights.empty()) return random_->below(count);
    double left = random_->uniform() * total;
    std::size_t chosen = 0;
    for (std::size_t option = 0; option < count && left >= 0; ++option) {
      if (weights[option] > 0) chosen = option;
      left -= weights[option];
    }
    return chosen;
  }

  Execution* execution_;
  Random* random_ = nullptr;
  detail::Trails* trails_ = nullptr;
  std::size_t idle_choices_ = 0;
};

}  // namespace mentalese
