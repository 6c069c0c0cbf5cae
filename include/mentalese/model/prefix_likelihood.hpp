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
#include <mentalese/support/parallel.hpp>

namespace mentalese {
namespace detail {

// The prefixes of some sequences, by number. The empty one is 0, and each comes after its parent.
// It keeps a link for each prefix and symbol, so that following one takes no branch.
template <class Symbol>
class PrefixTree {
 public:
  template <class Sequence>
  void add_symbols(const Sequence& sequence) {
    for (const Symbol& symbol : sequence) {
      if (column(symbol) != 0) continue;
      symbols_.push_back(symbol);
      if constexpr (is_byte) columns_[static_cast<unsigned char>(symbol)] = symbols_.size();
      links_.push_back(0);
    }
  }

  // Gives the sequence's number. The symbols of all sequences must be added before any sequence is.
  template <class Sequence>
  std::size_t add(const Sequence& sequence) {
    std::size_t at = 0;
    for (const Symbol& symbol : sequence) {
      const std::size_t link = at * width() + column(symbol);
      if (links_[link] == 0) {
        links_[link] = size();
        parents_.push_back(at);
        links_.resize(size() * width());
      }
      at = links_[link];
    }
    return at;
  }

  // The longest prefix of `sequence` that is here, and how many symbols come after it.
  template <class Sequence>
  [[nodiscard]] std::pair<std::size_t, std::size_t> find(const Sequence& sequence) const {
    std::size_t at = 0;
    std::size_t excess = std::size(sequence);
    for (const Symbol& symbol : sequence) {
      const std::size_t next = links_[at * width() + column(symbol)];
      if (next == 0) break;
      at = next;
      --excess;
    }
    return {at, excess};
  }

  [[nodiscard]] std::size_t size() const { return parents_.size(); }
  [[nodiscard]] std::size_t parent(std::size_t prefix) const { return parents_[prefix]; }

 private:
  static constexpr bool is_byte = std::is_integral_v<Symbol> && sizeof(Symbol) == 1;

  [[nodiscard]] std::size_t width() const { return symbols_.size() + 1; }

  // From 1, and 0 for a symbol that no sequence has.
  [[nodiscard]] std::size_t column(const Symbol& symbol) const {
    if constexpr (is_byte) {
      return columns_[static_cast<unsigned char>(symbol)];
    } else {
      const auto found = std::find(symbols_.begin(), symbols_.end(), symbol);
      return found == symbols_.end() ? 0 : static_cast<std::size_t>(found - symbols_.begin()) + 1;
    }
  }

  std::vector<Symbol> symbols_;
  std::array<std::size_t, is_byte ? 256 : 0> columns_{};
  std::vector<std::size_t> parents_{0};
  std::vector<std::size_t> links_{0};  // 0 is none
};

}  // namespace detail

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
  /// A share `outliers` of the sequences is taken to be random symbols, as many on average as in
  /// those seen. That caps what a sequence can cost if only a run beyond the limits gives it.
  /// Throws unless that share is at least 0 and below 1, or as `RunLimits::check` does.
  PrefixLikelihood(Program program, const std::map<Sequence, std::size_t>& counts,
                   const PrefixNoise& noise, const RunLimits& limits, double outliers = 0)
      : program_(std::move(program)), noise_(noise), limits_(limits), inliers_(1 - outliers) {
    limits.check();
    if (!(outliers >= 0 && outliers < 1)) {
      throw Error("the share of outliers must be at least 0 and below 1, but is ", outliers);
    }
    double sequences = 0;
    double symbols = 0;
    for (const auto& [sequence, count] : counts) {
      prefixes_.add_symbols(sequence);
      sequences += static_cast<double>(count);
      symbols += static_cast<double>(count) * static_cast<double>(std::size(sequence));
    }
    const double ending = (sequences + 1) / (sequences + symbols + 2);
    const double log_symbol = std::log((1 - ending) / static_cast<double>(noise.letters()));
    for (const auto& [sequence, count] : counts) {
      if (count == 0) continue;
      const double log_outlier =
          std::log(outliers * ending) + static_cast<double>(std::size(sequence)) * log_symbol;
      seen_.push_back({prefixes_.add(sequence), static_cast<double>(count), std::exp(log_outlier),
                       log_outlier});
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

  struct Seen {
    std::size_t prefix;
    double count;
    double outlier;  // the probability that it is one
    double log_outlier;
  };

  // By prefix.
  struct Masses {
    std::vector<double> parting;  // of outputs that leave the tree here, and are deleted to here
    std::vector<double> passing;  // of copies that are this prefix at some time after the deleting
  };

  template <class Output>
  void place(const Output& output, double probability, std::vector<double>& parting) const {
    const auto [at, excess] = prefixes_.find(output);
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
      if (passing[at] > 0) passing[prefixes_.parent(at)] += deletion * passing[at];
    }
    for (std::size_t at = 1; at < prefixes_.size(); ++at) {
      passing[at] = (1 - deletion) * passing[at] + symbol * passing[prefixes_.parent(at)];
    }
    return passing;
  }

  [[nodiscard]] double probability(const Seen& seen, const std::vector<double>& passing) const {
    return inliers_ * (1 - noise_.rates().appending) * passing[seen.prefix] + seen.outlier;
  }

  // For a sequence so long that its probability underflows.
  [[nodiscard]] double log_probability(const Seen& seen, const std::vector<double>& passing) const {
    const double log_symbol = std::log(noise_.symbol_probability());
    double sum = std::log(inliers_ * (1 - noise_.rates().appending));
    std::size_t at = seen.prefix;
    for (; at != 0 && passing[at] < tiny; at = prefixes_.parent(at)) sum += log_symbol;
    return log_add(sum + std::log(passing[at]), seen.log_outlier);
  }

  [[nodiscard]] double total(const std::vector<double>& passing) const {
    double sum = 0;
    for (const Seen& seen : seen_) {
      const double plain = probability(seen, passing);
      sum += seen.count * (plain >= tiny ? std::log(plain) : log_probability(seen, passing));
    }
    return sum;
  }

  // The most that could come of sharing `left` among the sequences seen. That would raise each to
  // `level` times its count, and by Lagrange's method any level gives a bound.
  [[nodiscard]] double at_most(const std::vector<double>& passing, double left) const {
    double level = -impossible;
    for (int round = 0; round < 3; ++round) {
      double mass = left;
      double counts = 0;
      for (const Seen& seen : seen_) {
        const double has = probability(seen, passing);
        mass += has < level * seen.count ? has : 0;
        counts += has < level * seen.count ? seen.count : 0;
      }
      level = mass / counts;
    }
    double sum = left / level;
    for (const Seen& seen : seen_) {
      const double has = probability(seen, passing);
      const double raised = std::max(has, level * seen.count);
      sum += seen.count * std::log(raised) - (raised - has) / level;
    }
    return sum;
  }

  Program program_;
  PrefixNoise noise_;
  RunLimits limits_;
  double inliers_;
  detail::PrefixTree<Symbol> prefixes_;
  std::vector<Seen> seen_;
  std::array<double, 64> deleting_{};  // the probability of so many deletions or more
  detail::Scratch<Masses> scratch_;
};

}  // namespace mentalese
