#pragma once

// Puts a table's subtrees together into an expression that gives all the observed outputs, where no
// one of them does: as the branches of a conditional, as the pieces of a sequence, or both. Which
// rules choose or concatenate is found by trying them.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_set>
#include <utility>
#include <vector>

#include <boost/config.hpp>
#ifndef BOOST_NO_CXX98_FUNCTION_BASE
#define BOOST_NO_CXX98_FUNCTION_BASE  // older Boosts do not know that libc++ has dropped it
#endif
#include <boost/dynamic_bitset.hpp>

#include <mentalese/inference/impl/subtree_table.hpp>

namespace mentalese::detail {

class Assembler {
 public:
  // `observed` is a behaviour that `show` serves. The table must outlive it.
  Assembler(SubtreeTable& table, BehaviourId observed) : table_(table), observed_(observed) {
    table.behaviours.show(observed, wanted_);
    // The start symbol may only pass another on.
    for (const Way& way : table.ways) {
      const RuleInfo& rule = table.grammar.table().rules[way.recipe.node.rule];
      const bool is_only = std::ranges::count(table.ways, way.place, &Way::place) == 1;
      if (way.place != place_ || !is_only || rule.kind != RuleKind::unit ||
          way.recipe.compared == 0)
        continue;
      if (!table.behaviours.has_outputs(table.places[way.children[0]].nonterminal)) continue;
      above_.push_back(way.recipe.node);
      place_ = way.children[0];
    }
    for (const Way& way : table.ways) {
      if (way.place == place_ && way.recipe.compared + 1 == 1U << way.children.size())
        consider(way);
    }
  }

  [[nodiscard]] bool has_rules() const { return !selectors_.empty() || !joiners_.empty(); }

  // Looks at so many entries of each place, the cheapest, and gives what it can make of them.
  std::vector<Expression> operator()(std::size_t entries) {
    const std::size_t before = seen_;
    for (const auto& all = table_.places[place_].entries; seen_ < std::min(entries, all.size());
         ++seen_)
      take_in(static_cast<std::uint32_t>(seen_));
    for (Selector& selector : selectors_) find_conditions(selector, entries);
    std::erase_if(joiners_, [&](const Way* way) { return !concatenates(*way, before); });
    std::vector<Expression> made;
    const auto keep = [&](const std::function<bool(std::vector<Node>&)>& write) {
      std::vector<Node> nodes = above_;
      allow(entries);
      if (!write(nodes) || nodes.size() > table_.max_size) return;
      for (std::size_t i = 0; i < above_.size(); ++i)
        nodes[i].size = static_cast<std::uint16_t>(nodes.size() - i);
      made.emplace_back(table_.grammar.table(), std::move(nodes));
    };
    const Rows all = ~Rows(wanted_.size());
    if (!joiners_.empty()) keep([&](auto& nodes) { return join(all, nodes).all(); });
    if (conditions_.empty()) return made;
    const std::size_t whole_branches = branches_.size();
    if (made.empty() && !joiners_.empty()) join_branches(entries);
    keep([&](auto& nodes) { return decide(all, nodes); });
    branches_.resize(whole_branches);
    return made;
  }

 private:
  using Way = SubtreeTable::Way;
  using Rows = boost::dynamic_bitset<std::uint64_t>;
  using Values = std::vector<std::string_view>;

  static constexpr std::size_t max_branches = 2000;
  static constexpr std::size_t max_conditions = 20'000;
  static constexpr std::size_t max_pieces = 5000;
  static constexpr std::size_t max_partial_pieces = 1000;  // which fit only some rows

  // A way of three children, of which one may choose between the others.
  struct Selector {
    const Way* way;
    std::size_t condition;
    std::size_t seen = 0;

    [[nodiscard]] std::size_t branch(bool is_first) const {
      return is_first ? (condition == 0 ? 1 : 0) : (condition == 2 ? 1 : 2);
    }
  };

