#pragma once

// A space's behaviours on one list, as a matrix of mistakes with equal rows and columns merged.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <Eigen/Core>
#include <tsl/robin_map.h>

#include <mentalese/learner/impl/belief_block.hpp>
#include <mentalese/space/lesson.hpp>
#include <mentalese/support/hash.hpp>

namespace mentalese::detail {

// A column stands for the inputs with one label that every hypothesis treats alike, so a long list
// of few stimuli stays narrow. Columns are numbered as they first appear.
class CollapsedList {
 public:
  // A block's time and memory grow with its columns. Past this many, `Predictive` is quicker.
  static constexpr std::size_t max_block_columns = 1536;

  // The patterns on the columns so far. Each level merges those of the level before, which has
  // more columns: early in a list, few hypotheses differ.
  struct Level {
    std::size_t columns;
    Patterns patterns;
    std::vector<std::uint32_t> merges{};  // the pattern of each member, or of the level before
  };

  struct Block {
    std::size_t first_set;
    std::size_t end_set;
    std::size_t columns;  // those that have appeared by its end
    std::size_t level;
  };

  CollapsedList(std::span<const Expression> behaviours, const Lesson& lesson)
      : labels(lesson.labels) {
    check_arrivals(lesson, behaviours.size());
    for (const Arrival& arrival : lesson.arrivals) members.push_back(arrival.hypothesis);
    Patterns rows = mistakes_of(behaviours, lesson);
    if (rows.bytes.empty()) return;
    merge_columns(rows);
    add_level(std::move(rows), columns.size());
    if (columns.size() > max_block_columns) return;
    for (std::size_t end = labels.sets(); labels.start(end) > 0; end -= std::min(end, block_sets)) {
      const auto needed = static_cast<std::size_t>(std::ranges::count_if(
          columns, [&](const Column& column) { return column.first_input < labels.start(end); }));
      // Levels shrink geometrically, so that together they take linear memory.
      const std::size_t before = levels.back().columns;
      if (5 * needed <= 4 * before) add_level(levels.back().patterns, needed);
      blocks.push_back({end - std::min(end, block_sets), end, needed, levels.size() - 1});
    }
  }

  // What each pattern of the first level says of each input.
  [[nodiscard]] std::vector<Bits> extensions() const {
    const Patterns& patterns = levels.front().patterns;
    std::vector result(patterns.count(), labels.bits());
    const std::size_t stride = columns.size() == labels.size() ? 8 : 1;  // unmerged, a byte at once
    for (std::size_t row = 0; row < result.size(); ++row) {
      const std::uint8_t* bytes = &patterns.bytes[row * patterns.width];
      for (std::size_t i = 0; i < column_of.size(); i += stride) {
        const std::uint64_t wrong = stride == 8 ? bytes[i / 8] : (bit(bytes, column_of[i]) ? 1 : 0);
        result[row].words()[i / 64] ^= wrong << (i % 64);
      }
    }
    return result;
  }

  struct Column {
    std::size_t first_input;
    std::vector<std::array<std::uint32_t, 2>>
        uses{};  // the set of each of its inputs, and that input
  };

  Labels labels;
  std::vector<std::uint32_t> members;  // the behaviours that serve it; none if all do
  std::vector<std::size_t> column_of;  // by input
  std::vector<Column> columns;
  bool is_narrow = false;     // whether `NarrowBeliefs` serves it
  std::vector<Level> levels;  // none if there is no input or no behaviour
  std::vector<Block> blocks;  // from the last sets to the first; none if there are too many columns

 private:
  static bool bit(const std::uint8_t* row, std::size_t i) {
    return ((row[i / 8] >> (i % 8)) & 1) != 0;
  }

  [[nodiscard]] Patterns mistakes_of(std::span<const Expression> behaviours,
                                     const Lesson& lesson) const {
    const Bits right = labels.bits();
    Patterns rows{(labels.size() + 7) / 8};
    for (const Arrival& arrival : lesson.arrivals) rows.arrivals.push_back(arrival.sets_seen);
    if (members.empty()) rows.arrivals.resize(behaviours.size());
    rows.bytes.resize(rows.arrivals.size() * rows.width);
    std::uint8_t* byte = rows.bytes.data();
    Bits extension;
    for (std::size_t row = 0; row < rows.arrivals.size(); ++row) {
      lesson.classifier(behaviours[members.empty() ? row : members[row]], extension);
      check_same_size("inputs", extension.size(), "labels", labels.size());
      for (std::size_t i = 0; i < rows.width; ++i) *byte++ = extension.byte(i) ^ right.byte(i);
    }
    return rows;
  }

