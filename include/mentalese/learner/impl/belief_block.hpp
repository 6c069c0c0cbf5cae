#pragma once

// The inner loop of a fit: an ideal learner's beliefs before each of eight sets of one list.
//
// A hypothesis is its pattern of mistakes, as bytes. Its likelihood is then a product of one table
// entry for each byte, eight sets at once, and every sum over hypotheses is a histogram over bytes.
// It gives what `Predictive` gives, many times as fast where hypotheses are many and bytes few.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/inference/impl/predictive.hpp>
#include <mentalese/support/log_space.hpp>
#include <mentalese/support/vectors.hpp>

namespace mentalese::detail {

inline constexpr std::size_t block_sets = Lanes::count;

using ByteTable = std::array<Lanes, 256>;

// For each byte, `identity` combined with the entries of `by_column` whose bits are set.
template <class Combine>
std::vector<ByteTable> spread(std::span<const Lanes> by_column, double identity, Combine combine) {
  std::vector<ByteTable> tables(by_column.size() / 8);
  for (std::size_t i = 0; i < tables.size(); ++i) {
    tables[i][0] = identity;
    for (unsigned byte = 1; byte < 256; ++byte) {
      const auto lowest = static_cast<std::size_t>(std::countr_zero(byte));
      tables[i][byte] = combine(tables[i][byte & (byte - 1)], by_column[8 * i + lowest]);
    }
  }
  return tables;
}

// For each column, the sum over the bytes in which its bit is set. Entry 0 becomes the total.
inline std::vector<Lanes> gather(std::vector<ByteTable>& tables) {
  std::vector<Lanes> by_column(8 * tables.size());
  for (std::size_t i = 0; i < tables.size(); ++i) {
    for (std::size_t bit = 8; bit-- > 0;) {
      for (std::size_t low = 0; low < (1U << bit); ++low) {
        by_column[8 * i + bit] += tables[i][low + (1U << bit)];
        tables[i][low] += tables[i][low + (1U << bit)];
      }
    }
  }
  return by_column;
}

// The distinct patterns of mistakes on a list's first few columns.
struct Patterns {
  std::size_t width = 0;  // bytes in each
  std::vector<std::uint8_t> bytes{};
  std::vector<std::uint32_t> arrivals{};  // in rising order: the sets seen from which each counts

  [[nodiscard]] std::size_t count() const { return arrivals.size(); }
};

class BeliefBlock {
 public:
  // `costs` has, for each column, the log of the factor by which a mistake lowers the likelihood.
  // It may stop at a whole byte short of the patterns. No column before `first_asked` is asked
  // about. `seen` has each lane's number of sets, in rising order. It refers to the patterns and
  // their prior.
  BeliefBlock(const Patterns& patterns, std::span<const double> prior, std::vector<Lanes> costs,
              std::size_t first_asked, const Lanes& seen)
      : seen_(seen),
        patterns_(&patterns),
        prior_(prior.first(arrived(seen[block_sets - 1]))),
        costs_(std::move(costs)),
        first_(first_asked / 8),
        in_all_lanes_(arrived(seen[0])) {
    with_wide_vectors([&] { sum_beliefs<false>(); });
    if (!is_precise()) {
      find_offset();
      sum_beliefs<true>();
    }
  }

  // False if even the best hypotheses are so unlikely that rounding could decide between them.
  [[nodiscard]] bool is_precise() const {
    return offset_.is_between(-largest_precise_score, -impossible) &&
           total_.is_between(1e-200, -impossible);
  }

  // For each column, the posterior probability of a mistake on it; only asked ones are valid.
  [[nodiscard]] double mistake(std::size_t column, std::size_t lane) const {
    return mistakes_[column - 8 * first_][lane];
  }

  struct Slopes {
    std::vector<double> prior;
    std::vector<Lanes> costs;
  };

  // `slopes` has, for each column, the slope for `mistake` in each lane.
  [[nodiscard]] Slopes pull_back(std::vector<Lanes> slopes) const {
    slopes.erase(slopes.begin(), slopes.begin() + static_cast<std::ptrdiff_t>(8 * first_));
    Lanes mean = 0;
    for (std::size_t i = 0; i < slopes.size(); ++i) {
      slopes[i] = slopes[i] / total_;
      mean += slopes[i] * mistakes_[i];
    }
    const std::vector<ByteTable> tables =
        spread(slopes, 0, [](const Lanes& a, const Lanes& b) -> Lanes { return a + b; });
    if (in_logs_) return sum_slopes<true>(tables, mean);
    Slopes found;
    with_wide_vectors([&] { found = sum_slopes<false>(tables, mean); });
    return found;
  }

 private:
  [[nodiscard]] std::size_t arrived(double seen) const {
    const auto& arrivals = patterns_->arrivals;
    return static_cast<std::size_t>(std::ranges::upper_bound(arrivals, seen) - arrivals.begin());
  }

  // `values`, with `otherwise` in the lanes that a pattern has not reached.
  [[nodiscard, gnu::always_inline]] Lanes if_arrived(std::size_t pattern, const Lanes& values,
                                                     double otherwise) const {
    const Lanes arrival = static_cast<double>(patterns_->arrivals[pattern]);
    const Lanes other = otherwise;
    return {seen_.low >= arrival.low ? values.low : other.low,
            seen_.high >= arrival.high ? values.high : other.high};
  }

