#pragma once

// The tables that the bit-sliced evaluator reads for one block of inputs.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <mentalese/evaluate/slice_plan.hpp>
#include <mentalese/grammar/rule_table.hpp>
#include <mentalese/support/function_ref.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese::detail {

// One bit for each input of a block. Every 64-bit processor has registers this wide.
using Mask [[gnu::vector_size(16)]] = std::uint64_t;
inline constexpr std::size_t block_size = 128;

// What a quantifier ranges over, for one column of its domain.
struct Domain {
  struct Member {
    Mask present;           // the inputs whose set is this long
    std::uint32_t binding;  // its column, or the table of a predicate
  };
  struct Answer {
    Mask holds;
  };
  enum class Shortcut { none, any, all };

  std::vector<Member> members{};
  std::vector<Answer> answers{};  // by the number of members that pass
  Shortcut shortcut = Shortcut::none;
};

// What evaluating a rule needs at hand.
struct SliceOp {
  Slicing slicing;
  std::uint8_t arity;
  std::uint8_t type;      // of the variable that it reads or binds
  bool binds_itself;      // a quantifier's variable, or a let's truth
  std::uint16_t columns;  // of its nonterminal; no table has room for more
  std::uint16_t domains;  // of a quantifier, for each column of its number; 0 if it takes none
  std::uint32_t first;    // where its entries, columns or domains begin
  std::uint32_t stride;   // the entries of a predicate for each combination of its children
};

struct SliceTables {
  struct Entry {
    Mask mask;
  };

  Mask inputs{};
  std::vector<Entry> entries;
  std::vector<Domain> domains;
  std::vector<SliceOp> ops;                                 // by rule
  std::vector<bool> sliced;                                 // likewise
  std::array<std::uint32_t, Scope::max_types> arguments{};  // the column of each outer variable
};

// The tables for each block of `count` inputs. `plan` is by rule, and `input(i)` gives a copy of
// one.
std::vector<SliceTables> tabulate(const RuleTable& table, std::span<const SliceRule> plan,
                                  std::size_t count, FunctionRef<Cell(std::size_t)> input);

}  // namespace mentalese::detail

#if MENTALESE_DEFINES(evaluate)

#include <algorithm>
#include <map>
#include <utility>

namespace mentalese::detail {

class Tabulator {
 public:
  Tabulator(const RuleTable& table, std::span<const SliceRule> plan, std::vector<Cell> inputs)
      : table_(table),
        plan_(plan),
        lanes_(inputs.size()),
        columns_(table.nonterminals.size()),
        done_(table.nonterminals.size()) {
    for (std::size_t lane = 0; lane < lanes_; ++lane) set(tables.inputs, lane);
    input_.push_back(std::move(inputs));
    tables.ops.resize(plan.size());
    for (const SliceRule& rule : plan) tables.sliced.push_back(rule.slicing != Slicing::plain);
    for (std::size_t id = 0; id < plan.size(); ++id) {
      if (plan[id].slicing == Slicing::column && is_circular(id)) tables.sliced[id] = false;
    }
    for (std::size_t id = 0; id < plan.size(); ++id) describe_rule(id);
    for (std::size_t id = 0; id < plan.size(); ++id) {
      if (plan[id].slicing == Slicing::test) add_test(id);
      if (plan[id].slicing == Slicing::connective) add_connective(id);
    }
    for (std::size_t id = 0; id < plan.size(); ++id) {
      if (plan[id].slicing == Slicing::quantifier && tables.sliced[id]) add_domains(id);
    }
  }

  SliceTables tables;

 private:
  using Column = std::vector<Cell>;  // by input; null where a set has no such member

  // Past these sizes a table costs more to fill than it is likely to save.
  static constexpr std::size_t max_entries = 1U << 16U;
  static constexpr std::size_t max_new_columns = 256;

  static void set(Mask& mask, std::size_t lane) {
    mask[lane / 64] |= std::uint64_t{1} << (lane % 64);
  }

  [[nodiscard]] std::span<const NonterminalId> operands(std::size_t id) const {
    return {plan_[id].operands.data(), plan_[id].operand_count};
  }

  void describe_rule(std::size_t id) {
    const RuleInfo& rule = table_.rules[id];
    const std::size_t columns = columns_of(rule.nonterminal).size();
    NonterminalId variable = rule.nonterminal;
    for (const Child& child : rule.children()) {
      if (child.is_binder()) variable = child.variables[0];
    }
    std::size_t stride = 1;
    for (std::size_t children = 0; const NonterminalId operand : operands(id)) {
      if (operand < index_operand && ++children > rule.arity) stride *= columns_of(operand).size();
    }
    SliceOp& op = tables.ops[id];
    op = {plan_[id].slicing,
          static_cast<std::uint8_t>(rule.arity),
          static_cast<std::uint8_t>(table_.nonterminals[variable].variable_type),
          rule.kind == RuleKind::let ? plan_[id].binds_truth
                                     : std::ranges::any_of(rule.children(), &Child::is_binder),
          static_cast<std::uint16_t>(columns),
          0,
          op.first,
          static_cast<std::uint32_t>(stride)};
    if (op.slicing == Slicing::variable && plan_[id].compute != nullptr)
      tables.arguments[op.type] = op.first;
  }

