#pragma once

// Fitting a hypothesis's real constants by the method of Levenberg and Marquardt. Slopes come from
// finite differences, so the primitives need no derivatives.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include <mentalese/inference/impl/elites.hpp>
#include <mentalese/inference/search_model.hpp>
#include <mentalese/support/check.hpp>
#include <mentalese/support/random.hpp>
#include <mentalese/support/series.hpp>

namespace mentalese::detail {

// A quadratic model of what a step gains: slope . step - step . curvature . step / 2.
struct Quadratic {
  static constexpr std::size_t max_size = 8;
  using Vector = std::array<double, max_size>;

  std::size_t size = 0;
  Vector slope{};
  std::array<Vector, max_size> curvature{};  // its lower triangle

  // The step to the top, once the diagonal is stiffened; none if that has no top.
  [[nodiscard]] std::optional<Vector> step(double damping) const {
    std::array<Vector, max_size> lower;  // Cholesky's factor: only its triangle is ever set
    Vector result = slope;
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        double rest = curvature[i][j];
        if (i == j) rest += rest == 0 ? 1 : damping * std::abs(rest);
        for (std::size_t k = 0; k < j; ++k) rest -= lower[i][k] * lower[j][k];
        if (i == j && !(rest > 0)) return std::nullopt;
        lower[i][j] = i == j ? std::sqrt(rest) : rest / lower[j][j];
      }
      for (std::size_t k = 0; k < i; ++k) result[i] -= lower[i][k] * result[k];
      result[i] /= lower[i][i];
    }
    for (std::size_t i = size; i-- > 0;) {
      for (std::size_t k = i + 1; k < size; ++k) result[i] -= lower[k][i] * result[k];
      result[i] /= lower[i][i];
    }
    return result;
  }

  // What a step to the top gains, if it is lightly damped.
  [[nodiscard]] double gain(const Vector& step) const {
    double sum = 0;
    for (std::size_t i = 0; i < size; ++i) sum += slope[i] * step[i];
    return sum / 2;
  }
};

class ConstantTuner {
 public:
  explicit ConstantTuner(SearchModel& model) : model_(model) {}

  // Moves the constants uphill, and gives the scores there. If the floors seem out of reach, it
  // gives up and calls the hypothesis impossible.
  SearchModel::Scores operator()(Lexicon& lexicon, SearchModel::Floors floors, Random& random) {
    find_constants(lexicon, random);
    const double prior = model_.log_prior(lexicon);
    if (!std::isfinite(prior)) return {prior};
    const double needed = prior + floors.cutoff(prior);
    double score = measure(lexicon, prior, here_);
    double damping = least_damping;
    for (int round = 0; round < max_rounds && std::isfinite(score); ++round) {
      if (!(has_residuals_ ? fit_residuals(lexicon) : fit_scores(lexicon, score))) break;
      if (const auto top = quadratic_.step(least_damping)) {
        const double hope = score + in_nats(quadratic_.gain(*top));
        if (hope < needed) return {};
        if (hope - score < slack_of(score) / 10) break;
      }
      const double before = score;
      score = climb(lexicon, score, damping);
      if (score - before < slack_of(score) / 10) break;
      if (round >= 2 && score + 5 * (score - before) < needed) break;  // it climbs too slowly
    }
    return model_.scores(lexicon, floors);
  }

 private:
  static constexpr int max_rounds = 30;
  static constexpr int max_tries = 4;  // of one round, each with more damping
  static constexpr double least_damping = 1e-7;

  struct Place {
    std::size_t word;
    std::size_t position;
  };

  struct Residuals {
    std::vector<double> each;
    double squares = 0;
  };

  // Of too many, it takes some at random.
  void find_constants(const Lexicon& lexicon, Random& random) {
    places_.clear();
    for (std::size_t word = 0; word < lexicon.words.size(); ++word) {
      for (std::size_t position = 0; position < lexicon.words[word].size(); ++position) {
        if (is_tunable(lexicon.words[word].rule(position))) places_.push_back({word, position});
      }
    }
    for (; places_.size() > Quadratic::max_size; places_.pop_back()) {
      places_[random.below(places_.size())] = places_.back();
    }
    quadratic_.size = places_.size();
    for (std::size_t i = 0; i < places_.size(); ++i) {
      values_[i] = lexicon.words[places_[i].word][places_[i].position].number();
    }
  }

