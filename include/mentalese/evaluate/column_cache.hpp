#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include <mentalese/expression/expression.hpp>
#include <mentalese/support/hash.hpp>

// The values of recent subtrees on a list of inputs. They are found by what the subtree is, and not
// by where it is, so any sampler and any proposal recompute only what is new.

namespace mentalese::detail {

// What is known of one subtree, whatever the type of its values.
struct ColumnHead {
  // Beside 0 for a value and 1 for a failure, what `failed` can say of an input.
  static constexpr std::uint8_t skipped = 2;
  static constexpr std::uint8_t pending = 3;

  // Marks the rows that the parent awaits and that are not yet known, and says if there are any.
  bool mark_pending(std::size_t first, std::size_t last, const ColumnHead* parent) {
    std::uint8_t* const states = failed.data();
    if (filled < last) std::fill(states + std::exchange(filled, last), states + last, skipped);
    bool any = false;
    for (std::size_t row = first; row < last; ++row) {
      if (states[row] < skipped) continue;
      const bool is_wanted = parent == nullptr || parent->failed[row] == pending;
      states[row] = is_wanted ? pending : skipped;
      any = any || is_wanted;
    }
    return any;
  }

  void fail_with(const ColumnHead& child, std::size_t first, std::size_t last) {
    for (std::size_t row = first; row < last; ++row) {
      if (child.failed[row] == 1 && failed[row] == pending) failed[row] = 1;
    }
  }

  std::uint64_t hash = 0;
  std::size_t filled = 0;      // the number of inputs, from the first, that have an entry
  std::uint64_t last_use = 0;  // the number of the evaluation
  bool was_reused = false;
  std::vector<std::uint8_t> failed{};  // by input; empty if nothing can fail
};

template <class T>
struct ValueColumn : ColumnHead {
  ValueColumn(std::size_t rows, bool can_fail)
      : storage(std::make_unique<T[]>(rows + spare)),  // NOLINT(modernize-avoid-c-arrays)
        values(storage.get()) {
    failed.resize(can_fail ? rows : 0);
    if constexpr (spare > 0) {
      void* start = values;
      std::size_t room = line;
      values = static_cast<T*>(std::align(line, 1, start, room));
    }
  }

  // Numbers start on a cache line, so that no vector of them straddles two.
  static constexpr std::size_t line = 64;
  static constexpr std::size_t spare = std::is_arithmetic_v<T> ? line / sizeof(T) : 0;

  std::unique_ptr<T[]> storage;  // NOLINT(modernize-avoid-c-arrays): a vector would pack bools
  T* values;
};

// A node of the expression that is being evaluated.
struct ColumnUse {
  std::uint64_t hash;   // of its subtree
  ColumnHead* column;   // null until it is needed
  std::uint64_t rest;   // the hash of it and all the later nodes
  std::uint64_t power;  // of the base, to their number
};

// A subtree is a stretch of nodes, so its hash is a difference of two polynomials. That takes no
// branch, where finding a node's children would.
inline void hash_subtrees(Subtree nodes, std::uint64_t salt, std::vector<ColumnUse>& all_uses) {
  constexpr std::uint64_t base = 0xbf58476d1ce4e5bbU;  // 3 modulo 8, so that few differences cancel
  if (all_uses.size() <= nodes.size()) all_uses.resize(2 * nodes.size());
  ColumnUse* const uses = all_uses.data();
  std::uint64_t rest = uses[nodes.size()].rest = 0;
  std::uint64_t power = 1;
  for (std::size_t i = nodes.size(); i-- > 0;) {
    const std::size_t size = nodes[i].size;
    const std::uint64_t own =
        folded_product((salt + (size << 16U) + nodes[i].rule) ^ 0x9e3779b97f4a7c15U,
                       nodes[i].payload ^ 0xd1342543de82ef95U);
    uses[i].rest = rest = rest * base + own;
    uses[i].power = power *= base;
    uses[i].hash = rest - uses[i + size].rest * uses[nodes.size() - size].power;
    uses[i].column = nullptr;
  }
}

struct ColumnRequest {
  std::size_t rows;
  std::size_t nodes;         // of the expression, whose columns must all last until the next one
  std::uint64_t evaluation;  // its number, from 1
  bool can_fail;
};

// The columns of one type. Most belong to proposals that were rejected, so one that has been used
// again is passed over once when another is needed.
template <class T>
class ColumnCache {
 public:
  ColumnCache() = default;
  // What it holds can be computed again, so a copy starts empty.
  ColumnCache(const ColumnCache& /*other*/) {}
  ColumnCache(ColumnCache&&) noexcept = default;
  ColumnCache& operator=(ColumnCache other) noexcept {
    columns_.swap(other.columns_);
    index_.swap(other.index_);
    scratch_.swap(other.scratch_);
    return *this;
  }
  ~ColumnCache() = default;