  // For each input, a 64-bit hash of its label and of the rows that are wrong about it.
  [[nodiscard]] std::vector<std::uint64_t> hash_inputs(const Patterns& rows) const {
    std::vector<std::array<std::uint64_t, 256>> by_byte(rows.width);
    const std::uint8_t* byte = rows.bytes.data();
    for (std::size_t row = 0, count = rows.count(); row < count; ++row) {
      const std::uint64_t key = mix(1, row);
      for (auto& sums : by_byte) sums[*byte++] += key;
    }
    std::vector<std::uint64_t> hashes;
    for (std::size_t i = 0; i < labels.size(); ++i) {
      std::uint64_t& hash = hashes.emplace_back(labels[i] ? 1 : 0);
      for (std::size_t value = 0; value < 256; ++value) {
        hash += by_byte[i / 8][value] * ((value >> (i % 8)) & 1U);
      }
    }
    return hashes;
  }

  void merge_columns(Patterns& rows) {
    tsl::robin_map<std::uint64_t, std::size_t> ids;
    for (const std::uint64_t hash : hash_inputs(rows)) {
      column_of.push_back(ids.try_emplace(hash, ids.size()).first->second);
    }
    is_narrow = ids.size() <= 8 && labels.sets() >= 32 && labels.size() >= 16 && members.empty();
    // Unmerged, a block asks about its last bytes alone. That is worth more than a slight saving.
    const bool merges = 2 * ids.size() <= labels.size();
    if (!merges) std::iota(column_of.begin(), column_of.end(), 0);
    for (std::size_t set = 0; set < labels.sets(); ++set) {
      for (std::size_t i = labels.start(set); i < labels.start(set + 1); ++i) {
        if (column_of[i] == columns.size()) columns.push_back({i});
        columns[column_of[i]].uses.push_back(
            {static_cast<std::uint32_t>(set), static_cast<std::uint32_t>(i)});
      }
    }
    if (!merges) return;
    const std::size_t count = rows.count();
    Patterns narrow{(columns.size() + 7) / 8, {}, rows.arrivals};
    narrow.bytes.resize(count * narrow.width);
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const std::size_t input = columns[column].first_input;
      const std::uint8_t* from = rows.bytes.data();
      std::uint8_t* to = &narrow.bytes[column / 8];
      for (std::size_t row = 0, wide = rows.width, width = narrow.width; row < count; ++row) {
        to[row * width] |= static_cast<std::uint8_t>(
            static_cast<unsigned>(bit(from + row * wide, input)) << (column % 8));
      }
    }
    rows = std::move(narrow);
  }

  void add_level(Patterns rows, std::size_t count) {
    const std::size_t width = (count + 7) / 8;
    Level& level = levels.emplace_back(Level{count, {width}});
    tsl::robin_map<std::string_view, std::uint32_t> ids(2 * rows.count());
    Patterns& kept = level.patterns;
    for (std::size_t i = 0; i < rows.count(); ++i) {
      if (i > 0 && rows.arrivals[i] != rows.arrivals[i - 1]) ids.clear();
      std::uint8_t* const row = &rows.bytes[i * rows.width];
      row[width - 1] &= static_cast<std::uint8_t>(0xffU >> (8 * width - count));
      const auto [found, is_new] = ids.try_emplace({reinterpret_cast<const char*>(row), width},
                                                   static_cast<std::uint32_t>(kept.count()));
      level.merges.push_back(found->second);
      if (!is_new) continue;
      kept.bytes.insert(kept.bytes.end(), row, row + width);
      kept.arrivals.push_back(rows.arrivals[i]);
    }
    kept.bytes.shrink_to_fit();
  }
};

// An ideal learner's beliefs through a long list of at most eight kinds of stimulus.
//
// A pattern of mistakes is then one byte, and the prior a 16 by 16 matrix over its two halves. Each
// sum over hypotheses is that matrix between the likelihoods of the halves.

class NarrowBeliefs {
 public:
  // For each column and number of sets seen, the log of the factor that a mistake costs.
  using Costs = std::vector<std::vector<double>>;

  // `prior` is that of the patterns of the list's first level. It refers to the list and the costs.
  NarrowBeliefs(const CollapsedList& list, std::span<const double> prior, const Costs& costs,
                std::size_t lag)
      : list_(&list), costs_(&costs), lag_(lag), mistakes_(list.labels.size()) {
    for (Matrix& matrix : priors_) matrix.fill(Half::Zero());
    for (std::size_t i = 0; i < prior.size(); ++i) {
      const int byte = list.levels.front().patterns.bytes[i];
      priors_[0][static_cast<std::size_t>(byte / 16)][byte % 16] = prior[i];
      priors_[1][static_cast<std::size_t>(byte % 16)][byte / 16] = prior[i];
    }
    for (std::size_t set = 0; set < list.labels.sets() && is_precise_; ++set) {
      const auto [likelihood, rest, evidence] = step_at(set);
      is_precise_ = evidence > 1e-200;
      for (std::size_t i = list.labels.start(set); i < list.labels.start(set + 1); ++i) {
        const std::size_t column = list.column_of[i];
        mistakes_[i] = total(likelihood[column / 4] * rest[column / 4] * has_bit(column % 4));
      }
    }
  }

