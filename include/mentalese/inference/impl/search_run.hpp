#pragma once

// One run of the search: evolution from random starts, which shares nothing with other runs.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/inference/impl/constant_tuner.hpp>
#include <mentalese/inference/impl/elites.hpp>
#include <mentalese/inference/impl/mutation.hpp>
#include <mentalese/inference/impl/tallies.hpp>
#include <mentalese/inference/search_model.hpp>

namespace mentalese::detail {

// A gain in log posterior of no more than this is not progress: no two runs find the same reals.
inline double tolerance_of(bool has_reals) { return has_reals ? 0.5 : 0; }

// The scores of recent hypotheses: about half of all children have been met before.
class ScoreCache {
 public:
  struct alignas(32) Slot {
    std::uint64_t key = 0;
    SearchModel::Scores scores;
  };

  // The place for a hash, and the key that it has if it holds those scores.
  std::pair<Slot&, std::uint64_t> find(std::uint64_t hash) {
    return {slots_[hash % size], hash + salt_};
  }

  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&slots_[hash % size]); }

  // Changes every key, since clearing would take as long as a short run.
  void forget() { salt_ = mix(salt_, 1U); }

 private:
  static constexpr std::size_t size = 1U << 14U;

  std::vector<Slot> slots_{size};
  std::uint64_t salt_ = 0;
};

class SearchRun {
 public:
  // What a run works with. They belong to its thread.
  struct Tools {
    SearchModel& model;
    Mutation& mutation;
    ScoreCache& cache;
    ClassTally& classes;
    HashTally& met;
  };

  struct Settings {
    std::size_t words;
    std::size_t top;
    std::size_t ambition;  // from 1: the higher, the more steps go to large hypotheses
    bool is_fitted;        // whether the grammar has real constants
  };

  struct Individual {
    Lexicon lexicon;
    SearchModel::Scores scores;
    std::size_t size = 0;
  };

  SearchRun(Tools tools, Settings settings, Random random)
      : tools_(tools),
        settings_(settings),
        random_(random),
        top_(settings.top),
        views_(tools.model.splits() ? 3 : 1, Elites<Individual>(settings.is_fitted)) {
    tools.cache.forget();
    child_.lexicon.words.resize(settings.words);
    for (Unborn& one : brood_) one.lexicon = child_.lexicon;
  }

  // Breeds mostly from these, throughout. They must outlive the run.
  void favour(std::span<const Lexicon> lexicons) {
    given_ = lexicons;
    if (!given_.empty()) adopt(given_.front());
  }

  // Scores a hypothesis from elsewhere, which counts as no step.
  const Individual& adopt(const Lexicon& lexicon) {
    child_.lexicon = lexicon;
    judge_child(nullptr, key_of(child_.lexicon));
    if (child_.scores.prior == impossible) child_.scores = tools_.model.scores(child_.lexicon, {});
    return child_;
  }

  // Spends a step on a hypothesis from elsewhere.
  void consider(const Expression& expression) {
    ++steps_;
    child_.lexicon.words.front() = expression;
    judge_child(nullptr, key_of(child_.lexicon));
  }

  void step() {
    const std::size_t turn = steps_++ % brood_size;
    if (turn == 0) breed();
    if (!brood_[turn].key) return;
    std::swap(child_.lexicon, brood_[turn].lexicon);
    judge_child(parent_.size > 0 ? &parent_ : nullptr, *brood_[turn].key);
  }

  [[nodiscard]] std::size_t steps() const { return steps_; }
  [[nodiscard]] std::size_t stagnation() const { return steps_ - improved_at_; }
  [[nodiscard]] std::size_t not_a_number() const { return not_a_number_; }
  [[nodiscard]] double best_score() const { return best_.scores.log_posterior(); }
  [[nodiscard]] const TopN<Lexicon>& top() const { return top_; }
  [[nodiscard]] const Lexicon& latest() const { return child_.lexicon; }

  // Whether the data have told it anything. Where nearly all hypotheses fit alike, every run ends
  // at the prior's favourite, however good an answer lies elsewhere.
  [[nodiscard]] bool has_climbed() const {
    const double fit = best_.scores.log_likelihood();
    const auto worse = std::ranges::count_if(
        first_fits_, [&](double other) { return other < fit && !is_tie(fit, other); });
    const bool is_all_or_nothing = fit == 0 && has_met_impossible_;
    return 4 * worse >= std::ssize(first_fits_) || is_all_or_nothing ||
           best_fit_ + slack_of(best_fit_) >= tools_.model.ceiling();
  }

