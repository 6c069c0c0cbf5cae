#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <mentalese/evaluate/stochastic.hpp>
#include <mentalese/hlot/outputs.hpp>
#include <mentalese/hlot/prior.hpp>
#include <mentalese/model/augmented.hpp>
#include <mentalese/model/strong_sampling.hpp>

namespace mentalese::hlot {

/// An expression of `Language`, and the variables `orient` and `seen`.
using Hypothesis = Augmented<Expression>;

/// A program and its flags as a hypothesis.
inline Hypothesis to_hypothesis(const Program& program, Theta theta) {
  return {to_expression(program), {theta.orient ? 1U : 0U, theta.seen ? 1U : 0U}};
}

/// The flags of a hypothesis.
inline Theta theta_of(const Hypothesis& hypothesis) {
  const Assignment& flags = hypothesis.variables;
  if (flags.size() != 2) throw Error("a hypothesis needs 2 flags, but has ", flags.size());
  return {flags[0] != 0, flags[1] != 0};
}

/// A learner and the exemplars that it has seen. It never changes, because the set `A_R` depends on
/// the exemplars: with one more, every likelihood must be worked out again.
class Model {
 public:
  /// Objects have `length` slots: by default, as many as the first exemplar.
  Model(Alphabet alphabet, std::vector<Object> exemplars, const Parameters& parameters = {},
        std::optional<std::size_t> length = {})
      : alphabet_(std::move(alphabet)),
        exemplars_(std::move(exemplars)),
        parameters_(parameters),
        length_(length_of(exemplars_, length)),
        program_prior_(parameters, alphabet_.size(), length_),
        seen_(exemplars_.empty() ? alphabet_.all() : 0) {
    for (const Object& exemplar : exemplars_) {
      check(exemplar);
      for (const Part part : exemplar) seen_ |= only(part);
    }
  }

  /// The names of the parts.
  [[nodiscard]] const Alphabet& alphabet() const { return alphabet_; }
  /// The objects seen.
  [[nodiscard]] const std::vector<Object>& exemplars() const { return exemplars_; }
  /// The probabilities and caps.
  [[nodiscard]] const Parameters& parameters() const { return parameters_; }
  /// The number of slots of an object.
  [[nodiscard]] std::size_t length() const { return length_; }
  /// The prior over programs.
  [[nodiscard]] const ProgramPrior& program_prior() const { return program_prior_; }

  /// Throws unless `object` has this model's length and parts.
  void check(const Object& object) const {
    const std::string name = alphabet_.spell(object);
    if (object.size() != length_) {
      throw Error("unequal lengths: '", detail::excerpt(name), "' has ", object.size(),
                  " parts, but the objects here have ", length_);
    }
  }

  /// The prior over the flags, as the variables of a `Hypothesis`.
  [[nodiscard]] DiscretePrior theta_prior() const {
    const auto [orient, seen] = parameters_.theta;
    return DiscretePrior({{1 - orient, orient}, {1 - seen, seen}});
  }

  /// The prior over hypotheses.
  [[nodiscard]] AugmentedPrior<ProgramPrior, DiscretePrior> prior() const {
    return {program_prior_, theta_prior()};
  }

  /// What a program generates.
  [[nodiscard]] Outputs outputs(const Program& program, Theta theta) const {
    check_program(program, alphabet_.size());
    return {program, pool(theta), theta.orient};
  }

  /// The likelihood of a `Hypothesis`: strong sampling, with no noise.
  [[nodiscard]] auto likelihood() const {
    return StrongSampling(exemplars_, [all = alphabet_.all(), seen = seen_](const Hypothesis& h) {
      const Theta theta = theta_of(h);
      return Outputs(to_program(h.base), theta.seen ? seen : all, theta.orient);
    });
  }

  /// A hypothesis as a `StochasticProgram`, run by the library's general evaluator.
  [[nodiscard]] auto generator(const Hypothesis& hypothesis) const {
    const Theta theta = theta_of(hypothesis);
    return [program = stochastic<Language>(hypothesis.base, pool(theta)), theta](
               Execution& execution, Chance& chance) {
      std::optional<Object> object = program(execution, chance);
      if (object && theta.orient && chance.flip()) std::reverse(object->begin(), object->end());
      return object;
    };
  }

 private:
  static std::size_t length_of(const std::vector<Object>& exemplars,
                               std::optional<std::size_t> length) {
    if (length) return *length;
    if (exemplars.empty()) throw Error("give an exemplar, or else the length of an object");
    return exemplars.front().size();
  }

  [[nodiscard]] PartSet pool(Theta theta) const { return theta.seen ? seen_ : alphabet_.all(); }

  Alphabet alphabet_;
  std::vector<Object> exemplars_;
  Parameters parameters_;
  std::size_t length_;
  ProgramPrior program_prior_;
  PartSet seen_;
};

}  // namespace mentalese::hlot