  // False if every hypothesis became so unlikely that the products underflowed.
  [[nodiscard]] bool is_precise() const { return is_precise_; }
  // For each input, the posterior probability of a mistake on it.
  [[nodiscard]] const std::vector<double>& mistakes() const { return mistakes_; }

  // Takes the slope for each of the `mistakes`. Gives those for the prior, and fills in `by_cost`.
  std::vector<double> pull_back(std::span<const double> slopes, Costs& by_cost) const {
    const Labels& labels = list_->labels;
    by_cost.assign(list_->columns.size(), std::vector<double>(labels.sets() + 1));
    Matrix by_prior;
    by_prior.fill(Half::Zero());
    for (std::size_t set = 0; set < labels.sets(); ++set) {
      // Made again, since keeping them would take 500 bytes a set.
      const auto [likelihood, rest, evidence] = step_at(set);
      Halves pull{Half::Zero(), Half::Zero()};
      for (std::size_t i = labels.start(set); i < labels.start(set + 1); ++i) {
        const std::size_t column = list_->column_of[i];
        pull[column / 4] += slopes[i] * has_bit(column % 4);
        pull[0] -= slopes[i] * mistakes_[i];
      }
      for (const std::size_t half : {0U, 1U}) pull[half] *= likelihood[half];
      for (int high = 0; high < 16; ++high) {
        by_prior[static_cast<std::size_t>(high)] +=
            pull[0] * likelihood[1][high] + likelihood[0] * pull[1][high];
      }
      const Halves by_half{pull[0] * rest[0] + likelihood[0] * product(0, pull[1]),
                           pull[1] * rest[1] + likelihood[1] * product(1, pull[0])};
      for (std::size_t column = 0; column < by_cost.size(); ++column)
        by_cost[column][seen(set)] += total(by_half[column / 4] * has_bit(column % 4));
    }
    std::vector<double> by_pattern;
    for (const int byte : list_->levels.front().patterns.bytes)
      by_pattern.push_back(by_prior[static_cast<std::size_t>(byte / 16)][byte % 16]);
    return by_pattern;
  }

 private:
  using Half = Eigen::Array<double, 16, 1>;  // by the mistakes on four columns
  using Halves = std::array<Half, 2>;
  using Matrix = std::array<Half, 16>;

  struct Step {
    Halves likelihood;  // the first is divided by the evidence
    Halves rest;        // the prior, summed over the other half with its likelihood
    double evidence;
  };

  static Eigen::Map<const Half> has_bit(std::size_t bit) {
    static constexpr auto bits = [] {
      std::array<double, 64> all{};
      for (unsigned i = 0; i < 64; ++i) all[i] = ((i % 16) >> (i / 16)) & 1U;
      return all;
    }();
    return Eigen::Map<const Half>(&bits[16 * bit]);
  }

  // In a fixed order, which Eigen's sum is not.
  static double total(const Half& values) {
    const Eigen::Array4d sums = (values.segment<4>(0) + values.segment<4>(4)) +
                                (values.segment<4>(8) + values.segment<4>(12));
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  [[nodiscard]] std::size_t seen(std::size_t set) const { return set < lag_ ? 0 : set - lag_; }

  [[nodiscard]] Half product(std::size_t half, const Half& other) const {
    Half sum = Half::Zero();
    for (int i = 0; i < 16; ++i) sum += priors_[half][static_cast<std::size_t>(i)] * other[i];
    return sum;
  }

  [[nodiscard]] Step step_at(std::size_t set) const {
    const Costs& costs = *costs_;
    Step step;
    auto& [likelihood, rest, evidence] = step;
    for (std::size_t column = 0; column < 8; ++column) {
      const double factor = column < costs.size() ? std::exp(costs[column][seen(set)]) : 1;
      Half& own = likelihood[column / 4];
      own[0] = 1;
      for (int i = 0, bit = 1 << (column % 4); i < bit; ++i) own[bit + i] = own[i] * factor;
    }
    rest[0] = product(0, likelihood[1]);
    evidence = total(likelihood[0] * rest[0]);
    likelihood[0] *= 1 / evidence;
    rest[1] = product(1, likelihood[0]);
    return step;
  }

  const CollapsedList* list_;
  const Costs* costs_;
  std::size_t lag_;
  std::array<Matrix, 2> priors_;  // by the high half and then the low, and the other way round
  std::vector<double> mistakes_;
  bool is_precise_ = true;
};

}  // namespace mentalese::detail