 private:
  using Scores = SearchModel::Scores;
  using Floors = SearchModel::Floors;

  // What the cache knows a hypothesis by.
  struct Key {
    std::uint64_t hash;
    bool is_shape;
  };

  struct Unborn {
    Lexicon lexicon;
    std::optional<Key> key;  // none if no move could be made
  };

  static constexpr std::size_t random_starts = 20;
  static constexpr std::size_t typical_fits =
      32;  // too few to fill the top list, so none is cut off
  // The shares of broods from the best so far and from the top list, and of their children that
  // take two moves: another spelling of a hypothesis is often that far away.
  static constexpr double polishing_best = 0.05;
  static constexpr double polishing_top = 0.07;
  static constexpr double moving_twice = 0.4;
  static constexpr double refitting = 0.05;  // the share of the children whose shape is known

  void choose_parents() {
    if (steps_ <= random_starts || best_.size == 0) return;
    if (steps_ > next_listing_) list_favourites();
    const Elites<Individual>& view = views_[random_.below(views_.size())];
    const std::size_t max_size =
        best_.size + parent_growth +
        static_cast<std::size_t>(3 * std::bit_width(stagnation() / 2048) / 2);
    const auto any_elite = [&]() -> const Individual& {
      const auto* elite =
          view.choose(max_size, elite_breadth * settings_.words * settings_.ambition, random_);
      return elite != nullptr ? *elite : best_;
    };
    const double point = random_.uniform() * (given_.empty() ? 1 : 0.2);
    is_polishing_ = point < polishing_best + polishing_top;
    if (!is_polishing_) {
      parent_ = any_elite();
    } else if (point < polishing_best) {
      parent_ = best_;
    } else {
      const std::span<const Lexicon> list = !given_.empty() && random_.flip() ? given_ : listed_;
      parent_ = adopt(list[random_.below(list.size())]);
    }
    donor_ = any_elite().lexicon.words[random_.below(settings_.words)];
  }

  // The neighbours of the top hypotheses are where the rest of the top is found.
  void list_favourites() {
    listed_.clear();
    for (auto& one : top_.ranked()) listed_.push_back(std::move(one.hypothesis));
    next_listing_ = steps_ + 20 * top_.size();
  }

  // A whole brood is made first, so that its scores are on their way from memory meanwhile.
  void breed() {
    choose_parents();
    for (auto& [lexicon, key] : brood_) {
      key = conceive(lexicon) ? std::optional(key_of(lexicon)) : std::nullopt;
      if (key) tools_.cache.prefetch(key->hash);
    }
  }

  bool conceive(Lexicon& child) {
    if (parent_.size == 0) {
      for (Expression& word : child.words) word = tools_.mutation.draw(random_);
      return true;
    }
    if (settings_.words > 1) child = parent_.lexicon;
    const std::size_t changed = random_.below(settings_.words);
    Expression& word = child.words[changed];
    if (!tools_.mutation(parent_.lexicon.words[changed], donor_, word, random_)) return false;
    if (is_polishing_ && random_.flip(moving_twice) &&
        tools_.mutation(word, donor_, second_move_, random_)) {
      std::swap(word, second_move_);
    }
    return true;
  }

  [[nodiscard]] Key key_of(const Lexicon& lexicon) const {
    const auto shape = settings_.is_fitted ? shape_of(lexicon) : std::nullopt;
    return {shape ? *shape : std::hash<Lexicon>{}(lexicon), shape.has_value()};
  }

  // They only rise, so a child that falls short now does so whenever it is met again.
  [[nodiscard]] Floors floors() const {
    if (!takes_cutoff_) return {};
    const double of_classes = tools_.model.has_behaviour() ? tools_.classes.floor() : -impossible;
    return {std::min({top_.floor(), tools_.met.floor(), of_classes}),
            views_.front().floor(child_.size)};
  }

  // Both of these score the child, and say whether it is new to this run.
  bool score_child(std::uint64_t hash) {
    const auto [slot, key] = tools_.cache.find(hash);
    const bool is_new = slot.key != key;
    if (is_new) slot = {key, tools_.model.scores(child_.lexicon, floors())};
    child_.scores = slot.scores;
    return is_new;
  }

