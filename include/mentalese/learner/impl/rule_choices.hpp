// A PCFG's probabilities as a term in its weights, for every learner that fits those.
#pragma once

#include <cmath>
#include <cstddef>
#include <map>
#include <utility>
#include <vector>

#include <mentalese/fitting/arithmetic.hpp>
#include <mentalese/grammar/pcfg.hpp>

namespace mentalese::detail {

// Numbers each use of a rule among the rivals that are open with it.
class RuleChoices {
 public:
  std::size_t number(const Pcfg& pcfg, Pcfg::Context context, RuleId rule) {
    Choice choice{rule, {}};
    for (const Pcfg::Option& option : pcfg.options(context)) choice.second.push_back(option.rule);
    return numbers_.try_emplace(std::move(choice), numbers_.size()).first->second;
  }

  // One for each number, given a term for each rule. Rivals that all weigh 0 are equally likely.
  [[nodiscard]] Term log_probabilities(std::vector<Term> weights) const {
    const auto check = [](std::string_view name, double x) { check_between(name, x, 0, 1e300); };
    WeightedSums own;
    WeightedSums rivals;
    Numbers even(numbers_.size());
    std::vector<const Choice*> choices(numbers_.size());
    for (const auto& [choice, number] : numbers_) choices[number] = &choice;
    for (const Choice* choice : choices) {
      even[own.size()] = -std::log(static_cast<double>(choice->second.size()));
      own.add_sum().add(choice->first);
      rivals.add_sum();
      for (const RuleId rival : choice->second) rivals.add(rival);
    }
    const Term all = single_numbers(std::move(weights), "a rule's weight", check);
    const Term total = rivals.of(all);
    const auto log_share = [](double part, double whole) {
      if (part > 0) return Partials{std::log(part / whole), 1 / part, -1 / whole};
      return Partials{whole > 0 ? impossible : 0, 0, 0};
    };
    const auto if_none = [](double whole, double x) { return Partials{whole > 0 ? 0 : x, 0, 0}; };
    return elementwise(own.of(all), total, log_share) + elementwise(total, Term(even), if_none);
  }

 private:
  using Choice = std::pair<RuleId, std::vector<RuleId>>;

  std::map<Choice, std::size_t> numbers_;
};

}  // namespace mentalese::detail
