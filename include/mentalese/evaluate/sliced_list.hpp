#pragma once

// The bit-sliced evaluator of one list of inputs. It reads only tables, so it serves every grammar.
//
// A gate is a unit rule, or a connective of up to two children. A part of an expression is a
// subtree with nothing but gates above it. Each part gets a row of masks, one for each block, so a
// gate is one plain loop however long the list. The parts that are not gates go to `SliceRun`.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <boost/align/aligned_allocator.hpp>

#include <mentalese/evaluate/slice_tables.hpp>
#include <mentalese/expression/expression.hpp>
#include <mentalese/support/bits.hpp>
#include <mentalese/support/prebuilt.hpp>
#include <mentalese/support/vectors.hpp>

namespace mentalese::detail {

// What an expression makes of each of its parts. When one is replaced, the whole flips on just
// those inputs where the part flips and matters.
struct PartCache {
  bool is_current = false;
  std::vector<SliceTables::Entry> values;  // by position, then block, as is the next
  std::vector<SliceTables::Entry> matters;
  std::vector<std::uint16_t> holders;  // by position: the smallest part that holds the node
  // Working storage.
  std::vector<const SliceTables::Entry*> rows;
  std::vector<std::uint16_t> gates;
  std::vector<Node> edited_part;
};

class SlicedList {
 public:
  // `table` must outlive it.
  SlicedList(const RuleTable& table, std::vector<SliceTables> blocks, std::size_t count);

  [[nodiscard]] bool slices(Subtree nodes) const {
    return !has_plain_rules_ || std::ranges::none_of(nodes, [&](const Node& node) {
      return rules_[node.rule].is_plain;
    });
  }

  // Each writes an extension and returns true, or declines. The second fills the cache if need be.
  bool operator()(const Expression& expression, Bits& extension) const;
  bool edited(const Expression& expression, const Edit& edit, PartCache& cache,
              Bits& extension) const;

  const RuleTable& table;
  const std::size_t inputs;

 private:
  using Entry = SliceTables::Entry;

  struct Rule {
    std::array<std::uint64_t, 4> terms{};  // of a gate, as `Tabulator` gives them
    // By block. It means nothing but for a leaf that is a truth value.
    std::vector<Entry, boost::alignment::aligned_allocator<Entry, 64>> row{};
    std::uint8_t gate_arity = 0;
    bool is_leaf = false;
    bool is_compound = true;  // neither that nor a gate
    bool is_plain = false;
  };

  // Where `evaluate_parts` writes, for the blocks from `first` on.
  struct Room {
    std::size_t first;
    Entry* values;
    const Entry** rows;
    std::uint16_t* gates;
  };

  // Gives the gates, outermost first. `width` is the number of blocks, which may be a constant.
  std::span<const std::uint16_t> evaluate_parts(Subtree nodes, auto width, Room room) const;
  void evaluate_in_rows(Subtree nodes, Bits& extension) const;
  void fill(const Expression& expression, PartCache& cache) const;
  void write(std::size_t block, Mask mask, Bits& extension) const;

  std::vector<SliceTables> blocks_;
  std::vector<Rule> rules_;
  bool has_plain_rules_ = false;
  bool has_quantifiers_ = false;
  bool prefers_rows_ = true;
};

// The list of `count` inputs, given the plan of each declared rule. `table` has the members of any
// families, and `kept` is a table of the same grammar that outlives the result.
std::shared_ptr<const SlicedList> slice(const RuleTable& table, const RuleTable& kept,
                                        std::span<const SliceRule> declared, std::size_t count,
                                        FunctionRef<Cell(std::size_t)> input);

}  // namespace mentalese::detail

#if MENTALESE_DEFINES(evaluate)

#include <mentalese/evaluate/impl/slice_run.hpp>

