#pragma once

// Sequential Monte Carlo over growing data.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <mentalese/inference/chain.hpp>
#include <mentalese/support/log_space.hpp>
#include <mentalese/support/parallel.hpp>

namespace mentalese {

/// How many particles there are, and how they are kept varied.
struct ParticleOptions {
  /// The most particles.
  static constexpr std::size_t max_particles = 10'000'000;

  std::size_t particles = 1000;
  /// The Metropolis-Hastings steps that each particle takes after each observation.
  std::size_t moves = 10;
  /// Particles are resampled when their effective number falls below this share of them.
  double resample_below = 0.5;
  /// 0 is one for each core. They change no result.
  std::size_t threads = 1;

  /// Throws if a member is out of range.
  void check() const {
    if (particles == 0 || particles > max_particles) {
      throw Error("there must be from 1 to ", max_particles, " particles, not ", particles);
    }
    if (!(resample_below >= 0 && resample_below <= 1)) {
      throw Error("resample_below must be from 0 to 1, but is ", resample_below);
    }
  }
};

/// A hypothesis, and its share of the posterior.
template <class Hypothesis>
struct Particle : Scored<Hypothesis> {
  /// The weights of all the particles sum to one.
  double weight = 0;
};

/// Weighted particles that follow the posterior as data arrive, and estimate the evidence.
template <StartingProposal Propose, Prior<hypothesis_t<Propose>> ThePrior>
class ParticleFilter {
 public:
  /// What it samples.
  using hypothesis_type = hypothesis_t<Propose>;

  /// Starts from the proposal's draws, weighted to match `prior`. `drawn_from` is the distribution
  /// of those draws, up to a constant: for the stock proposals, the `PcfgPrior` of their weights.
  template <Prior<hypothesis_type> DrawnFrom>
  // NOLINTNEXTLINE(*-value-param): a call may change a score, so this has its own
  ParticleFilter(Propose proposal, ThePrior prior, DrawnFrom drawn_from, Random random,
                 const ParticleOptions& options = {})
      : proposal_(std::move(proposal)),
        prior_(std::move(prior)),
        random_(random),
        options_(options) {
    options.check();
    std::vector<double> log_weights;
    particles_.resize(options.particles);
    for (Particle<hypothesis_type>& particle : particles_) {
      particle.hypothesis = proposal_.draw(random_);
      particle.log_prior = prior_(std::as_const(particle.hypothesis));
      log_weights.push_back(particle.log_prior - drawn_from(std::as_const(particle.hypothesis)));
    }
    set_weights(std::move(log_weights));
  }

  /// Moves on to the posterior under `likelihood`, which scores all the data so far, and not only
  /// the new. A NaN counts as impossible. If no particle is possible, it throws and changes
  /// nothing.
  template <Likelihood<hypothesis_type> L>
  void observe(const L& likelihood) {
    reweigh(likelihood);
    const auto count = static_cast<double>(particles_.size());
    if (effective_size() < options_.resample_below * count) resample();
    rejuvenate(likelihood);
  }

  /// The particles. The same hypothesis may be among them many times.
  [[nodiscard]] const std::vector<Particle<hypothesis_type>>& particles() const {
    return particles_;
  }

  /// An estimate of the log probability of the data, with the prior normalised within the size cap.
  [[nodiscard]] double log_evidence() const { return log_evidence_; }

  /// The number of equal particles that would be worth as much as these weights.
  [[nodiscard]] double effective_size() const {
    double squares = 0;
    for (const auto& particle : particles_) squares += particle.weight * particle.weight;
    return 1 / squares;
  }

 private:
  // Work is split into the same blocks on any number of threads.
  static constexpr std::size_t blocks = 64;

  template <class Work>
  void for_each_block(const Work& work) const {
    parallel_for(blocks, options_.threads, [&](std::size_t block) {
      work(block * particles_.size() / blocks, (block + 1) * particles_.size() / blocks);
    });
  }

  void set_weights(std::vector<double> log_weights) {
    const std::vector<double> weights = normalise(std::move(log_weights));
    for (std::size_t i = 0; i < weights.size(); ++i) particles_[i].weight = weights[i];
  }

  template <class L>
  void reweigh(const L& likelihood) {
    std::vector<double> scores(particles_.size(), impossible);
    std::vector<double> log_weights = scores;
    for_each_block([&](std::size_t first, std::size_t last) {
      L own = likelihood;  // NOLINT(*-copy-initialization): a call may change it
      for (std::size_t i = first; i < last; ++i) {
        const Particle<hypothesis_type>& particle = particles_[i];
        if (particle.weight == 0) continue;
        scores[i] = std::fmax(own(particle.hypothesis), impossible);
        log_weights[i] = std::log(particle.weight) + scores[i] - particle.log_likelihood;
      }
    });
    const double gain = log_sum_exp(log_weights);
    if (gain == impossible) {
      throw Error("none of the ", particles_.size(),
                  " particles explains the data: check the likelihood, or use more particles");
    }
    set_weights(std::move(log_weights));
    for (std::size_t i = 0; i < scores.size(); ++i) particles_[i].log_likelihood = scores[i];
    log_evidence_ += gain;
  }

  // Systematic resampling: evenly spaced points, with one random offset.
  void resample() {
    std::vector<Particle<hypothesis_type>> chosen;
    const std::size_t count = particles_.size();
    std::erase_if(particles_, [](const auto& particle) { return particle.weight == 0; });
    double point = random_.uniform();
    for (auto source = particles_.begin(); chosen.size() < count; point += 1) {
      while (source + 1 != particles_.end() &&
             point >= source->weight * static_cast<double>(count)) {
        point -= source++->weight * static_cast<double>(count);
      }
      chosen.emplace_back(*source).weight = 1 / static_cast<double>(count);
    }
    particles_ = std::move(chosen);
  }

  template <class L>
  void rejuvenate(const L& likelihood) {
    const std::uint64_t seed = random_();
    for_each_block([&](std::size_t first, std::size_t last) {
      std::optional<Chain<Propose, ThePrior, L>> chain;
      for (std::size_t i = first; i < last; ++i) {
        if (particles_[i].weight == 0) continue;
        Scored<hypothesis_type>& state = particles_[i];
        if (!chain) {
          chain.emplace(proposal_, prior_, likelihood, Random(seed, first), state.hypothesis);
        }
        chain->move_to(state);
        for (std::size_t move = 0; move < options_.moves; ++move) chain->step();
        state = chain->current();
      }
    });
  }

  Propose proposal_;
  ThePrior prior_;
  Random random_;
  ParticleOptions options_;
  std::vector<Particle<hypothesis_type>> particles_;
  double log_evidence_ = 0;
};

}  // namespace mentalese
