#pragma once

// The summed probability of all the expressions that have each behaviour, and its gradient.
//
// The masses are the least solution of m[place, behaviour] = the sum, over each way and each
// combination of children that give it, of their product. Plain iteration crawls near a critical
// grammar, but only in each place's total. So `Branching` finds the totals, and the iteration is
// over shares of them, in the grammar conditioned on ending.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/grammar/impl/branching.hpp>
#include <mentalese/inference/impl/convolution.hpp>
#include <mentalese/inference/impl/subtree_table.hpp>
#include <mentalese/support/series.hpp>

namespace mentalese::detail {

// Up to so many inputs, connectives of two Boolean children are summed for every truth table.
inline constexpr std::size_t max_summed_inputs = 16;
// Other rules are summed over each combination of their children's behaviours, up to so many.
inline constexpr std::size_t max_summed_combinations = 20'000'000;

class BehaviourSums {
 public:
  using Numbers = std::vector<double>;

  // One way of the table, as a map from its children's shares to its place's.
  struct Product {
    Pcfg::Context context;
    RuleId rule;
    double share;
    std::vector<std::uint32_t> results{};      // for each combination of children, the last fastest
    std::optional<Convolution> convolution{};  // or else
  };

  struct Solution {
    Branching conditioned;
    double total;                 // of the root
    std::vector<Numbers> shares;  // by place, and then by entry
  };

  // Whether any number of pairs can be summed, so that the table need not count them.
  static bool convolves(const SubtreeTable& table, const SubtreeTable::Way& way) {
    const auto has_bits = [&](std::uint32_t at) {
      return table.places[at].compares && table.behaviours.has_bits(table.places[at].nonterminal);
    };
    return way.children.size() == 2 && table.behaviours.inputs <= max_summed_inputs &&
           has_bits(way.place) && std::ranges::all_of(way.children, has_bits);
  }

  // Throws if the table already has too many combinations to sum.
  static void check_size(const SubtreeTable& table) {
    double count = 0;
    for (const auto& way : table.ways)
      count += convolves(table, way) ? 0 : combinations(table, way);
    if (count <= max_summed_combinations) return;
    throw Error("there are too many behaviours to sum: their parts combine in over ",
                max_summed_combinations, " ways; use fewer inputs, or take the likeliest ones");
  }

  // The table must be complete.
  explicit BehaviourSums(SubtreeTable& table)
      : grammar(table.grammar), truth_tables_(table.places.size()) {
    check_size(table);
    for (const auto& place : table.places) sizes_.push_back(place.entries.size());
    for (SubtreeTable::Way& way : table.ways) {
      const RuleId rule = way.recipe.node.rule;
      productions_.push_back({way.place,
                              rule,
                              way.probability * way.share,
                              {way.children.begin(), way.children.end()}});
      Product& product =
          products.emplace_back(Product{table.places[way.place].context, rule, way.share});
      const double steps = std::pow(3, table.behaviours.inputs);
      if (convolves(table, way) && combinations(table, way) > std::max(1000.0, steps)) {
        product.convolution = convolution_of(table, way);
        if (product.convolution->is_parity()) noise_ = Convolution::parity_error;
      } else {
        product.results = results_of(table, way);
      }
    }
  }

  // Takes the log probability of each product's rule, or none for the grammar's own.
  [[nodiscard]] Solution solve(std::span<const double> log_probabilities = {}) const {
    std::vector<Branching::Production> all = productions_;
    for (std::size_t i = 0; i < log_probabilities.size(); ++i)
      all[i].probability = std::exp(log_probabilities[i]) * products[i].share;
    const Numbers totals = Branching(all, sizes_.size()).mass(1);
    if (!(totals[0] > 0)) throw DomainError("these weights leave the grammar with no expression");
    for (auto& one : all)
      one.probability =
          totals[one.state] > 0 ? Branching::term(one, totals) / totals[one.state] : 0;
    Solution solution{{std::move(all), sizes_.size()}, totals[0], zeros()};
    iterate([&] { return sweep(solution); });
    return solution;
  }