  // Sets a constant to some way from its value, and says whether its distribution allows that.
  bool shift(Lexicon& lexicon, std::size_t index, double by) const {
    const auto [word, position] = places_[index];
    const double value = values_[index] + by;
    lexicon.words[word].set_number(position, value);
    return by == 0 ||
           (std::isfinite(value) &&
            lexicon.words[word].rule(position).constant.log_probability(value) > impossible);
  }

  [[nodiscard]] double width(std::size_t index, double share) const {
    return share * (values_[index] == 0 ? 1 : std::abs(values_[index]));
  }

  // The log posterior.
  double measure(const Lexicon& lexicon, double prior, Residuals& residuals) {
    if (!std::isfinite(prior)) return impossible;
    if (!has_residuals_) return prior + model_.log_likelihood(lexicon);
    model_.residuals(lexicon, residuals.each);
    residuals.squares = dot(residuals.each, residuals.each);
    return prior + model_.of_squares(residuals.squares);
  }

  double measure(const Lexicon& lexicon) {
    return measure(lexicon, model_.log_prior(lexicon), there_);
  }

  [[nodiscard]] double in_nats(double gain) const {
    if (!has_residuals_) return gain;
    return model_.of_squares(std::max(0.0, here_.squares - 2 * gain)) -
           model_.of_squares(here_.squares);
  }

  // Gauss and Newton's model of half the sum of squares, from one evaluation for each constant.
  bool fit_residuals(Lexicon& lexicon) {
    for (std::size_t i = 0; i < places_.size(); ++i) {
      const double h = width(i, 1e-6);
      std::vector<double>& slopes = jacobian_[i];
      const bool is_allowed = shift(lexicon, i, h);
      if (is_allowed) model_.residuals(lexicon, slopes);
      shift(lexicon, i, 0);
      if (!is_allowed) return false;
      check_same_size("residuals", slopes.size(), "for other constants", here_.each.size());
      const double inverse = 1 / h;
      for (std::size_t k = 0; k < slopes.size(); ++k)
        slopes[k] = (here_.each[k] - slopes[k]) * inverse;
      quadratic_.slope[i] = dot(slopes, here_.each);
      for (std::size_t j = 0; j <= i; ++j) quadratic_.curvature[i][j] = dot(slopes, jacobian_[j]);
      if (!std::isfinite(quadratic_.curvature[i][i])) return false;
    }
    return true;
  }

  // Newton's model of the log posterior, from two evaluations for each constant and one for each
  // pair.
  bool fit_scores(Lexicon& lexicon, double score) {
    Quadratic::Vector above{};
    const auto probe = [&](std::size_t i, double by) {
      const double found = shift(lexicon, i, by) ? measure(lexicon) : impossible;
      shift(lexicon, i, 0);
      return found - score;
    };
    for (std::size_t i = 0; i < places_.size(); ++i) {
      const double h = width(i, 1e-4);
      above[i] = probe(i, h);
      const double below = probe(i, -h);
      if (!std::isfinite(above[i] + below)) return false;
      quadratic_.slope[i] = (above[i] - below) / (2 * h);
      quadratic_.curvature[i][i] = -(above[i] + below) / (h * h);
      shift(lexicon, i, h);
      for (std::size_t j = 0; j < i; ++j) {
        const double other = width(j, 1e-4);
        quadratic_.curvature[i][j] = (above[i] + above[j] - probe(j, other)) / (h * other);
      }
      shift(lexicon, i, 0);
    }
    return true;
  }

  // Takes a step that raises the score, if it finds one, and gives the score after.
  double climb(Lexicon& lexicon, double score, double& damping) {
    for (int attempt = 0; attempt < max_tries; ++attempt) {
      if (attempt > 0) damping = std::max(0.01, damping * 20);
      const auto step = quadratic_.step(damping);
      bool is_allowed = step.has_value();
      for (std::size_t i = 0; is_allowed && i < places_.size(); ++i) {
        is_allowed = shift(lexicon, i, (*step)[i]);
      }
      const double found = is_allowed ? measure(lexicon) : impossible;
      if (!(found > score)) continue;
      for (std::size_t i = 0; i < places_.size(); ++i) values_[i] += (*step)[i];
      std::swap(here_, there_);
      damping = std::max(least_damping, damping / 20);
      return found;
    }
    for (std::size_t i = 0; i < places_.size(); ++i) shift(lexicon, i, 0);
    return score;
  }

  SearchModel& model_;
  bool has_residuals_ = model_.has_residuals();
  std::vector<Place> places_;
  Quadratic::Vector values_{};
  Quadratic quadratic_;
  Residuals here_;
  Residuals there_;
  std::array<std::vector<double>, Quadratic::max_size> jacobian_;
};

}  // namespace mentalese::detail
