#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include <mentalese/grammar/pcfg.hpp>
#include <mentalese/hlot/program.hpp>
#include <mentalese/support/check.hpp>

namespace mentalese::hlot {

/// The probabilities of the two flags.
struct ThetaPrior {
  double orient = 0.655;
  double seen = 0.0177;

  /// Throws unless both are from 0 to 1.
  void check() const {
    check_probability("the probability 'orient'", orient);
    check_probability("the probability 'seen'", seen);
  }

  /// The log probability of a setting. Throws as `check` does.
  [[nodiscard]] double log_probability(Theta theta) const {
    check();
    return std::log((theta.orient ? orient : 1 - orient) * (theta.seen ? seen : 1 - seen));
  }
};

/// The probabilities of the rules and flags, and the caps. The defaults are the preset `theta`.
struct Parameters {
  /// That another let comes before the output.
  double let = 0.5;
  /// That a let binds a constant, and not a sample.
  double constant = 0.5;
  /// That one more variable is subtracted from a set.
  double minus = 0.5;
  /// That a slot holds a constant, and not a variable.
  double literal = 0;
  ThetaPrior theta{};
  /// The most lets. By default each slot can have its own, and there can be three.
  std::optional<std::size_t> max_lets{};
  /// The most subtractions from one set. By default a part can differ from all those before it,
  /// and there can be two.
  std::optional<std::size_t> max_minus{};

  /// The cap on lets, for objects of `length` slots.
  [[nodiscard]] std::size_t most_lets(std::size_t length) const {
    return max_lets.value_or(std::max<std::size_t>(3, length));
  }
  /// The cap on subtractions, for objects of `length` slots.
  [[nodiscard]] std::size_t most_minus(std::size_t length) const {
    return max_minus.value_or(std::max<std::size_t>(3, most_lets(length)) - 1);
  }
};

/// The parameters called `uniform`, `theta`, `minimal` or `figure4`. All but the first were
/// calibrated to the paper's Figure 4, not to people.
inline Parameters preset(std::string_view name) {
  if (name == "uniform") return {.theta = {0.5, 0.5}};
  if (name == "theta") return {};
  if (name == "minimal") return {0.784, 0.488, 0.591, 0, {0.653, 0.0158}};
  if (name == "figure4") return {0.869, 0.528, 0.660, 0.088, {0.649, 0.0148}};
  throw Error("there is no preset '", name, "': choose uniform, theta, minimal or figure4");
}

namespace detail {

inline void check_parameters(const Parameters& given) {
  check_probability("the probability 'let'", given.let);
  check_probability("the probability 'constant'", given.constant);
  check_probability("the probability 'minus'", given.minus);
  check_probability("the probability 'literal'", given.literal);
  given.theta.check();
  if (given.max_lets && (*given.max_lets == 0 || *given.max_lets > max_length)) {
    throw Error("max_lets must be from 1 to ", max_length, ", but is ", *given.max_lets);
  }
  if (given.max_minus && *given.max_minus > max_length) {
    throw Error("max_minus must be at most ", max_length, ", but is ", *given.max_minus);
  }
}

}  // namespace detail

/// The prior over programs whose rows have `length` slots, over an alphabet of `parts`. `table` is
/// that of `Rules` or `Language`, or of a grammar that extends one. Added rules keep their declared
/// weights and are capped at 1; and since they may lengthen a row, it may then have fewer slots.
/// Throws for any other table, or if a size, cap or probability is out of range.
inline Pcfg capped_grammar(const RuleTable& table, const Parameters& given, std::size_t parts,
                           std::size_t length) {
  detail::check_parameters(given);
  if (parts == 0 || parts > max_parts || length == 0 || length > max_length) {
    throw Error("objects must have from 1 to ", max_length, " slots and 1 to ", max_parts,
                " possible parts, but have ", length, " and ", parts);
  }
  std::map<std::string, std::size_t> caps;
  for (RuleId id = 0; id < table.rule_count(); ++id) caps[describe(table, id)] = 1;
  std::set<std::string> own;  // a probability of 0 or 1 must still leave a program a way to end
  for (RuleId id = 0; id < rule_table<Rules>.rule_count(); ++id) {
    caps.erase(*own.insert(describe(rule_table<Rules>, id)).first);
  }
  const double last = caps.empty() ? 0 : 1;  // at 0, a row goes on to its cap
  caps.insert({{"BODY -> (let PART BODY)", given.most_lets(length) - 1},
               {"SET -> (minus SET VARIABLE)", given.most_minus(length)},
               {"ROW -> (concatenate SLOT ROW)", length - 1}});
  return Pcfg(table)
      .with_last_resorts(own)
      .with_caps(caps)
      .with_constants({{"PART -> <constant>", parts}, {"SLOT -> <literal>", parts}})
      .with_weights({{"BODY -> (let PART BODY)", given.let},
                     {"BODY -> (output ROW)", 1 - given.let},
                     {"PART -> <constant>", given.constant},
                     {"PART -> (sample SET)", 1 - given.constant},
                     {"SET -> (minus SET VARIABLE)", given.minus},
                     {"SET -> A", 1 - given.minus},
                     {"SLOT -> <literal>", given.literal},
                     {"SLOT -> VARIABLE", 1 - given.literal},
                     {"ROW -> (last SLOT)", last}});
}

}  // namespace mentalese::hlot