  // From the slope for the mass of each of the root's entries, that for each log probability.
  [[nodiscard]] Numbers pull_back(const Solution& solution, const Numbers& slopes) const {
    const auto& [conditioned, total, shares] = solution;
    std::vector<Numbers> by_share = zeros();
    Numbers by_rule(products.size());
    iterate([&] {
      std::vector<Numbers> next = zeros();
      next[0] = slopes;
      for (std::size_t i = 0; i < products.size(); ++i)
        by_rule[i] = pull_through(i, solution, by_share[productions_[i].state], next);
      return settle_slopes(solution.shares, std::move(next), by_share);
    });
    // The totals move with the weights only if some draws never end.
    Numbers by_total(sizes_.size());
    by_total[0] = dot(slopes, shares[0]);
    for (std::size_t i = 0; i < products.size(); ++i) {
      for (const std::size_t child : productions_[i].children) by_total[child] += by_rule[i];
    }
    const auto visits = total < 1 - 1e-7 ? conditioned.visits(by_total) : std::nullopt;
    for (std::size_t i = 0; const auto& one : conditioned.productions) {
      by_rule[i] = total * (by_rule[i] + (visits ? (*visits)[one.state] * one.probability : 0));
      ++i;
    }
    return by_rule;
  }

  const Pcfg grammar;
  std::vector<Product> products;

 private:
  static constexpr double tolerance = 1e-12;

  static double combinations(const SubtreeTable& table, const SubtreeTable::Way& way) {
    double count = 1;
    for (const std::uint32_t child : way.children)
      count *= static_cast<double>(table.places[child].entries.size());
    return count;
  }