namespace mentalese::detail {

inline constexpr std::size_t max_nodes_in_rows = 512;

inline void connect_rows(std::array<std::uint64_t, 4> terms, const std::uint64_t* a,
                         const std::uint64_t* b, std::size_t count, std::uint64_t* __restrict out) {
  for (std::size_t i = 0; i < count; ++i)
    out[i] = terms[0] ^ (a[i] & terms[1]) ^ (b[i] & (terms[2] ^ (a[i] & terms[3])));
}

MENTALESE_INLINE SlicedList::SlicedList(const RuleTable& its_table, std::vector<SliceTables> blocks,
                                        std::size_t count)
    : table(its_table), inputs(count), blocks_(std::move(blocks)), rules_(table.rules.size()) {
  for (RuleId id = 0; id < table.rule_count() && !blocks_.empty(); ++id) {
    Rule& rule = rules_[id];
    const SliceOp& op = blocks_[0].ops[id];
    const bool is_truth = table.nonterminals[table.rules[id].nonterminal].is_boolean;
    rule.is_leaf = is_truth && op.slicing == Slicing::test && op.arity == 0;
    for (const SliceTables& block : blocks_) {
      if (!block.sliced[id]) has_plain_rules_ = rule.is_plain = true;
      rule.row.push_back(rule.is_leaf ? block.entries[block.ops[id].first] : Entry{});
    }
    if (op.slicing == Slicing::unit || (op.slicing == Slicing::connective && op.arity <= 2))
      rule.gate_arity = op.arity;
    if (op.slicing == Slicing::unit) rule.terms[1] = ~std::uint64_t{0};
    for (std::size_t i = 0; i < 4 && op.slicing == Slicing::connective; ++i)
      rule.terms[i] = blocks_[0].entries[op.first + i].mask[0];

    rule.is_compound = rule.gate_arity == 0 && !rule.is_leaf;
    has_quantifiers_ = has_quantifiers_ || op.slicing == Slicing::quantifier;
    // On one block, rows gain only by taking no branch, and a compound part takes one.
    if (is_truth && rule.is_compound && blocks_.size() == 1) prefers_rows_ = false;
  }
}

inline void SlicedList::write(std::size_t block, Mask mask, Bits& extension) const {
  mask &= blocks_[block].inputs;
  extension.words()[2 * block] = mask[0];
  extension.words()[2 * block + 1] = mask[1];
}

std::span<const std::uint16_t> SlicedList::evaluate_parts(Subtree nodes, auto width,
                                                          Room room) const {
  const Rule* const rules = rules_.data();
  std::size_t count = 0;
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    const Rule& rule = rules[nodes[at].rule];
    // No branch tells a gate from a leaf, since the processor could not predict it.
    room.rows[at] = &rule.row[room.first];
    room.gates[count] = static_cast<std::uint16_t>(at);
    count += rule.gate_arity > 0 ? 1 : 0;
    if (!rule.is_compound) [[likely]]
      continue;
    Entry* const own = room.values + at * width;
    room.rows[at] = own;
    for (std::size_t i = 0; i < width; ++i)
      own[i].mask = SliceRun(blocks_[room.first + i]).truth(&nodes[at]);
    at += nodes[at].size - 1U;
  }
  const auto run_gates = [=] {
    for (std::size_t gate = count; gate-- > 0;) {
      const std::size_t at = room.gates[gate];
      const Rule& rule = rules[nodes[at].rule];
      const auto* const a = reinterpret_cast<const std::uint64_t*>(room.rows[at + 1]);
      const auto* const b = reinterpret_cast<const std::uint64_t*>(
          room.rows[at + 1 + (rule.gate_arity - std::size_t{1}) * nodes[at + 1].size]);
      room.rows[at] = room.values + at * width;
      connect_rows(rule.terms, a, b, 2 * width,
                   reinterpret_cast<std::uint64_t*>(room.values + at * width));
    }
  };
  width == 1 ? run_gates() : with_wide_vectors(run_gates);
  return {room.gates, count};
}

[[gnu::noinline]] inline void SlicedList::evaluate_in_rows(Subtree nodes, Bits& extension) const {
  // Uninitialised: this is the hot path.
  alignas(64) std::array<Entry, 4 * max_nodes_in_rows> values;
  std::array<const Entry*, max_nodes_in_rows> rows;
  std::array<std::uint16_t, max_nodes_in_rows> gates;
  Room room{0, values.data(), rows.data(), gates.data()};
  if (blocks_.size() == 1) {
    evaluate_parts(nodes, std::integral_constant<std::size_t, 1>{}, room);
    return write(0, rows[0]->mask, extension);
  }
  for (std::size_t width = 0; room.first < blocks_.size(); room.first += width) {
    width = std::min(values.size() / std::bit_ceil(nodes.size()), blocks_.size() - room.first);
    evaluate_parts(nodes, width, room);
    std::memcpy(&extension.words()[2 * room.first], rows[0], width * sizeof(Entry));
    write(room.first + width - 1, rows[0][width - 1].mask, extension);
  }
}