  template <bool InLogs>
  [[nodiscard]] std::vector<ByteTable> likelihood_tables() const {
    if constexpr (InLogs) {
      return spread(costs_, 0, [](const Lanes& a, const Lanes& b) -> Lanes { return a + b; });
    } else {
      std::vector<Lanes> factors;
      factors.reserve(costs_.size());
      for (const Lanes& cost : costs_) factors.push_back(exponential(cost));
      return spread(factors, 1, [](const Lanes& a, const Lanes& b) -> Lanes { return a * b; });
    }
  }

  static Lanes exponential(const Lanes& logs) {
    Lanes values = 0;
    for (std::size_t i = 0; i < block_sets; ++i) values[i] = std::exp(logs[i]);
    return values;
  }

  template <bool InLogs>
  [[gnu::always_inline]] static Lanes combine(const std::vector<ByteTable>& tables,
                                              const std::uint8_t* bytes, std::size_t width) {
    Lanes result = tables[0][bytes[0]];
    for (std::size_t i = 1; i < width; ++i) {
      if constexpr (InLogs) {
        result += tables[i][bytes[i]];
      } else {
        result = result * tables[i][bytes[i]];
      }
    }
    return result;
  }

  // Calls `visit(pattern, bytes, likelihood)` for each pattern. Those that count in every lane have
  // a loop of their own, since a test in it costs a quarter more.
  template <bool InLogs, class Visit>
  void for_each_pattern(const Visit& visit) const {
    const std::vector<ByteTable> tables = likelihood_tables<InLogs>();
    const std::size_t width = tables.size();
    const std::size_t stride = patterns_->width;
    const std::uint8_t* bytes = patterns_->bytes.data();
    const auto likelihood = [&]() -> Lanes {
      Lanes combined = combine<InLogs>(tables, bytes, width);
      if constexpr (InLogs) return exponential(combined - offset_);
      return combined;
    };
    std::size_t pattern = 0;
    for (; pattern < in_all_lanes_; ++pattern, bytes += stride) visit(pattern, bytes, likelihood());
    for (; pattern < prior_.size(); ++pattern, bytes += stride)
      visit(pattern, bytes, if_arrived(pattern, likelihood(), 0));
  }

  // When every hypothesis is very unlikely, the products underflow; logs and an offset do not.
  void find_offset() {
    in_logs_ = true;
    const std::vector<ByteTable> tables = likelihood_tables<true>();
    offset_ = impossible;
    for (std::size_t i = 0; i < prior_.size(); ++i) {
      const std::uint8_t* bytes = &patterns_->bytes[i * patterns_->width];
      const Lanes logs = combine<true>(tables, bytes, tables.size()) + std::log(prior_[i] + 1e-300);
      const Lanes own = if_arrived(i, logs, impossible);
      for (std::size_t lane = 0; lane < block_sets; ++lane)
        offset_[lane] = std::max(offset_[lane], own[lane]);
    }
  }

  template <bool InLogs>
  [[gnu::flatten]] void sum_beliefs() {
    const std::size_t width = costs_.size() / 8;
    const std::size_t first = first_;
    std::vector<ByteTable> sums(width - first);
    for_each_pattern<InLogs>(
        [&](std::size_t pattern, const std::uint8_t* bytes, const Lanes& likelihood) {
          const Lanes weight = likelihood * prior_[pattern];
          for (std::size_t i = first; i < width; ++i) sums[i - first][bytes[i]] += weight;
        });
    mistakes_ = gather(sums);
    total_ = sums[0][0];
    for (Lanes& mistake : mistakes_) mistake = mistake / total_;
  }

  template <bool InLogs>
  [[nodiscard, gnu::flatten]] Slopes sum_slopes(const std::vector<ByteTable>& slope_tables,
                                                const Lanes& mean) const {
    const std::size_t width = costs_.size() / 8;
    const std::size_t first = first_;
    std::vector<ByteTable> sums(width);
    std::vector<double> by_prior(patterns_->count());
    for_each_pattern<InLogs>([&](std::size_t pattern, const std::uint8_t* bytes,
                                 const Lanes& likelihood) {
      Lanes slope = likelihood * (combine<true>(slope_tables, bytes + first, width - first) - mean);
      by_prior[pattern] = slope.sum();
      slope = slope * prior_[pattern];
      for (std::size_t i = 0; i < width; ++i) sums[i][bytes[i]] += slope;
    });
    return {std::move(by_prior), gather(sums)};
  }

  Lanes seen_;
  Lanes offset_ = 0;
  Lanes total_ = 0;
  const Patterns* patterns_;
  std::span<const double> prior_;
  std::vector<Lanes> costs_;
  std::size_t first_;         // the first byte with a column that is asked about
  std::size_t in_all_lanes_;  // the number of patterns that are
  bool in_logs_ = false;
  std::vector<Lanes> mistakes_;
};

}  // namespace mentalese::detail
