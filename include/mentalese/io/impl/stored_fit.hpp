#pragma once

// The files in `fits/`: one finished job each.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <limits>
#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include <mentalese/io/impl/run_record.hpp>
#include <mentalese/support/check.hpp>

namespace mentalese::io::detail {

inline constexpr int fit_format = 1;

// Calls `visit(key, member)` for each figure of a posterior.
template <class Summary, class Visit>
void for_each_figure(Summary& summary, const Visit& visit) {
  visit("median", summary.median);
  visit("lower", summary.interval.lower);
  visit("upper", summary.interval.upper);
  visit("r_hat", summary.r_hat);
  visit("effective_size", summary.effective_size);
  visit("bulk_effective_size", summary.bulk_effective_size);
  visit("tail_effective_size", summary.tail_effective_size);
}

inline Json parameters_json(const std::vector<ParameterEstimate>& parameters) {
  Json all = Json::object();
  for (const ParameterEstimate& parameter : parameters) {
    Json& figures = all[parameter.name] = {{"map", parameter.map}};
    if (parameter.interval)
      figures["interval"] = {to_text(parameter.interval->lower),
                             to_text(parameter.interval->upper)};
    if (!parameter.posterior) continue;
    for_each_figure(*parameter.posterior, [&](const char* key, double value) {
      // JSON has no infinity, which is the R-hat of chains that are stuck apart.
      figures[key] = std::isinf(value) ? Json(to_text(value)) : Json(value);
    });
  }
  return all;
}

// Writes all of an object but its closing brace.
inline void begin_object(std::ostream& out, const Json& object) {
  const std::string text = dumped(object);
  out << std::string_view(text).substr(0, text.size() - 1);
}

// Adds a member to that, a stretch at a time, since as `Json` its numbers would take ten times the
// room.
inline void add_numbers(std::ostream& out, const char* key, std::span<const double> numbers) {
  out << ",\"" << key << "\":[";
  for (std::size_t first = 0; first < numbers.size(); first += 1000) {
    const auto some = numbers.subspan(first, std::min<std::size_t>(1000, numbers.size() - first));
    const std::string text = dumped(Numbers(some.begin(), some.end()));
    out << (first == 0 ? "" : ",") << std::string_view(text).substr(1, text.size() - 2);
  }
  out << ']';
}

inline void write_fit(std::ostream& out, const CandidateFit& fit, const std::string& run) {
  Json body{{"converged", fit.converged},
            {"evaluations", fit.evaluations},
            {"hypotheses", fit.hypotheses},
            {"prior_sums", fit.prior_sums ? Json(*fit.prior_sums) : Json()},
            {"parameters", parameters_json(fit.parameters)}};
  for (const PersonFit& person : fit.each_person) {
    body["each_person"].push_back({{"participant", person.participant},
                                   {"ll", person.log_likelihood},
                                   {"log_evidence", person.log_evidence},
                                   {"converged", person.converged},
                                   {"parameters", parameters_json(person.parameters)}});
  }
  if (fit.divergences) body["divergences"] = *fit.divergences;
  if (!fit.left_out.empty()) body["left_out"] = fit.left_out;
  if (!fit.near_the_cap.empty()) body["near_the_cap"] = fit.near_the_cap;
  for (const std::vector<HypothesisCurve>& curves : fit.top_hypotheses) {
    Json& list = body["leaders"].emplace_back(Json::object());
    for (const HypothesisCurve& curve : curves) list[curve.expression] = curve.posterior;
  }
  begin_object(out, {{"format", fit_format}, {"run", run}});
  begin_object(out << ",\"fit\":", body);
  if (!fit.train.empty()) add_numbers(out, "train", fit.train);
  add_numbers(out, "scored", fit.held_out);
  if (!fit.people.held_out.empty()) {
    Json people{{"train_ll", fit.people.train_log_likelihood},
                {"rules", Json::array()},
                {"rule_probabilities", Json::array()}};
    for (const HeldRule& rule : fit.people.rules) {
      people["rules"].push_back(rule.expression);
      people["rule_probabilities"].push_back(rule.probability);
    }
    begin_object(out << ",\"people\":", people);
    add_numbers(out, "scored", fit.people.held_out);
    out << '}';
  }
  out << "}}\n";
}

// A model of each person may have `gaps`, where it knows only the answers that were given.
inline Numbers stored_probabilities(const Json& object, const std::string& key, std::size_t count,
                                    bool gaps = false) {
  const auto cells = stored<std::vector<Json>>(object, key.c_str());
  check_same_size("numbers in '" + key + '\'', cells.size(), "expected", count);
  Numbers values;
  for (const Json& cell : cells) {
    double& value = values.emplace_back(cell.is_number() ? cell.get<double>() : std::nan(""));
    if (value > 1 && value < 1 + 1e-12) value = 1;  // rounding
    if (!gaps || !cell.is_null()) check_probability("a probability", value);
  }
  return values;
}

inline PosteriorSummary stored_posterior(const Json& figures) {
  PosteriorSummary summary;
  for_each_figure(summary, [&](const char* key, double& value) {
    // The first release had no bulk or tail sizes.
    const bool optional = std::string_view(key).ends_with("_effective_size");
    const Json found = optional && !figures.contains(key) ? Json() : stored(figures, key);
    if (found == "inf") {
      value = std::numeric_limits<double>::infinity();
    } else {
      value = found.is_null() ? std::nan("") : stored<double>(figures, key);
    }
  });
  return summary;
}

inline ParameterEstimate stored_estimate(const std::string& name, const Json& figures) {
  ParameterEstimate estimate{name, stored<double>(figures, "map")};
  if (!figures.contains("interval")) return estimate;
  const auto [lower, upper] = stored<std::array<std::string, 2>>(figures, "interval");
  estimate.interval = {read_real(lower).value_or(std::nan("")),
                       read_real(upper).value_or(std::nan(""))};
  return estimate;
}

inline std::vector<PersonFit> stored_each_person(const Json& body) {
  std::vector<PersonFit> fits;
  for (const Json& own : stored<std::vector<Json>>(body, "each_person")) {
    fits.push_back({stored<std::string>(own, "participant"), stored<double>(own, "ll"),
                    stored<double>(own, "log_evidence"), stored<bool>(own, "converged")});
    const Json parameters = stored(own, "parameters");
    for (const auto& one : parameters.items())
      fits.back().parameters.push_back(stored_estimate(one.key(), one.value()));
  }
  return fits;
}

inline std::vector<ParameterEstimate> stored_parameters(const Json& all,
                                                        const std::vector<Parameter>& expected,
                                                        bool sampled) {
  const auto is_there = [&](const Parameter& parameter) { return all.contains(parameter.name); };
  if (all.size() != expected.size() || !std::ranges::all_of(expected, is_there))
    throw Error("its parameters are another model's");
  std::vector<ParameterEstimate> estimates;
  for (const Parameter& parameter : expected) {
    const Json& figures = all[parameter.name];
    estimates.push_back(stored_estimate(parameter.name, figures));
    check_between(parameter.name, estimates.back().map, parameter.lower - 1e-9,
                  parameter.upper + 1e-9);
    if (sampled) estimates.back().posterior = stored_posterior(figures);
  }
  return estimates;
}

inline std::vector<std::vector<HypothesisCurve>> stored_curves(
    const Json& body, std::span<const AnsweredList> lists) {
  const auto by_list = stored<std::vector<Json>>(body, "leaders");
  check_same_size("lists of leaders", by_list.size(), "scored lists", lists.size());
  std::vector<std::vector<HypothesisCurve>> curves(lists.size());
  for (std::size_t i = 0; i < lists.size(); ++i) {
    for (const auto& curve : by_list[i].items()) {
      curves[i].push_back(
          {curve.key(), stored_probabilities(by_list[i], curve.key(), lists[i].labels.sets() + 1)});
    }
  }
  return curves;
}

inline PersonPredictions stored_people(const Json& people, std::span<const AnsweredList> lists,
                                       bool has_rules) {
  using mentalese::detail::sum_over_runs;
  PersonPredictions result{
      stored_probabilities(people, "scored", sum_over_runs(lists, &Labels::size), true),
      {},
      stored<double>(people, "train_ll")};
  const std::size_t sets = has_rules ? sum_over_runs(lists, &Labels::sets) : 0;
  const Numbers probabilities = stored_probabilities(people, "rule_probabilities", sets);
  const auto rules = stored<std::vector<std::string>>(people, "rules");
  check_same_size("rules", rules.size(), "sets", sets);
  for (std::size_t i = 0; i < sets; ++i) result.rules.push_back({rules[i], probabilities[i]});
  return result;
}

// None if another run left it. Throws unless it could be the result of this job.
inline std::optional<CandidateFit> read_fit(const std::filesystem::path& path,
                                            const std::string& run, const ComparisonPlan& plan,
                                            const ComparisonJob& job) {
  return read_stored(path, fit_format, [&](const Json& document, int /*version*/) {
    std::optional<CandidateFit> fit;
    if (stored<std::string>(document, "run") != run) return fit;
    const Json body = stored(document, "fit");
    const bool is_personal = job.candidate->person_model != nullptr;
    fit = {stored_parameters(stored(body, "parameters"), parameters_of(plan, job),
                             job.repeat == 0 && plan.settings.samples > 0),
           stored<bool>(body, "converged"), stored<std::size_t>(body, "evaluations"),
           stored<double>(body, "hypotheses")};
    check_nonnegative("'hypotheses'", fit->hypotheses);
    if (!stored(body, "prior_sums").is_null()) fit->prior_sums = stored<bool>(body, "prior_sums");
    if (body.contains("divergences")) fit->divergences = stored<std::size_t>(body, "divergences");
    if (body.contains("left_out"))
      fit->left_out = stored<std::vector<std::string>>(body, "left_out");
    if (body.contains("near_the_cap"))
      fit->near_the_cap = stored<std::vector<std::string>>(body, "near_the_cap");
    if (plan.settings.folds == 0)
      fit->train = stored_probabilities(body, "train", trials_in(plan.train()), is_personal);
    fit->held_out = stored_probabilities(body, "scored", trials_in(plan.scored()), is_personal);
    if (job.repeat == 0 && plan.settings.each_person) fit->each_person = stored_each_person(body);
    if (is_personal)
      fit->people =
          stored_people(stored(body, "people"), plan.scored(), job.candidate->held != nullptr);
    if (body.contains("leaders")) fit->top_hypotheses = stored_curves(body, plan.scored());
    return fit;
  });
}

}  // namespace mentalese::io::detail