MENTALESE_INLINE bool SlicedList::operator()(const Expression& expression, Bits& extension) const {
  check_grammar(expression, table);
  if (extension.size() != inputs) extension = Bits(inputs);
  if (!slices(expression.nodes())) return false;
  if (prefers_rows_ && expression.size() <= max_nodes_in_rows) {
    evaluate_in_rows(expression.nodes(), extension);
  } else {
    for (std::size_t i = 0; i < blocks_.size(); ++i)
      write(i, SliceRun(blocks_[i]).truth(&expression[0]), extension);
  }
  return true;
}

[[gnu::noinline]] inline void SlicedList::fill(const Expression& expression,
                                               PartCache& cache) const {
  check_grammar(expression, table);
  const std::size_t width = blocks_.size();
  // There is room for any chain with the default size cap, so that its steps allocate nothing.
  if (const std::size_t room = std::max<std::size_t>(expression.size(), 64);
      cache.rows.size() < room) {
    cache.values.resize(room * width);
    cache.matters.resize(room * width);
    cache.rows.resize(room);
    cache.holders.resize(room);
    cache.gates.resize(room);
  }
  const auto gates = evaluate_parts(
      expression.nodes(), width, {0, cache.values.data(), cache.rows.data(), cache.gates.data()});
  std::fill_n(cache.holders.begin(), expression.size(), 0);
  std::fill_n(cache.matters.begin(), width, Entry{~Mask{}});
  for (const std::size_t at : gates) {
    const Rule& rule = rules_[expression[at].rule];
    const std::size_t a = at + 1;
    const std::size_t b = a + (rule.gate_arity - std::size_t{1}) * expression[a].size;
    cache.holders[a] = static_cast<std::uint16_t>(a);
    cache.holders[b] = static_cast<std::uint16_t>(b);
    for (std::size_t i = 0; i < width; ++i) {
      const Mask whole = cache.matters[at * width + i].mask;

      // An only child is both `a` and `b`, so `a` is written last.
      cache.matters[b * width + i].mask =
          whole & (rule.terms[2] ^ (cache.rows[a][i].mask & rule.terms[3]));
      cache.matters[a * width + i].mask =
          whole & (rule.terms[1] ^ (cache.rows[b][i].mask & rule.terms[3]));
    }
  }
  std::uint16_t holder = 0;
  for (std::size_t at = 0; at < expression.size(); ++at) {
    cache.holders[at] = holder = std::max(holder, cache.holders[at]);
    const Rule& rule = rules_[expression[at].rule];
    if (rule.is_leaf) std::ranges::copy(rule.row, &cache.values[at * width]);
  }
  cache.is_current = true;
}

// With quantifiers, parts are few and large, and caching them costs more than it saves.
MENTALESE_INLINE bool SlicedList::edited(const Expression& expression, const Edit& edit,
                                         PartCache& cache, Bits& extension) const {
  if (has_quantifiers_ || blocks_.empty() || !slices(expression.nodes()) || !slices(edit.nodes))
    return false;
  if (!cache.is_current) fill(expression, cache);
  if (extension.size() != inputs) extension = Bits(inputs);
  const std::size_t holder = cache.holders[edit.position];
  const Node* fresh = edit.nodes.data();
  if (holder != edit.position) {
    const Subtree part = expression.subtree(holder);
    const std::size_t room = std::max<std::size_t>(part.size() + edit.nodes.size(), 128);
    if (cache.edited_part.size() < room) cache.edited_part.resize(room);
    copy_edited(part, {edit.position - holder, edit.nodes}, cache.edited_part.data());
    fresh = cache.edited_part.data();
  }
  for (std::size_t i = 0, at = holder * blocks_.size(); i < blocks_.size(); ++i, ++at) {
    const Mask flips = SliceRun(blocks_[i]).truth(fresh) ^ cache.values[at].mask;
    write(i, cache.values[i].mask ^ (flips & cache.matters[at].mask), extension);
  }
  return true;
}

MENTALESE_INLINE std::shared_ptr<const SlicedList> slice(const RuleTable& table,
                                                         const RuleTable& kept,
                                                         std::span<const SliceRule> declared,
                                                         std::size_t count,
                                                         FunctionRef<Cell(std::size_t)> input) {
  std::vector<SliceRule> plan;
  for (const RuleInfo& rule : table.rules) plan.push_back(declared[rule.origin]);
  return std::make_shared<const SlicedList>(kept, tabulate(table, plan, count, input), count);
}

}  // namespace mentalese::detail

#endif
