#pragma once

// A fit for each person, under a normal prior that they share and that is fitted along with them.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <mentalese/fitting/curvature.hpp>
#include <mentalese/study/impl/list_model.hpp>

namespace mentalese::detail {

// The 95% interval of a parameter whose coordinate is normal.
inline Interval interval_about(const Parameter& parameter, double x, double variance) {
  const auto at = [&](double z) {
    return constrain(parameter, x + z * std::sqrt(variance)).parameter.value;
  };
  const double first = at(-1.96);
  const double second = at(1.96);
  return {std::min(first, second), std::max(first, second)};
}

// Of one parameter's coordinate, over people.
struct SharedPrior {
  double mean;
  double variance = 1;
};

class PersonFitter {
 public:
  // Parameters that have a prior of their own, as the rules' weights do, stay at the `group`'s.
  PersonFitter(const Term& log_likelihood, const Values& group)
      : posterior_(log_likelihood), log_likelihood_(log_likelihood) {
    Values start;
    for (const Parameter& parameter : posterior_.parameters()) {
      if (!parameter.log_prior) own_.push_back(start.size());
      start[parameter.name] = group.at(parameter.name);
    }
    all_ = posterior_.coordinates(start);
    for (const std::size_t i : own_) x_.push_back(all_[i]);
    variances_.assign(x_.size(), 1);
  }

  // Calls `visit(parameter, coordinate, variance)` for each that is the person's own.
  template <class Visit>
  void for_each_own(const Visit& visit) const {
    for (std::size_t k = 0; k < own_.size(); ++k)
      visit(posterior_.parameters()[own_[k]], x_[k], variances_[k]);
  }

  PersonFit fit(const std::map<std::string, SharedPrior>& shared,
                const OptimiserSettings& settings) {
    std::vector<SharedPrior> priors;
    priors.reserve(own_.size());
    for (const std::size_t i : own_) priors.push_back(shared.at(posterior_.parameters()[i].name));
    const auto log_kernel = [&](std::size_t k, double x) {
      return -std::pow(x - priors[k].mean, 2) / (2 * priors[k].variance);
    };
    const Objective objective = [&](std::span<const double> x, std::span<double> gradient) {
      Numbers slopes(all_.size());
      double sum = posterior_.of_parameters()(with(x), slopes);
      for (std::size_t k = 0; k < x.size(); ++k) {
        sum += log_kernel(k, x[k]);
        gradient[k] = slopes[own_[k]] - (x[k] - priors[k].mean) / priors[k].variance;
      }
      return sum;
    };
    const Optimum best = maximise(objective, x_, settings);
    x_ = best.x;
    const std::optional<Peak> peak = peak_at(objective, x_);
    PersonFit found{.log_likelihood = total_of(log_likelihood_(posterior_.values(with(x_)))),
                    .converged = best.converged && peak.has_value()};
    // Laplace's approximation. Without a peak, the posterior is taken to be as wide as the prior.
    found.log_evidence = found.log_likelihood - (peak ? peak->log_determinant / 2 : 0);
    for (std::size_t k = 0; k < x_.size(); ++k) {
      variances_[k] = peak ? peak->variance(k) : priors[k].variance;
      found.log_evidence += log_kernel(k, x_[k]) - (peak ? std::log(priors[k].variance) / 2 : 0);
    }
    for_each_own([&](const Parameter& parameter, double x, double variance) {
      found.parameters.push_back({parameter.name, constrain(parameter, x).parameter.value});
      if (peak) found.parameters.back().interval = interval_about(parameter, x, variance);
    });
    return found;
  }

 private:
  [[nodiscard]] Numbers with(std::span<const double> x) const {
    Numbers all = all_;
    for (std::size_t k = 0; k < x.size(); ++k) all[own_[k]] = x[k];
    return all;
  }

  ParameterPosterior posterior_;
  Term log_likelihood_;
  Numbers all_;
  std::vector<std::size_t> own_;  // positions among those
  Numbers x_;
  Numbers variances_;
};

// One step of expectation maximisation. A person at the first prior keeps a variance from
// vanishing.
inline std::map<std::string, SharedPrior> prior_of(
    std::span<const std::optional<PersonFitter>> people, bool is_first) {
  std::map<std::string, std::pair<Numbers, double>>
      seen;  // coordinates, and their summed variances
  for (const auto& person : people) {
    person->for_each_own([&](const Parameter& parameter, double x, double variance) {
      seen[parameter.name].first.push_back(x);
      seen[parameter.name].second += variance;
    });
  }
  std::map<std::string, SharedPrior> shared;
  for (auto& [name, own] : seen) {
    auto& [xs, variance] = own;
    const double mean = subtract_mean(xs);
    const double pooled = (dot(xs, xs) + variance + 1) / static_cast<double>(xs.size() + 1);
    shared.emplace(name, SharedPrior{mean, is_first ? 1 : pooled});
  }
  return shared;
}

// For those who gave any answer, in order of name.
inline std::vector<PersonFit> fit_people(std::span<const AnsweredList> lists,
                                         const Candidate& candidate, const JobSpaces& spaces,
                                         const Values& group, OptimiserSettings settings,
                                         std::size_t threads) {
  constexpr int rounds = 4;
  std::map<std::string, std::vector<AnsweredList>> by_name;
  for (AnsweredList list : lists) {
    for (const PersonAnswers& person : std::exchange(list.people, {})) {
      if (has_answers(person)) by_name[person.participant].emplace_back(list).set_people({person});
    }
  }
  std::vector<const decltype(by_name)::value_type*> order;
  order.reserve(by_name.size());
  for (const auto& person : by_name) order.push_back(&person);
  std::vector<std::optional<PersonFitter>> fitters(order.size());
  parallel_for(order.size(), threads, [&](std::size_t i) {
    const ModelPart model(candidate, order[i]->second, spaces.of(order[i]->second), 1);
    fitters[i].emplace(model.log_likelihood(), group);
  });
  settings.tolerance = 1e-4;
  std::vector<PersonFit> fits(order.size());
  for (int round = 0; round < rounds; ++round) {
    const std::map<std::string, SharedPrior> shared = prior_of(fitters, round == 0);
    parallel_for(order.size(), threads, [&](std::size_t i) {
      fits[i] = fitters[i]->fit(shared, settings);
      fits[i].participant = order[i]->first;
    });
  }
  return fits;
}

}  // namespace mentalese::detail
