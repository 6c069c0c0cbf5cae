#pragma once

// A space's behaviours on one list, as a matrix of mistakes with equal rows and columns merged.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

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

  // Up to this many sets, sums keep one order, since an optimiser's path depends on their rounding.
  static constexpr std::size_t max_short_sets = 64;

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
      if (is_short() ? needed < before : 5 * needed <= 4 * before)
        add_level(levels.back().patterns, needed);
      blocks.push_back({end - std::min(end, block_sets), end, needed, levels.size() - 1});
    }
  }

  [[nodiscard]] bool is_short() const { return labels.sets() <= max_short_sets && !is_narrow; }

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
    std::vector<std::size_t> sets{};  // of each of its inputs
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
    const bool merges = !is_short() && 2 * ids.size() <= labels.size();
    if (!merges) std::iota(column_of.begin(), column_of.end(), 0);
    for (std::size_t set = 0; set < labels.sets(); ++set) {
      for (std::size_t i = labels.start(set); i < labels.start(set + 1); ++i) {
        if (column_of[i] == columns.size()) columns.push_back({i});
        columns[column_of[i]].sets.push_back(set);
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

}  // namespace mentalese::detail