  // A subtree, with the rows on which it is right.
  struct Branch {
    std::vector<Node> nodes;
    Rows rows;
  };

  // An entry, with the rows on which it chooses the first branch.
  struct Condition {
    std::uint32_t entry;
    Rows rows;
    const Selector* selector;
  };

  struct Piece {
    std::uint32_t entry;
    Values values;
    Rows rows;           // whose outputs it is part of
    std::size_t length;  // on those
  };

  void consider(const Way& way) {
    const auto own = std::ranges::count(way.children, place_);
    if (way.children.size() == 2 && own == 2) joiners_.push_back(&way);
    for (std::size_t i = 0; way.children.size() == 3 && i < 3; ++i) {
      if (own - (way.children[i] == place_ ? 1 : 0) == 2) selectors_.push_back({&way, i});
    }
  }

  [[nodiscard]] BehaviourId behaviour(std::size_t place, std::size_t entry) const {
    return table_.places[place].entries[entry].behaviour;
  }

  [[nodiscard]] Values shown(BehaviourId id) const {
    Values values;
    table_.behaviours.show(id, values);
    return values;
  }

  static Rows agreement(const Values& a, const Values& b) {
    Rows rows(a.size());
    for (std::size_t i = 0; i < a.size(); ++i) rows[i] = a[i].data() != nullptr && a[i] == b[i];
    return rows;
  }

  static bool has_failure(const Values& values) {
    return std::ranges::any_of(values, [](std::string_view one) { return one.data() == nullptr; });
  }

  // No child fails where it is lazy, so the way needs no spelling.
  Values tried(const Way& way, const SubtreeTable::Children& behaviours) {
    Recipe recipe = way.recipe;
    recipe.children = behaviours;
    Values values = shown(table_.behaviours.of(recipe, [] { return Expression(); }));
    if (table_.is_frozen()) table_.behaviours.forget();
    return values;
  }

  void take_in(std::uint32_t entry) {
    Values values = shown(behaviour(place_, entry));
    if (!selectors_.empty()) {
      Rows right = agreement(values, wanted_);
      if (!foil_ && right.none() && !has_failure(values)) foil_ = behaviour(place_, entry);
      const auto has_it = [&](const Branch& branch) { return right.is_subset_of(branch.rows); };
      if (right.any() && branches_.size() < max_branches && std::ranges::none_of(branches_, has_it))
        append(place_, entry, branches_.emplace_back(Branch{{}, std::move(right)}).nodes);
    }
    if (!joiners_.empty() && pieces_.size() < max_pieces && !has_failure(values))
      take_piece({entry, std::move(values), Rows(wanted_.size()), 0});
  }

  void take_piece(Piece piece) {
    const bool may_be_partial = !selectors_.empty() && partial_pieces_ < max_partial_pieces;
    for (std::size_t i = 0; i < wanted_.size(); ++i) {
      piece.rows[i] = wanted_[i].find(piece.values[i]) != std::string_view::npos;
      if (!piece.rows[i] && !may_be_partial) return;
      piece.length += piece.rows[i] ? piece.values[i].size() : 0;
    }
    if (piece.length == 0) return;
    partial_pieces_ += piece.rows.all() ? 0U : 1U;
    const auto longer = [&](const Piece& other) { return other.length >= piece.length; };
    const auto place = std::ranges::partition_point(pieces_, longer);
    pieces_.insert(place, std::move(piece));
  }