  [[nodiscard]] bool makes_columns_of(std::size_t id, NonterminalId symbol) const {
    if (plan_[id].members != nullptr) return plan_[id].element == symbol;
    return plan_[id].compute != nullptr && table_.rules[id].nonterminal == symbol;
  }

  // Whether the columns of `target` are needed, however indirectly, for those that the rule makes.
  bool needs(std::size_t id, NonterminalId target, std::vector<bool>& seen) const {
    for (const NonterminalId operand : operands(id)) {
      if (operand == target) return true;
      if (operand >= index_operand || seen[operand]) continue;
      seen[operand] = true;
      for (std::size_t other = 0; other < plan_.size(); ++other) {
        if (tables.sliced[other] && makes_columns_of(other, operand) &&
            needs(other, target, seen)) {
          return true;
        }
      }
    }
    return false;
  }

  // A rule such as `Number -> (plus Number Number)` would make columns without end.
  [[nodiscard]] bool is_circular(std::size_t id) const {
    std::vector<bool> seen(columns_.size());
    return needs(id, table_.rules[id].nonterminal, seen);
  }

  const std::vector<Column>& columns_of(NonterminalId symbol) {
    if (symbol >= index_operand) return input_;
    if (done_[symbol]) return columns_[symbol];
    for (std::size_t id = 0; id < plan_.size(); ++id) {
      if (!tables.sliced[id] || !makes_columns_of(id, symbol)) continue;
      if (plan_[id].members == nullptr) {
        add_computed_columns(id, symbol);
      } else if (operands(id)[0] == symbol) {
        tables.sliced[id] = false;
      } else {
        add_member_columns(id, symbol);
      }
    }
    done_[symbol] = true;
    return columns_[symbol];
  }

  // The number of combinations of a rule's operands, or more than `max_entries`.
  std::size_t combinations(std::size_t id) {
    std::size_t count = 1;
    for (const NonterminalId operand : operands(id)) {
      count = std::min(count * columns_of(operand).size(), max_entries + 1);
    }
    return count;
  }

  // Calls `use(lane, values)` for each input on which the combination of operands exists.
  template <class Use>
  void for_each_lane(std::size_t id, std::size_t combination, const Use& use) {
    const std::size_t count = operands(id).size();
    std::array<const Column*, 2 * max_arity> chosen{};
    for (std::size_t i = count; i-- > 0;) {
      const std::vector<Column>& options = columns_of(operands(id)[i]);
      chosen[i] = &options[combination % options.size()];
      combination /= options.size();
    }
    std::array<const void*, 2 * max_arity> values{};
    for (std::size_t lane = 0; lane < lanes_; ++lane) {
      bool exists = true;
      for (std::size_t i = 0; i < count; ++i) {
        values[i] =
            operands(id)[i] == index_operand ? &table_.rules[id].index : (*chosen[i])[lane].get();
        exists = exists && values[i] != nullptr;
      }
      if (exists) use(lane, values.data());
    }
  }

  void add_computed_columns(std::size_t id, NonterminalId symbol) {
    const std::size_t count = combinations(id);
    tables.sliced[id] = count <= max_new_columns;
    tables.ops[id].first = static_cast<std::uint32_t>(columns_[symbol].size());
    for (std::size_t i = 0; i < count && tables.sliced[id]; ++i) {
      Column& column = columns_[symbol].emplace_back(lanes_);
      for_each_lane(id, i, [&](std::size_t lane, const void* const* values) {
        column[lane] = plan_[id].compute(plan_[id].function, values);
      });
    }
  }

  void add_member_columns(std::size_t id, NonterminalId symbol) {
    const NonterminalId set_symbol = operands(id)[0];
    if (domains_.contains({set_symbol, symbol})) return;  // quantifiers share their members
    const std::vector<Column>& sets = columns_of(set_symbol);
    for (const Column& set_column : sets) {
      Domain domain;
      const std::size_t first = columns_[symbol].size();
      for (std::size_t lane = 0; lane < lanes_; ++lane) {
        if (!set_column[lane]) continue;
        std::vector<Cell> members = plan_[id].members(set_column[lane].get());
        while (domain.members.size() < members.size()) {
          domain.members.push_back({Mask{}, static_cast<std::uint32_t>(columns_[symbol].size())});
          columns_[symbol].emplace_back(lanes_);
        }
        for (std::size_t offset = 0; offset < members.size(); ++offset) {
          columns_[symbol][first + offset][lane] = std::move(members[offset]);
          set(domain.members[offset].present, lane);
        }
      }
      domains_[{set_symbol, symbol}].push_back(std::move(domain));
    }
  }

