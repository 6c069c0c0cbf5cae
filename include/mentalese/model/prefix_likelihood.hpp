#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <map>
#include <type_traits>
#include <utility>
#include <vector>

#include <mentalese/evaluate/stochastic.hpp>
#include <mentalese/model/prefix_noise.hpp>
#include <mentalese/support/scratch.hpp>

namespace mentalese {

/// The likelihood of sequences that are each, independently, an output of a stochastic program with
/// `PrefixNoise`. `program(hypothesis)` gives the `StochasticProgram`.
///
/// The sequences are kept as a tree of prefixes, so the time goes with their total length plus that
/// of the outputs, and not with the product. Runs that fail or are cut off explain nothing, nor
/// does an output that needs so many deletions that its probability is below about 1e-300.
template <class Program, SymbolSequence Sequence>
class PrefixLikelihood {
 public:
  /// `counts` says how often each sequence was seen. `limits` are as `for_each_run` takes them.
  /// Throws as `RunLimits::check` does.
  PrefixLikelihood(Program program, const std::map<Sequence, std::size_t>& counts,
                   const PrefixNoise& noise, const RunLimits& limits)
      : program_(std::move(program)), noise_(noise), limits_(limits) {
    limits.check();
    for (const auto& [sequence, count] : counts) {
      if (count > 0) seen_.push_back({add(sequence), static_cast<double>(count)});
    }
    for (std::size_t count = 0; count < deleting_.size(); ++count) {
      deleting_[count] = std::pow(noise.rates().deletion, static_cast<double>(count));
    }
  }

  /// The log-likelihood.
  template <class Hypothesis>
  requires StochasticProgram<std::invoke_result_t<const Program&, const Hypothesis&>>
  double operator()(const Hypothesis& hypothesis) const {
    return unless_below(hypothesis, impossible);
  }

  /// The same, as a `CutoffLikelihood`: it stops once the runs that are left cannot reach `cutoff`.
  template <class Hypothesis>
  [[nodiscard]] double unless_below(const Hypothesis& hypothesis, double cutoff) const {
    return scratch_.with([&](Masses& masses) {
      masses.parting.assign(prefixes_.size(), 0);
      double left = 1;
      double bound = -impossible;
      std::size_t runs = 0;
      std::size_t next_check = cutoff == impossible ? 0 : first_check;
      for_each_run(program_(hypothesis), limits_, [&](const auto& output, double probability) {
        place(output, probability, masses.parting);
        left -= probability;
        if (++runs != next_check || left < rounding) return true;
        next_check *= 3;
        bound = at_most(spread(masses), left + rounding);
        return !(bound < cutoff);
      });
      return bound < cutoff ? bound : total(spread(masses));
    });
  }

  /// No probability is above one.
  static double upper_bound() { return 0; }

 private:
  using Symbol = std::iter_value_t<decltype(std::begin(std::declval<const Sequence&>()))>;

  static constexpr std::size_t first_check = 4;
  static constexpr double rounding = 1e-9;
  static constexpr double tiny = 1e-280;

  // Prefix 0 is the empty one, so as a link 0 is none. Each comes after its parent.
  struct Prefix {
    Symbol last{};
    std::size_t parent = 0;
    std::size_t first_child = 0;
    std::size_t next_sibling = 0;
  };

  struct Seen {
    std::size_t prefix;
    double count;
  };

  // By prefix.
  struct Masses {
    std::vector<double> parting;  // of outputs that leave the tree here, and are deleted to here
    std::vector<double> passing;  // of copies that are this prefix at some time after the deleting
  };

  [[nodiscard]] std::size_t child(std::size_t parent, const Symbol& symbol) const {
    std::size_t found = prefixes_[parent].first_child;
    while (found != 0 && prefixes_[found].last != symbol) found = prefixes_[found].next_sibling;
    return found;
  }

  std::size_t add(const Sequence& sequence) {
    std::size_t at = 0;
    for (const Symbol& symbol : sequence) {
      if (child(at, symbol) == 0) {
        prefixes_.push_back({symbol, at, 0, prefixes_[at].first_child});
        prefixes_[at].first_child = prefixes_.size() - 1;
      }
      at = child(at, symbol);
    }
    return at;
  }

  template <class Output>
  void place(const Output& output, double probability, std::vector<double>& parting) const {
    std::size_t at = 0;
    std::size_t excess = std::size(output);
    for (const Symbol& symbol : output) {
      const std::size_t next = child(at, symbol);
      if (next == 0) break;
      at = next;
      --excess;
    }
    parting[at] += probability * (excess < deleting_.size()
                                      ? deleting_[excess]
                                      : std::pow(deleting_[1], static_cast<double>(excess)));
  }

  // Deleting carries mass toward the root, and appending away from it.
  const std::vector<double>& spread(Masses& masses) const {
    const double deletion = noise_.rates().deletion;
    const double symbol = noise_.symbol_probability();
    std::vector<double>& passing = masses.passing = masses.parting;
    for (std::size_t at = prefixes_.size() - 1; at > 0; --at) {
      if (passing[at] > 0) passing[prefixes_[at].parent] += deletion * passing[at];
    }
    for (std::size_t at = 1; at < prefixes_.size(); ++at) {
      passing[at] = (1 - deletion) * passing[at] + symbol * passing[prefixes_[at].parent];
    }
    return passing;
  }

  [[nodiscard]] double total(const std::vector<double>& passing) const {
    const double log_end = std::log1p(-noise_.rates().appending);
    const double log_symbol = std::log(noise_.symbol_probability());
    double sum = 0;
    for (auto [at, count] : seen_) {
      double appended = log_end;
      for (; at != 0 && passing[at] < tiny; at = prefixes_[at].parent) appended += log_symbol;
      sum += count * (std::log(passing[at]) + appended);
    }
    return sum;
  }

  // The most that could come of sharing `left` among the sequences seen. That would raise each to
  // `level` times its count, and by Lagrange's method any level gives a bound.
  [[nodiscard]] double at_most(const std::vector<double>& passing, double left) const {
    const double ending = 1 - noise_.rates().appending;
    double level = -impossible;
    for (int round = 0; round < 3; ++round) {
      double mass = left;
      double counts = 0;
      for (const auto& [at, count] : seen_) {
        const double has = ending * passing[at];
        mass += has < level * count ? has : 0;
        counts += has < level * count ? count : 0;
      }
      level = mass / counts;
    }
    double sum = left / level;
    for (const auto& [at, count] : seen_) {
      const double has = ending * passing[at];
      const double raised = std::max(has, level * count);
      sum += count * std::log(raised) - (raised - has) / level;
    }
    return sum;
  }

  Program program_;
  PrefixNoise noise_;
  RunLimits limits_;
  std::vector<Prefix> prefixes_{Prefix{}};
  std::vector<Seen> seen_;
  std::array<double, 64> deleting_{};  // the probability of so many deletions or more
  detail::Scratch<Masses> scratch_;
};

}  // namespace mentalese