  // With the observed outputs in one branch, and wrong ones in the other, each row shows the
  // choice.
  void find_conditions(Selector& selector, std::size_t entries) {
    if (!foil_) return;
    const std::uint32_t place = selector.way->children[selector.condition];
    const Values wrong = shown(*foil_);
    for (; selector.seen < std::min(entries, table_.places[place].entries.size()) &&
           conditions_.size() < max_conditions;
         ++selector.seen) {
      if (table_.behaviours.fails(table_.places[place].nonterminal,
                                  behaviour(place, selector.seen)))
        continue;
      SubtreeTable::Children children{};
      children[selector.condition] = behaviour(place, selector.seen);
      children[selector.branch(true)] = observed_;
      children[selector.branch(false)] = *foil_;
      const Values values = tried(*selector.way, children);
      Rows first = agreement(values, wanted_);
      if (agreement(values, wrong) != ~first) {
        selector.seen = SIZE_MAX;  // it does something else
        return;
      }
      if (first.none() || first.all() || !splits_.insert(first[0] ? first : ~first).second)
        continue;
      conditions_.push_back(
          {static_cast<std::uint32_t>(selector.seen), std::move(first), &selector});
    }
  }

  // Tries it on the first few entries that are new.
  bool concatenates(const Way& way, std::size_t from) {
    for (std::size_t i = from; i < std::min(seen_, from + 4); ++i) {
      const Values own = shown(behaviour(place_, i));
      if (has_failure(own)) continue;
      const Values both = tried(way, {behaviour(place_, i), observed_});
      for (std::size_t row = 0; row < both.size(); ++row) {
        if (both[row] != join_text(own[row], wanted_[row])) return false;
      }
    }
    return true;
  }

  void allow(std::size_t entries) { effort_ = 64 * entries * (wanted_.size() + 8); }

  bool spend(std::size_t work) {
    effort_ -= std::min(effort_, work);
    return effort_ > 0;
  }

  void append(std::uint32_t place, std::uint32_t entry, std::vector<Node>& nodes) const {
    const Expression subtree = table_.spell(table_.places[place].entries[entry]);
    nodes.insert(nodes.end(), subtree.nodes().begin(), subtree.nodes().end());
  }

  // Takes the branch that is right on most of the rows that are left, until none are or none is.
  template <class Visit>
  static bool cover(Rows& left, const std::vector<Branch>& branches, const Visit& visit) {
    for (Rows common; left.any();) {
      const Branch* best = nullptr;
      std::size_t most = 0;
      for (const Branch& branch : branches) {
        const std::size_t count = ((common = left) &= branch.rows).count();
        if (count > most) std::tie(best, most) = std::pair(&branch, count);
      }
      if (best == nullptr) return false;
      visit(*best, static_cast<double>(most));
      left -= best->rows;
    }
    return true;
  }

  // How much is left to decide about the rows: the entropy of the branches that cover them.
  static double doubt(Rows rows, const std::vector<Branch>& branches) {
    const auto all = static_cast<double>(rows.count());
    double sum = 0;
    cover(rows, branches,
          [&](const Branch& /*branch*/, double count) { sum -= count * std::log(count / all); });
    return sum;
  }

  // Writes a decision tree that is right on the rows.
  bool decide(const Rows& rows, std::vector<Node>& nodes) {
    std::vector<Branch> branches;
    if (Rows left = rows;
        !cover(left, branches_, [&](const Branch& branch, double) { branches.push_back(branch); }))
      return false;
    if (branches.size() == 1) {
      nodes.insert(nodes.end(), branches[0].nodes.begin(), branches[0].nodes.end());
      return true;
    }
    const Condition* best = nullptr;
    double least = std::numeric_limits<double>::infinity();
    for (const Condition& condition : conditions_) {
      if (!condition.rows.intersects(rows) || rows.is_subset_of(condition.rows)) continue;
      if (!spend(branches.size() * branches.size() * (rows.num_blocks() + 8))) return false;
      const double own =
          doubt(rows & condition.rows, branches) + doubt(rows - condition.rows, branches);
      if (own < least - 1e-9) std::tie(best, least) = std::pair(&condition, own);
      if (own == 0) break;
    }
    if (best == nullptr || nodes.size() > table_.max_size) return false;
    const Selector& selector = *best->selector;
    const std::size_t first = nodes.size();
    nodes.push_back(selector.way->recipe.node);
    for (std::size_t i = 0; i < 3; ++i) {
      if (i == selector.condition) {
        append(selector.way->children[i], best->entry, nodes);
      } else if (!decide(i == selector.branch(true) ? rows & best->rows : rows - best->rows,
                         nodes)) {
        return false;
      }
    }
    nodes[first].size = static_cast<std::uint16_t>(nodes.size() - first);
    return true;
  }

