#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include <mentalese/expression/lexicon.hpp>
#include <mentalese/model/priors.hpp>
#include <mentalese/model/score.hpp>
#include <mentalese/support/hash.hpp>
#include <mentalese/support/log_space.hpp>

namespace mentalese::detail {

// A user's model, as the search sees it. An expression is a lexicon of one word, so that the search
// itself is compiled once, for every grammar and kind of hypothesis.
class SearchModel {
 public:
  struct Scores {
    double prior = impossible;
    std::array<double, 2> likelihood{impossible, 0};  // the second is 0 unless it splits

    [[nodiscard]] double log_likelihood() const { return likelihood[0] + likelihood[1]; }
    [[nodiscard]] double log_posterior() const { return prior + log_likelihood(); }
  };

  // What a hypothesis must reach to be of any use: one of two sums of its scores.
  struct Floors {
    // Elites are ranked mostly by fit, since those of one shelf have the same size.
    static constexpr double prior_weight = 0.4;

    double posterior = impossible;
    double elite = impossible;

    // The margin leaves room for ties.
    [[nodiscard]] double cutoff(double prior) const {
      const double least = std::min(posterior - prior, elite - prior_weight * prior);
      return least - 1e-9 * (1 + std::abs(least) + std::abs(prior));
    }
  };

  virtual ~SearchModel() = default;

  [[nodiscard]] virtual std::unique_ptr<SearchModel> copy() const = 0;
  [[nodiscard]] virtual bool splits() const = 0;
  [[nodiscard]] virtual bool has_behaviour() const = 0;
  [[nodiscard]] virtual bool takes_cutoff() const = 0;
  [[nodiscard]] virtual bool copies_share_nothing() const = 0;
  // The log-likelihood that nothing exceeds, or infinity if that is unknown.
  [[nodiscard]] virtual double ceiling() const = 0;
  // A hypothesis that falls short of the floors may be given as impossible.
  virtual Scores scores(const Lexicon& lexicon, Floors floors) = 0;
  virtual double log_prior(const Lexicon& lexicon) = 0;
  virtual double log_likelihood(const Lexicon& lexicon) = 0;
  [[nodiscard]] virtual bool has_residuals() const = 0;
  virtual void residuals(const Lexicon& lexicon, std::vector<double>& errors) = 0;
  virtual double of_squares(double sum) = 0;
  virtual std::uint64_t behaviour(const Lexicon& lexicon) = 0;
  virtual Goal goal(const RuleTable& table) = 0;
  // The prior, if it is a PCFG.
  [[nodiscard]] virtual const Pcfg* pcfg() const = 0;
};

template <class H, class P, class L, class B>
class SearchModelOf final : public SearchModel {
 public:
  SearchModelOf(P prior, L likelihood, B behaviour)
      : prior_(std::move(prior)),
        likelihood_(std::move(likelihood)),
        behaviour_(std::move(behaviour)) {}

  [[nodiscard]] std::unique_ptr<SearchModel> copy() const override {
    return std::make_unique<SearchModelOf>(*this);
  }
  [[nodiscard]] bool splits() const override { return SplitLikelihood<L, H>; }
  [[nodiscard]] bool has_behaviour() const override { return !std::same_as<B, NoBehaviour>; }
  [[nodiscard]] bool takes_cutoff() const override {
    return CutoffLikelihood<L, H> && !SplitLikelihood<L, H>;
  }
  [[nodiscard]] bool copies_share_nothing() const override {
    return is_self_contained<P> && is_self_contained<L> && is_self_contained<B>;
  }
  [[nodiscard]] double ceiling() const override {
    if constexpr (BoundedLikelihood<L>) return likelihood_.upper_bound();
    return std::same_as<L, NoData> ? 0 : -impossible;
  }

  Scores scores(const Lexicon& lexicon, [[maybe_unused]] Floors floors) override {
    Scores result{log_prior(lexicon)};
    if (result.prior == impossible) return result;
    if constexpr (SplitLikelihood<L, H>) {
      result.likelihood = likelihood_.split(hypothesis(lexicon));
    } else if constexpr (CutoffLikelihood<L, H>) {
      const double cutoff = floors.cutoff(result.prior);
      result.likelihood[0] = likelihood_.unless_below(hypothesis(lexicon), cutoff);
      if (result.likelihood[0] < cutoff) return {};
    } else {
      result.likelihood[0] = log_likelihood(lexicon);
    }
    return result;
  }

  double log_prior(const Lexicon& lexicon) override {
    return static_cast<double>(prior_(hypothesis(lexicon)));
  }

  double log_likelihood(const Lexicon& lexicon) override {
    return static_cast<double>(likelihood_(hypothesis(lexicon)));
  }

  [[nodiscard]] bool has_residuals() const override { return LeastSquaresLikelihood<L, H>; }

  void residuals([[maybe_unused]] const Lexicon& lexicon,
                 [[maybe_unused]] std::vector<double>& errors) override {
    if constexpr (LeastSquaresLikelihood<L, H>) likelihood_.residuals(hypothesis(lexicon), errors);
  }

  double of_squares([[maybe_unused]] double sum) override {
    if constexpr (LeastSquaresLikelihood<L, H>) return likelihood_.of_squares(sum);
    return impossible;
  }

  std::uint64_t behaviour([[maybe_unused]] const Lexicon& lexicon) override {
    if constexpr (std::same_as<B, NoBehaviour>) {
      return 0;
    } else {
      return deep_hash(behaviour_(hypothesis(lexicon)));
    }
  }

  Goal goal(const RuleTable& table) override { return GoalAccess::of(likelihood_, table); }

  [[nodiscard]] const Pcfg* pcfg() const override {
    if constexpr (std::same_as<P, PcfgPrior>) return &prior_.pcfg();
    return nullptr;
  }

 private:
  static const H& hypothesis(const Lexicon& lexicon) {
    if constexpr (std::same_as<H, Lexicon>) {
      return lexicon;
    } else {
      return lexicon.words.front();
    }
  }

  P prior_;
  L likelihood_;
  B behaviour_;
};

}  // namespace mentalese::detail
