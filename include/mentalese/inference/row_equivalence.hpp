#pragma once

// Questions about all of a program's rows. Rows that differ only by renaming interchangeable
// symbols have one probability, so one of each kind is enough.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <mentalese/evaluate/row_distribution.hpp>
#include <mentalese/inference/equivalence.hpp>

namespace mentalese {

/// The most kinds of row, up to renaming symbols, that are examined for one run of a program. Nine
/// independent draws make 21,147.
inline constexpr std::size_t max_row_kinds = 50'000;

namespace detail {

// Sets of interchangeable symbols.
using SymbolCells = std::vector<std::uint64_t>;

// Splits cells wherever a distribution tells their members apart.
inline SymbolCells cells_of(const RowDistribution& rows, SymbolCells cells = {~std::uint64_t{0}}) {
  const auto split_by = [&](std::uint64_t set) {
    for (std::size_t i = cells.size(); i-- > 0;) {
      if ((cells[i] & set) == 0 || (cells[i] & ~set) == 0) continue;
      cells.push_back(cells[i] & ~set);
      cells[i] &= set;
    }
  };
  for (const WeightedPattern& part : RowParts::of(rows)) {
    for (const SymbolDraw& draw : part.pattern.draws) split_by(draw.pool);
    for (const std::size_t slot : part.pattern.slots) {
      if (slot < max_row_symbols) split_by(bit_at(slot));
    }
  }
  return cells;
}

// One row of each kind that a pattern might give, and how many rows it stands for.
class RowKinds {
 public:
  // Whether `visit(row, count)` is true for every kind. False also if the walk is too long.
  template <class Visit>
  static bool all(const RowPattern& pattern, const SymbolCells& cells, const Visit& visit) {
    std::uint64_t shown = 0;
    for (const std::size_t slot : pattern.slots) {
      if (slot >= max_row_symbols) shown |= bit_at(slot - max_row_symbols);
    }
    return RowKinds(pattern, cells).walk(shown, 0, 1, visit);
  }

  static bool too_many(const RowDistribution& rows, const SymbolCells& cells) {
    return std::ranges::any_of(RowParts::of(rows), [&](const WeightedPattern& part) {
      std::size_t kinds = 0;
      return !all(part.pattern, cells, [&](auto&, double) { return ++kinds <= max_row_kinds; });
    });
  }

 private:
  RowKinds(const RowPattern& pattern, const SymbolCells& cells)
      : pattern_(&pattern), cells_(&cells), row_(pattern.slots.size()) {}

  template <class Visit>
  bool walk(std::uint64_t open, std::uint64_t used, double count, const Visit& visit) {
    if (++steps_ > 32 * max_row_kinds) return false;
    if (open == 0) return visit(row(), count);
    const std::size_t at = lowest_place(open);
    const SymbolDraw& draw = pattern_->draws[at];
    const std::uint64_t available = draw.pool & ~union_of_draws(draw.minus, values_);
    const auto with = [&](std::uint64_t symbol, int alike) {
      values_[at] = symbol;
      return walk(open & (open - 1), used | symbol, count * alike, visit);
    };
    for (std::uint64_t rest = available & used; rest != 0; rest &= rest - 1) {
      if (!with(lowest_bit(rest), 1)) return false;
    }
    return std::ranges::all_of(*cells_, [&](std::uint64_t cell) {
      const std::uint64_t fresh = available & cell & ~used;
      return fresh == 0 || with(lowest_bit(fresh), std::popcount(fresh));
    });
  }

  const SymbolRow& row() {
    for (std::size_t i = 0; i < row_.size(); ++i) {
      const std::uint16_t slot = pattern_->slots[i];
      row_[i] = slot < max_row_symbols ? slot : lowest_place(values_[slot - max_row_symbols]);
    }
    return row_;
  }

  const RowPattern* pattern_;
  const SymbolCells* cells_;
  SymbolRow row_;
  DrawValues values_{};
  std::size_t steps_ = 0;
};

// Calls `visit(row, count)` once for each kind of row of positive probability, unless they are too
// many. It says which.
template <class Visit>
bool for_each_kind(const RowDistribution& rows, const SymbolCells& cells, const Visit& visit) {
  if (RowKinds::too_many(rows, cells)) return false;
  const auto parts = RowParts::of(rows);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    RowKinds::all(parts[i].pattern, cells, [&](const SymbolRow& row, double count) {
      const auto gives = [&](const WeightedPattern& part) {
        return HiddenSum::probability(part.pattern, row) > 0;
      };
      if (gives(parts[i]) && std::ranges::none_of(parts.first(i), gives)) visit(row, count);
      return true;
    });
  }
  return true;
}

// Equal distributions share this hash of which symbols can fill each slot, and which slots can
// agree and differ. Where `same_distribution` settles nothing, it is the distribution's own.
inline std::uint64_t support_hash(const RowDistribution& rows) {
  const SymbolCells cells = cells_of(rows);
  std::vector<std::array<std::uint64_t, 3>> slots;
  const auto note = [&](const SymbolRow& row, double /*count*/) {
    slots.resize(std::max(slots.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      auto& [symbols, agrees, differs] = slots[i];
      for (const std::uint64_t cell : cells) symbols |= (cell & bit_at(row[i])) != 0 ? cell : 0;
      for (std::size_t j = 0; j < i; ++j) (row[i] == row[j] ? agrees : differs) |= bit_at(j % 64);
    }
  };
  if (!for_each_kind(rows, cells, note)) return rows.hash();
  std::uint64_t hash = 0;
  for (const auto& [symbols, agrees, differs] : slots) {
    hash = mix(mix(mix(hash, symbols), agrees), differs);
  }
  return hash;
}

}  // namespace detail

/// The number of rows of positive probability, or nothing if that takes over `max_row_kinds`.
inline std::optional<double> extension_size(const RowDistribution& rows) {
  const auto parts = detail::RowParts::of(rows);
  const auto is_free = [](detail::SymbolDraw draw) { return draw.minus == 0; };
  if (parts.size() == 1 && std::ranges::all_of(parts[0].pattern.draws, is_free)) {
    double product = 1;
    for (const detail::SymbolDraw draw : parts[0].pattern.draws)
      product *= std::popcount(draw.pool);
    return product;
  }
  double size = 0;
  const auto add = [&](const SymbolRow& /*row*/, double count) { size += count; };
  if (!detail::for_each_kind(rows, detail::cells_of(rows), add)) return std::nullopt;
  return size;
}

/// Whether every row has the same probability under both, or nothing if telling takes over
/// `max_row_kinds`.
inline std::optional<bool> same_distribution(const RowDistribution& a, const RowDistribution& b) {
  if (a == b) return true;
  const detail::SymbolCells cells = detail::cells_of(a, detail::cells_of(b));
  const auto agree = [&](const SymbolRow& row, double /*count*/) {
    return same_probability(a.probability(row), b.probability(row));
  };
  for (const RowDistribution* rows : {&a, &b}) {
    if (detail::RowKinds::too_many(*rows, cells)) return std::nullopt;
    for (const detail::WeightedPattern& part : detail::RowParts::of(*rows)) {
      if (!detail::RowKinds::all(part.pattern, cells, agree)) return false;
    }
  }
  return true;
}

}  // namespace mentalese