  // Adds sequences to the branches until they cover every row. Each serves as many rows as it can.
  void join_branches(std::size_t entries) {
    allow(entries);
    Rows left = ~Rows(wanted_.size());
    for (const Branch& branch : branches_) left -= branch.rows;
    while (left.any()) {
      Branch best{{}, Rows(left.size())};
      for (std::size_t row = left.find_first(); row != Rows::npos; row = left.find_next(row)) {
        if (best.rows[row]) continue;
        Branch wider;
        wider.rows = join(Rows(best.rows).set(row), wider.nodes);
        if (wider.rows.any()) best = std::move(wider);
        if (best.rows.none()) return;
      }
      left -= best.rows;
      branches_.push_back(std::move(best));
    }
  }

  // Writes pieces that together are right on the rows, and gives all on which they are, or none.
  Rows join(const Rows& rows, std::vector<Node>& nodes) {
    dead_ends_.clear();
    return join(rows, ~Rows(rows.size()), wanted_, nodes);
  }

  // The pieces so far are right on `fitting`, and leave `rest` there. It tries the longest first.
  Rows join(const Rows& rows, const Rows& fitting, const Values& rest, std::vector<Node>& nodes) {
    std::uint64_t key = 0;
    for (std::size_t i = 0; i < rest.size(); ++i) key = mix(key, rows[i] ? rest[i].size() : 0);
    if (nodes.size() > table_.max_size || !dead_ends_.insert(key).second || !spend(pieces_.size()))
      return Rows(rows.size());
    const std::size_t first = nodes.size();
    for (const Piece& piece : pieces_) {
      if (!rows.is_subset_of(piece.rows) || !begins(rows, rest, piece.values)) continue;
      Values later = rest;
      Rows still = fitting;
      Rows whole = fitting;
      for (std::size_t i = 0; i < later.size(); ++i) {
        still[i] = still[i] && later[i].starts_with(piece.values[i]);
        if (still[i]) later[i].remove_prefix(piece.values[i].size());
        whole[i] = still[i] && later[i].empty();
      }
      if (rows.is_subset_of(whole)) return append(place_, piece.entry, nodes), whole;
      nodes.push_back(joiners_[0]->recipe.node);
      append(place_, piece.entry, nodes);
      whole = join(rows, still, later, nodes);
      nodes[first].size = static_cast<std::uint16_t>(nodes.size() - first);
      if (whole.any()) return whole;
      nodes.resize(first);
    }
    return Rows(rows.size());
  }

  static bool begins(const Rows& rows, const Values& wholes, const Values& parts) {
    for (std::size_t i = rows.find_first(); i != Rows::npos; i = rows.find_next(i)) {
      if (!wholes[i].starts_with(parts[i])) return false;
    }
    return true;
  }

  SubtreeTable& table_;
  BehaviourId observed_;
  Values wanted_;
  std::uint32_t place_ = 0;
  std::vector<Node> above_;  // the unit rules that lead there
  std::size_t seen_ = 0;     // of its entries
  std::size_t effort_ = 0;   // that is left for this try

  std::vector<Selector> selectors_;
  std::optional<BehaviourId> foil_;  // wrong on every row
  std::vector<Branch> branches_;
  std::vector<Condition> conditions_;
  std::set<Rows> splits_;

  std::vector<const Way*> joiners_;
  std::vector<Piece> pieces_;  // longest first
  std::size_t partial_pieces_ = 0;
  std::unordered_set<std::uint64_t> dead_ends_;
};

}  // namespace mentalese::detail