  // The column that is kept for a subtree, or null.
  ValueColumn<T>* find(std::uint64_t hash, std::uint64_t evaluation) {
    if (index_.empty() || slot(hash).tag != tag_of(hash)) return nullptr;
    ValueColumn<T>* const entry = columns_[slot(hash).column].get();
    if (entry->hash != hash) return nullptr;
    entry->was_reused = true;
    entry->last_use = evaluation;
    return entry;
  }

  // Whether this has lately been asked of the same subtree. It errs now and then.
  bool has_met(std::uint64_t hash) {
    const auto tag = static_cast<std::uint8_t>(hash >> 56U);
    return std::exchange(met_[hash % met_.size()], tag) == tag;
  }

  // An empty column, which is kept for a subtree.
  ValueColumn<T>& keep(std::uint64_t hash, const ColumnRequest& request) {
    if (index_.empty()) index_.resize(std::bit_ceil(8 * capacity(request)));
    const std::size_t place = vacant(request);
    slot(hash) = {tag_of(hash), static_cast<std::uint16_t>(place)};
    ValueColumn<T>& column = *columns_[place];
    column.hash = hash;
    column.filled = 0;
    column.was_reused = false;
    column.last_use = request.evaluation;
    return column;
  }

  // An empty column, which lasts until the same place is asked for again.
  ValueColumn<T>& scratch(std::size_t place, const ColumnRequest& request) {
    while (scratch_.size() <= place) add(scratch_, request);
    scratch_[place]->filled = 0;
    return *scratch_[place];
  }

 private:
  using Owned = std::vector<std::unique_ptr<ValueColumn<T>>>;

  static constexpr std::size_t usual_bytes = 1U << 19U;  // so as to stay in the processor's cache
  static constexpr std::size_t max_columns = 1024;

  static std::size_t capacity(const ColumnRequest& request) {
    const std::size_t fitting = usual_bytes / (request.rows * sizeof(T) + 1);
    return std::max(std::min(fitting, max_columns), 2 * request.nodes);
  }

  // Small, so that the index stays near the processor, and a miss need not read a column.
  struct Slot {
    std::uint16_t tag = 0;
    std::uint16_t column = 0;
  };
  static_assert(2 * max_expression_size < 1U << 16U);

  static std::uint16_t tag_of(std::uint64_t hash) {
    return static_cast<std::uint16_t>(hash >> 48U | 1U);
  }
  Slot& slot(std::uint64_t hash) { return index_[hash & (index_.size() - 1)]; }

  std::size_t vacant(const ColumnRequest& request) {
    if (columns_.size() < capacity(request)) {
      add(columns_, request);
      return columns_.size() - 1;
    }
    while (true) {
      if (++hand_ >= columns_.size()) hand_ = 0;
      ValueColumn<T>& column = *columns_[hand_];
      if (!column.was_reused && column.last_use != request.evaluation) return hand_;
      column.was_reused = false;
    }
  }

  [[gnu::noinline]] static void add(Owned& columns, const ColumnRequest& request) {
    columns.push_back(std::make_unique<ValueColumn<T>>(request.rows, request.can_fail));
  }

  Owned columns_;
  Owned scratch_;
  std::vector<Slot> index_;               // by the hash's low bits: the latest column that has them
  std::array<std::uint8_t, 4096> met_{};  // likewise: the high bits of the latest that was met
  std::size_t hand_ = 0;
};

}  // namespace mentalese::detail
