#pragma once

// The posterior by listing every program. The general `exact_posterior` gives the same, but runs
// them all; this passes over those whose slots cannot give the exemplars.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <stop_token>
#include <vector>

#include <mentalese/hlot/posterior.hpp>
#include <mentalese/hlot/start.hpp>
#include <mentalese/support/function_ref.hpp>

namespace mentalese::hlot {

/// The most programs that are listed, not counting those whose slots rule out an exemplar.
inline constexpr std::size_t max_exact_programs = 2'000'000;

namespace detail {

[[noreturn]] inline void refuse_exact() {
  throw Error("there are too many programs for the exact method (over ", max_exact_programs,
              "): use sampled_posterior, or lower max_lets or max_minus");
}

// Whether these first slots repeat a variable only where the object repeats a part. The slots
// before the last are known to.
template <class Iterator>
bool last_slot_fits(const ShortList<Slot>& slots, Iterator object) {
  const Slot last = slots.back();
  const Part part = object[static_cast<std::ptrdiff_t>(slots.size() - 1)];
  if (last.is_literal) return last.index == part;
  return object[std::find(slots.begin(), slots.end(), last) - slots.begin()] == part;
}

// Plans the whole listing first, so that one that is too long is refused before it starts.
class Listing {
 public:
  explicit Listing(const Model& model) : model_(&model), exemplars_(model.exemplars()) {
    std::sort(exemplars_.begin(), exemplars_.end());
    exemplars_.erase(std::unique(exemplars_.begin(), exemplars_.end()), exemplars_.end());
    const Parameters& parameters = model.parameters();
    const std::size_t most_lets = parameters.let > 0 ? parameters.max_lets : 1;
    std::vector<double> sequences{1};
    for (std::size_t scope = 0; scope < most_lets; ++scope) {
      sequences.push_back(sequences.back() * count_lets(scope));
      if (sequences.back() > max_exact_programs) refuse_exact();
    }
    const Readings readings(exemplars_.size(), {true, parameters.theta.orient > 0});
    for (std::size_t scope = 0; scope < most_lets; ++scope) {
      list_lets(scope);
      ShortList<Slot> slots;
      rows_.emplace_back();
      list_rows(slots, readings, sequences[scope + 1]);
    }
  }

  // Stops when `visit` returns false.
  bool extend(Program& program, FunctionRef<bool(Program)> visit) const {
    const std::size_t scope = program.lets.size();
    if (scope == lets_.size()) return true;
    for (const Let& one : lets_[scope]) {
      program.lets.push_back(one);
      for (const ShortList<Slot>& row : rows_[scope]) {
        program.slots = row;
        if (!visit(program)) return false;
      }
      if (!extend(program, visit)) return false;
      program.lets.pop_back();
    }
    return true;
  }

 private:
  // For each exemplar, whether the slots so far fit it forwards, and backwards.
  using Readings = std::vector<std::pair<bool, bool>>;

  [[nodiscard]] std::size_t constants() const {
    return model_->parameters().constant > 0 ? model_->alphabet().size() : 0;
  }
  [[nodiscard]] std::size_t most_minus() const {
    return model_->parameters().minus > 0 ? model_->parameters().max_minus : 0;
  }

  [[nodiscard]] double count_lets(std::size_t scope) const {
    auto count = static_cast<double>(constants());
    for (std::size_t minus = 0; minus <= most_minus(); ++minus) count += std::pow(scope, minus);
    return count;
  }

  void list_lets(std::size_t scope) {
    std::vector<Let>& lets = lets_.emplace_back(1);
    for (std::size_t i = 0; i < lets.size(); ++i) {
      for (std::uint8_t x = 0; x < scope && lets[i].minus.size() < most_minus(); ++x) {
        lets.push_back(lets[i]);
        lets.back().minus.push_back(x);
      }
    }
    for (std::size_t part = 0; part < constants(); ++part)
      lets.push_back({static_cast<Part>(part)});
  }

  void list_rows(ShortList<Slot>& slots, const Readings& readings, double programs_per_row) {
    const bool complete = slots.size() == model_->length();
    programs_ += complete ? programs_per_row : 0;
    if (programs_ > max_exact_programs || ++prefixes_ > max_exact_programs) refuse_exact();
    if (complete) return rows_.back().push_back(slots);
    const std::size_t variables = lets_.size();
    const std::size_t literals = model_->parameters().literal > 0 ? model_->alphabet().size() : 0;
    Readings narrowed;
    for (std::size_t i = 0; i < variables + literals; ++i) {
      slots.push_back(
          {i >= variables, static_cast<std::uint8_t>(i < variables ? i : i - variables)});
      narrowed = readings;
      if (narrow(narrowed, slots)) list_rows(slots, narrowed, programs_per_row);
      slots.pop_back();
    }
  }

  bool narrow(Readings& readings, const ShortList<Slot>& slots) const {
    for (std::size_t i = 0; i < readings.size(); ++i) {
      auto& [forwards, backwards] = readings[i];
      forwards = forwards && last_slot_fits(slots, exemplars_[i].begin());
      backwards = backwards && last_slot_fits(slots, exemplars_[i].rbegin());
      if (!forwards && !backwards) return false;
    }
    return true;
  }

  const Model* model_;
  std::vector<Object> exemplars_;
  std::vector<std::vector<Let>> lets_;              // by the number of lets before
  std::vector<std::vector<ShortList<Slot>>> rows_;  // by the number of lets, less one
  double programs_ = 0;
  std::size_t prefixes_ = 0;
};

}  // namespace detail

/// The exact posterior. Throws at once if there are over `max_exact_programs`, and if nothing can
/// generate the exemplars. After a `stop` it holds only the programs listed so far.
inline Posterior exact_posterior(const Model& model, const std::stop_token& stop = {}) {
  starting_hypothesis(model);  // for its account of exemplars that need more lets
  const detail::Listing listing(model);
  const StrongSampling one_way(model.exemplars(), [](const Outputs& outputs, const Object& seen) {
    return outputs.log_probability(seen);
  });
  // Most programs fail, and this tells so without building their `either_way`.
  const StrongSampling two_way(model.exemplars(), [](const Outputs& outputs, const Object& seen) {
    return std::log((outputs.probability(seen) + outputs.probability(reversed(seen))) / 2);
  });
  ByTheta log_thetas{};
  for (const Theta theta : all_thetas) {
    log_thetas[index_of(theta)] = model.parameters().theta.log_probability(theta);
  }
  Posterior posterior(model);
  Program empty;
  listing.extend(empty, [&](const Program& program) {
    const double log_prior = model.program_prior().log_probability(program);
    for (const bool seen : {false, true}) {
      const Outputs outputs = model.outputs(program, {false, seen});
      for (const Theta theta : {Theta{false, seen}, Theta{true, seen}}) {
        const double log_joint = log_prior + log_thetas[index_of(theta)];
        if (log_joint == impossible) continue;
        const double score = theta.orient ? two_way(outputs) : one_way(outputs);
        if (score > impossible) posterior.add(program, theta, outputs, log_joint + score);
      }
    }
    return !stop.stop_requested() || posterior.log_total() == impossible;
  });
  if (posterior.log_total() == impossible) detail::refuse_exemplars();
  return posterior;
}

}  // namespace mentalese::hlot