  // A shape is fitted when it is first met, when other values do better, and now and then in case
  // they lead to a higher peak. The cache has its best so far.
  bool fit_child(std::uint64_t shape) {
    const auto [slot, key] = tools_.cache.find(shape);
    if (slot.key != key) {
      slot = {key, child_.scores = tuner_(child_.lexicon, floors(), random_)};
      return true;
    }
    const double known = slot.scores.log_posterior();
    const auto is_better = [&] {
      const double score = child_.scores.log_posterior();
      return score > impossible && !(score - slack_of(score) <= known);
    };
    const bool retries = random_.flip(refitting);
    if (!retries) child_.scores = tools_.model.scores(child_.lexicon, floors());
    if (retries || is_better()) child_.scores = tuner_(child_.lexicon, floors(), random_);
    if (is_better()) {
      slot.scores = child_.scores;
      return true;
    }
    if (child_.scores.log_posterior() < known - slack_of(known)) child_.scores = {};
    return false;
  }

  void judge_child(const Individual* parent, Key key) {
    child_.size = node_count(child_.lexicon);
    const bool is_new = key.is_shape ? fit_child(key.hash) : score_child(key.hash);
    const double score = child_.scores.log_posterior();
    if (!std::isfinite(score)) {
      if (score > 0) throw Error("it has an infinite score");
      if (score == impossible && child_.scores.prior > impossible) has_met_impossible_ = true;
      not_a_number_ += is_new && std::isnan(score) ? 1U : 0U;
      return;
    }
    if (is_new) record_child(key.hash, score);
    const bool has_grown = parent != nullptr && child_.size > parent->size &&
                           child_.scores.prior <= parent->scores.prior;
    for (std::size_t view = 0; view < views_.size(); ++view) {
      const double own_fit = stressed_fit(child_.scores.likelihood, view);
      // Growth that fits no better is padding, and there are endless ways to pad.
      const double slack = settings_.is_fitted ? slack_of(own_fit) : 0;
      if (has_grown && own_fit - slack <= stressed_fit(parent->scores.likelihood, view)) continue;
      views_[view].offer(child_, child_.size, Floors::prior_weight * child_.scores.prior + own_fit);
    }
  }

  void record_child(std::uint64_t hash, double score) {
    if (score > progress_ + tolerance_of(settings_.is_fitted) && !is_tie(score, progress_)) {
      progress_ = score;
      improved_at_ = steps_;
    }
    if (score >= best_score()) best_ = child_;
    const ScoredHash member{hash, child_.scores.prior, child_.scores.log_likelihood()};
    tools_.met.add(member);
    best_fit_ = std::max(best_fit_, member.log_likelihood);
    if (first_fits_.size() < typical_fits) first_fits_.push_back(member.log_likelihood);
    const bool has_class = tools_.model.has_behaviour() && tools_.classes.admits(score);
    if (!has_class && !top_.admits(score)) return;
    scored_.hypothesis = child_.lexicon;
    scored_.log_prior = child_.scores.prior;
    // The sum of two halves can be off by rounding.
    scored_.log_likelihood = tools_.model.splits() ? tools_.model.log_likelihood(child_.lexicon)
                                                   : child_.scores.log_likelihood();
    top_.add(scored_, 0);
    if (has_class) tools_.classes.add(tools_.model.behaviour(child_.lexicon), scored_, member);
  }

  Tools tools_;
  Settings settings_;
  Random random_;
  ConstantTuner tuner_{tools_.model};
  TopN<Lexicon> top_;
  std::vector<Elites<Individual>> views_;
  std::span<const Lexicon> given_;
  std::vector<Lexicon> listed_;
  Individual best_;
  Individual parent_;
  Individual child_;
  std::array<Unborn, brood_size> brood_;
  Expression donor_;
  Expression second_move_;
  Scored<Lexicon> scored_;
  std::vector<double> first_fits_;
  double best_fit_ = impossible;
  double progress_ = impossible;
  std::size_t steps_ = 0;
  std::size_t improved_at_ = 0;
  std::size_t next_listing_ = 0;
  std::size_t not_a_number_ = 0;
  bool takes_cutoff_ = tools_.model.takes_cutoff();
  bool is_polishing_ = false;
  bool has_met_impossible_ = false;
};

}  // namespace mentalese::detail