  void add_test(std::size_t id) {
    const std::size_t count = combinations(id);
    tables.sliced[id] = count <= max_entries;
    tables.ops[id].first = static_cast<std::uint32_t>(tables.entries.size());
    for (std::size_t i = 0; i < count && tables.sliced[id]; ++i) {
      Mask mask{};
      for_each_lane(id, i, [&](std::size_t lane, const void* const* values) {
        if (plan_[id].test(plan_[id].function, values)) set(mask, lane);
      });
      tables.entries.push_back({mask});
    }
  }

  // A connective is the exclusive or of some conjunctions of its children. Entry i is set if that
  // of the children in the bits of i is among them. There are at least four, as for two children.
  void add_connective(std::size_t id) {
    tables.ops[id].first = static_cast<std::uint32_t>(tables.entries.size());
    for (std::size_t term = 0; term < std::max(4U, 1U << table_.rules[id].arity); ++term) {
      bool has_it = false;
      for (std::size_t part = 0; part <= term; ++part) {
        if ((part & ~term) == 0 && plan_[id].connect(plan_[id].function, part)) has_it = !has_it;
      }
      tables.entries.push_back({has_it ? ~Mask{} : Mask{}});
    }
  }

  Domain terminal_domain(std::size_t id) {
    Domain domain;
    for (std::size_t other = 0; other < plan_.size(); ++other) {
      if (!plan_[other].is_terminal || table_.rules[other].nonterminal != operands(id)[0]) continue;
      domain.members.push_back({tables.inputs, tables.ops[other].first});
      if (!tables.sliced[other]) tables.sliced[id] = false;
    }
    return domain;
  }

  void add_domains(std::size_t id) {
    tables.ops[id].first = static_cast<std::uint32_t>(tables.domains.size());
    const std::vector<Domain> domains = plan_[id].members == nullptr
                                            ? std::vector{terminal_domain(id)}
                                            : domains_[{operands(id)[0], plan_[id].element}];
    const bool has_number = operands(id).size() > 1;
    tables.ops[id].domains = static_cast<std::uint16_t>(has_number ? domains.size() : 0);
    // Without a number, the inputs stand in as one column that is never null.
    for (const Column& numbers : has_number ? columns_of(operands(id)[1]) : input_) {
      for (const Domain& domain : domains)
        add_answers(plan_[id], numbers, tables.domains.emplace_back(domain));
    }
  }

  void add_answers(const SliceRule& rule, const Column& numbers, Domain& domain) const {
    domain.answers.resize(domain.members.size() + 1);
    bool is_any = true;
    bool is_all = true;
    for (std::size_t lane = 0; lane < lanes_; ++lane) {
      int total = 0;
      for (const auto& member : domain.members) {
        total += static_cast<int>((member.present[lane / 64] >> (lane % 64)) & 1U);
      }
      for (int passing = 0; passing <= total && numbers[lane]; ++passing) {
        const bool holds = rule.decide(rule.function, numbers[lane].get(), passing, total);
        if (holds) set(domain.answers[static_cast<std::size_t>(passing)].holds, lane);
        is_any = is_any && holds == (passing > 0);
        is_all = is_all && holds == (passing == total);
      }
    }
    if (is_all) domain.shortcut = Domain::Shortcut::all;
    if (is_any) domain.shortcut = Domain::Shortcut::any;
  }

  const RuleTable& table_;
  std::span<const SliceRule> plan_;
  std::size_t lanes_;
  std::vector<Column> input_;
  std::vector<std::vector<Column>> columns_;  // by nonterminal
  std::vector<bool> done_;
  std::map<std::pair<NonterminalId, NonterminalId>, std::vector<Domain>>
      domains_;  // by set, member
};

MENTALESE_INLINE std::vector<SliceTables> tabulate(const RuleTable& table,
                                                   std::span<const SliceRule> plan,
                                                   std::size_t count,
                                                   FunctionRef<Cell(std::size_t)> input) {
  std::vector<SliceTables> blocks;
  for (std::size_t first = 0; first < count; first += block_size) {
    std::vector<Cell> cells;
    for (std::size_t i = first; i < std::min(first + block_size, count); ++i) {
      cells.push_back(input(i));
    }
    blocks.push_back(Tabulator(table, plan, std::move(cells)).tables);
  }
  return blocks;
}

}  // namespace mentalese::detail

#endif