  static void iterate(FunctionRef<bool()> has_settled) {
    for (int round = 0; !has_settled(); ++round) {
      if (round == 20'000)
        throw DomainError("the sums over expressions do not converge at these weights");
    }
  }

  static std::vector<std::uint32_t> results_of(SubtreeTable& table, SubtreeTable::Way& way) {
    std::vector<std::uint32_t> results;
    std::vector<Range> ranges;
    ranges.reserve(way.children.size());
    for (const std::uint32_t child : way.children)
      ranges.emplace_back(0, table.places[child].entries.size());
    const SubtreeTable::Place& place = table.places[way.place];
    if (place.compares) {
      for_each_combination(ranges, [&](const auto& children) {
        results.push_back(table.add(way, children).first);
        return true;
      });
      return results;
    }
    results.resize(static_cast<std::size_t>(combinations(table, way)));
    for (std::uint32_t entry = 0; entry < place.entries.size(); ++entry) {
      if (place.entries[entry].way != way.recipe.way) continue;
      std::size_t at = 0;
      const SubtreeTable::Children children = table.children_of(place.entries[entry]);
      for (std::size_t i = 0; i < ranges.size(); ++i) at = at * ranges[i].second + children[i];
      results[at] = entry;
    }
    return results;
  }

  // Tries the rule on children that have each pair of values on each input.
  Convolution convolution_of(SubtreeTable& table, SubtreeTable::Way& way) {
    inputs_ = table.behaviours.inputs;
    for (const std::uint32_t place : {way.place, way.children[0], way.children[1]}) {
      truth_tables_[place].clear();
      for (Bits bits; const auto& entry : table.places[place].entries) {
        table.behaviours.extension(entry.behaviour, bits);
        truth_tables_[place].push_back(static_cast<std::uint32_t>(bits.words()[0]));
      }
    }
    std::vector<Convolution::Connective> connectives(inputs_);
    for (std::size_t i = 0; i < 4 * inputs_; ++i) {
      const std::size_t input = i / 4;
      const auto any = [&](std::size_t child, std::size_t value) {
        const auto& all = truth_tables_[way.children[child]];
        const auto found =
            std::ranges::find_if(all, [&](auto one) { return (one >> input & 1U) == value; });
        return found == all.end() ? 0 : static_cast<std::uint32_t>(found - all.begin());
      };
      const std::uint32_t result = table.add(way, {any(0, i / 2 % 2), any(1, i % 2)}).first;
      connectives[input][i / 2 % 2][i % 2] = truth_tables_[way.place][result] >> input & 1U;
    }
    return Convolution(std::move(connectives));
  }

  [[nodiscard]] std::vector<Numbers> zeros() const { return {sizes_.begin(), sizes_.end()}; }

  // Adds `factor` times what a convolution gives for one role, from the numbers of the other two.
  void convolve(std::size_t product, std::size_t role, std::array<const Numbers*, 3> by_role,
                double factor, Numbers& out) const {
    const auto& own = productions_[product];
    const std::array places{own.children[0], own.children[1], own.state};
    const auto spread = [&](std::size_t other) {
      Numbers all(std::size_t{1} << inputs_);
      for (std::size_t i = 0; const std::uint32_t at : truth_tables_[places[other]])
        all[at] = (*by_role[other])[i++];
      return all;
    };
    const Numbers all =
        (*products[product].convolution)(role, spread((role + 1) % 3), spread((role + 2) % 3));
    for (std::size_t i = 0; const std::uint32_t at : truth_tables_[places[role]])
      out[i++] += factor * all[at];
  }

  // Calls `visit(weight)` for each combination of all the children but the last. It gives
  // a slope for the weight, which this pulls back to those children if there is a `pulled`.
  template <class Visit>
  static double walk(std::span<const std::size_t> children, const std::vector<Numbers>& shares,
                     double weight, const Visit& visit, std::vector<Numbers>* pulled = nullptr) {
    if (children.size() <= 1) return visit(weight);
    double sum = 0;
    for (std::size_t i = 0; const double share : shares[children[0]]) {
      const double slope = walk(children.subspan(1), shares, weight * share, visit, pulled);
      if (pulled != nullptr) (*pulled)[children[0]][i++] += weight * slope;
      sum += share * slope;
    }
    return sum;
  }

  void push_through(std::size_t product, const Solution& solution, Numbers& out) const {
    const auto& [place, rule, probability, children] = solution.conditioned.productions[product];
    const std::vector<Numbers>& shares = solution.shares;
    if (products[product].convolution)
      return convolve(product, 2, {&shares[children[0]], &shares[children[1]]}, probability, out);
    const std::uint32_t* result = products[product].results.data();
    const Numbers& last = children.empty() ? certain_ : shares[children.back()];
    walk(children, shares, probability, [&](double weight) {
      for (const double share : last) out[*result++] += weight * share;
      return 0.0;
    });
  }

  // Adds to the children's slopes, and gives that for the log of the conditioned probability.
  double pull_through(std::size_t product, const Solution& solution, const Numbers& slopes,
                      std::vector<Numbers>& pulled) const {
    const auto& [place, rule, probability, children] = solution.conditioned.productions[product];
    const std::vector<Numbers>& shares = solution.shares;
    if (products[product].convolution) {
      const std::array by_role{&shares[children[0]], &shares[children[1]], &slopes};
      const double before = dot(pulled[children[0]], *by_role[0]);
      convolve(product, 0, by_role, probability, pulled[children[0]]);
      const double own = dot(pulled[children[0]], *by_role[0]) - before;
      convolve(product, 1, by_role, probability, pulled[children[1]]);
      return own;
    }
    const std::uint32_t* result = products[product].results.data();
    Numbers unused(1);
    const Numbers& last = children.empty() ? certain_ : shares[children.back()];
    Numbers& by_last = children.empty() ? unused : pulled[children.back()];
    const auto visit = [&](double weight) {
      double sum = 0;
      for (std::size_t i = 0; i < last.size(); ++i, ++result) {
        by_last[i] += weight * slopes[*result];
        sum += last[i] * slopes[*result];
      }
      return sum;
    };
    return probability * walk(children, shares, probability, visit, &pulled);
  }

  // Says whether every share, however small, has stopped moving.
  bool sweep(Solution& solution) const {
    bool has_settled = true;
    for (std::size_t place = sizes_.size(), i = products.size(); place-- > 0;) {
      Numbers next(sizes_[place]);
      for (; i > 0 && productions_[i - 1].state == place; --i) push_through(i - 1, solution, next);
      const double total = total_of(next);
      for (std::size_t k = 0; k < next.size() && total > 0; ++k) {
        const double share = std::max(next[k], 0.0) / total;
        const double change = std::abs(share - std::exchange(solution.shares[place][k], share));
        has_settled = has_settled && change <= tolerance * share + noise_;
      }
    }
    return has_settled;
  }

  // Shares sum to one, so the mean of their slopes counts for nothing, and it is what would crawl.
  static bool settle_slopes(const std::vector<Numbers>& shares, std::vector<Numbers> next,
                            std::vector<Numbers>& slopes) {
    double change = 0;
    double size = 0;
    for (std::size_t place = 0; place < shares.size(); ++place) {
      const double mean = dot(next[place], shares[place]);
      for (std::size_t k = 0; k < next[place].size(); ++k) {
        size += shares[place][k] * std::abs(next[place][k]);
        change += shares[place][k] * std::abs((next[place][k] -= mean) - slopes[place][k]);
      }
    }
    slopes = std::move(next);
    return !(change > 100 * tolerance * size);
  }

  std::vector<Branching::Production> productions_;        // by product, which are in order of place
  std::vector<std::size_t> sizes_;                        // by place
  std::vector<std::vector<std::uint32_t>> truth_tables_;  // by place and entry, where convolved
  std::size_t inputs_ = 0;
  double noise_ = 1e-300;
  Numbers certain_{1.0};  // stands for the last child of a leaf
};

}  // namespace mentalese::detail
