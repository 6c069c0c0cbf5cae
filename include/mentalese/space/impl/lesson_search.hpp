#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <numeric>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <mentalese/inference/impl/elites.hpp>
#include <mentalese/inference/impl/mutation.hpp>
#include <mentalese/inference/search_model.hpp>
#include <mentalese/space/lesson_search.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {
namespace detail {

// The best member of each of the best classes. Ties go by hash and not by the order of finding, so
// that all searches that are long enough agree.
class BestClasses {
 public:
  struct Entry {
    double score = 0;
    std::uint64_t key = 0;         // of its class
    std::uint64_t precedence = 0;  // of its expression, among those that tie
    std::size_t member = 0;
    double rounded = std::round(score * 1e6);

    [[nodiscard]] auto rank() const { return std::tuple(rounded, key, precedence); }
  };

  explicit BestClasses(std::size_t count) : count_(count) {}

  // No offer with a lower score is kept.
  [[nodiscard]] double floor() const { return floor_; }
  // A few more than the best, in no order since the last `trim`.
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

  [[nodiscard]] bool would_take(const Entry& entry) const {
    const auto place = places_.find(entry.key);
    return place == places_.end() || entry.rank() > entries_[place->second].rank();
  }

  void offer(const Entry& entry) {
    const auto [place, is_new] = places_.try_emplace(entry.key, entries_.size());
    if (is_new) entries_.push_back(entry);
    if (entry.rank() > entries_[place->second].rank()) entries_[place->second] = entry;
    if (entries_.size() > count_ + count_ / 4) trim();
  }

  void trim() {
    std::ranges::sort(entries_, [](const Entry& a, const Entry& b) { return a.rank() > b.rank(); });
    if (entries_.size() >= count_) {
      entries_.resize(count_);
      floor_ = entries_.back().score - 1e-6;
    }
    places_.clear();
    for (std::size_t i = 0; i < entries_.size(); ++i) places_[entries_[i].key] = i;
  }

 private:
  std::size_t count_;
  double floor_ = impossible;
  std::vector<Entry> entries_;
  tsl::robin_map<std::uint64_t, std::size_t> places_;
};

// Makes (or A B) of two hypotheses. A long answer is often many short ones so joined, and
// `Mutation` seldom brings in a whole one: in a normal form, a term that lacks a literal does harm.
class Joining {
 public:
  Joining(const Pcfg& grammar, std::size_t size_cap) : size_cap_(size_cap) {
    for (RuleId id = 0; id < grammar.table().rule_count(); ++id) {
      const RuleInfo& rule = grammar.table().rules[id];
      if (rule.arity == 2 && grammar.probability(id) > 0 &&
          std::ranges::none_of(rule.children(), &Child::is_binder) &&
          std::ranges::count(rule.children(), rule.nonterminal, &Child::nonterminal) > 0)
        rules_.push_back(id);
    }
  }

  // Joins the outermost parts of `parent` and `donor` that a random rule takes, if they have any.
  bool operator()(const Expression& parent, const Expression& donor, Expression& child,
                  Random& random) {
    if (rules_.empty()) return false;
    const RuleId id = rules_[random.below(rules_.size())];
    const RuleInfo& rule = parent.table().rules[id];
    const bool parent_is_last = rule.children()[1].nonterminal == rule.nonterminal;
    const Subtree own = outermost(parent, rule.nonterminal);
    const Subtree other = outermost(donor, rule.children()[parent_is_last ? 0 : 1].nonterminal);
    if (own.empty() || other.empty() || own[0].scope != other[0].scope ||
        parent.size() + other.size() >= size_cap_)
      return false;
    nodes_ = {{id, static_cast<std::uint16_t>(1 + own.size() + other.size()), own[0].scope, 0}};
    nodes_.insert(nodes_.end(), own.begin(), own.end());
    nodes_.insert(parent_is_last ? nodes_.begin() + 1 : nodes_.end(), other.begin(), other.end());
    child.assign_replacing(parent, static_cast<std::size_t>(own.data() - parent.nodes().data()),
                           nodes_);
    return true;
  }

 private:
  static Subtree outermost(const Expression& expression, NonterminalId symbol) {
    for (std::size_t i = 0; i < expression.size(); ++i) {
      if (expression.rule(i).nonterminal == symbol) return expression.subtree(i);
    }
    return {};
  }

  std::size_t size_cap_;
  std::vector<RuleId> rules_;
  std::vector<Node> nodes_;
};

// A member is evaluated once, on the whole list, and scored anew after each set. Half of the
// parents are among the best classes, and the rest are elites as in `SearchRun`.
class LessonEvolution {
 public:
  LessonEvolution(const RuleTable& table, const Lesson& lesson, const SearchSettings& settings,
                  Random random, std::span<const Expression> founders)
      : lesson_(lesson),
        settings_(settings),
        random_(random),
        founders_(founders),
        learners_prior_(settings.learner.prior(table)),
        pcfg_prior_(PcfgPrior(table), pcfg_temperature),
        mutation_(Pcfg(table), settings.learner.size_cap),
        joining_(Pcfg(table), settings.learner.size_cap) {
    for (std::size_t i = 0; i < std::min(bred_founders, founders.size()) && settings.steps > 0;
         ++i) {
      if (founders[i].size() > settings.learner.size_cap) continue;
      lesson.classifier(founders[i], child_.extension);
      keep_founder(i, log_prior_of(founders[i]));
    }
  }

  // Call it with each number of sets in turn, from 0.
  std::vector<Expression> operator()(std::size_t seen) {
    take_in(seen);
    for (std::size_t step = 0; step < settings_.steps; step += brood_size) breed();
    best_.trim();
    if (best_.entries().empty()) throw Error("no hypothesis that the search met is possible");
    std::vector<Expression> best;
    for (const BestClasses::Entry& entry : best_.entries()) {
      if (best.size() < kept_) best.push_back(members_[entry.member].expression);
    }
    return best;
  }

 private:
  static constexpr std::size_t least_classes = 170;  // with fewer parents, the best is missed
  static constexpr std::size_t least_members = 50'000;
  static constexpr std::size_t long_list = 256;       // sets
  static constexpr std::size_t bred_founders = 2000;  // the others join only as the best of a class
  static constexpr double pcfg_temperature = 1.5;     // at 1, long rules are taken up too late
  static constexpr std::size_t settled_sets = 32;
  static constexpr double moving_twice = 0.2;
  // A child that misses the best by less may be among them soon.
  static constexpr double margin = 4;

  using Views = std::array<bool, elite_views>;

  struct Member {
    Expression expression;
    std::uint64_t hash;
    std::uint64_t precedence;  // founders first, in their order
    double log_prior;
    Bits extension{};
    std::array<double, 2> likelihood{};  // of the false labels, and of the true ones
    std::array<double, 2> loss{};        // likewise, to a perfect fit, when it was last scored
    // So that a long list is not gone through again after each set:
    LabelScore::Sums sums{};
    std::size_t hashed_words = 0;
    std::uint64_t words_hash = 0;

    void start_afresh() {
      sums = {};
      hashed_words = words_hash = 0;
    }

    [[nodiscard]] double score() const { return log_prior + likelihood[0] + likelihood[1]; }
    [[nodiscard]] double merit(std::size_t view) const {
      return SearchModel::Floors::prior_weight * log_prior + stressed_fit(likelihood, view);
    }
  };

  struct Hope {
    double log_prior;
    double loss = 0;  // to a perfect fit, when it was last scored
  };

  void take_in(std::size_t seen) {
    forget_the_worst(seen);
    score_.emplace(lesson_.labels, settings_.learner.noise, seen);
    is_long_ = seen > long_list;
    in_view_ = lesson_.labels.start(seen + 1);
    best_ = BestClasses(classes_);
    views_.assign(elite_views, Elites<std::size_t>(false));
    perfect_ = score_->split(lesson_.labels.bits());
    // Late in a list the leaders seldom change. Taken first, they show most others to be hopeless.
    std::vector<std::size_t> order(members_.size());
    std::iota(order.begin(), order.end(), 0);
    if (seen >= settled_sets)
      std::stable_partition(order.begin(), order.end(), [&](std::size_t i) { return entered_[i]; });
    entered_.assign(members_.size(), false);
    for (const std::size_t i : order) {
      if (is_hopeless(members_[i])) continue;
      rescore(members_[i]);
      enter(i, views_for(members_[i], nullptr));
    }
    take_founders();
    best_.trim();
  }

  // The two ways round differently, which changes the path of a search as another seed would.
  void rescore(Member& member) const {
    member.likelihood = is_long_ && !decays_ ? score_->split(member.extension, member.sums)
                                             : score_->split(member.extension);
    member.loss = {perfect_[0] - member.likelihood[0], perfect_[1] - member.likelihood[1]};
  }

  // Whether it would be passed over even if it had made no mistake since. It leaves it that score.
  bool is_hopeless(Member& member) const {
    if (decays_) return false;
    constexpr double rounding = 1e-7;
    member.likelihood = {perfect_[0] - member.loss[0] + rounding,
                         perfect_[1] - member.loss[1] + rounding};
    return member.score() < best_.floor() && views_for(member, nullptr) == Views{};
  }

  // Mistakes only add up, so a founder is scored again only once the best have fallen as low.
  void take_founders() {
    const double ceiling = score_->upper_bound();
    for (std::size_t i = 0; i < founders_.size(); ++i) {
      const double floor = best_.floor() - ceiling;
      if (i == hopes_.size()) {
        if (i > 0 && hopes_.back().log_prior < floor) return;
        meet(founders_[i]);
      }
      // A few inputs have few labellings, and all were found long ago.
      if (floor == impossible && i > 4 * last_taken_ + 5000) return;
      auto& [log_prior, loss] = hopes_[i];
      if (log_prior - loss < floor) continue;
      const std::span<std::uint64_t> words = child_.extension.words();
      std::copy_n(extensions_.data() + i * words.size(), words.size(), words.begin());
      child_.start_afresh();
      const double score = log_prior + (*score_)(child_.extension);
      loss = log_prior + ceiling - score;
      if (score < best_.floor() ||
          !best_.would_take({score, labelling_of(child_), UINT64_MAX - i, 0}) ||
          founders_[i].size() > settings_.learner.size_cap)
        continue;
      last_taken_ = std::max(last_taken_, i);
      const std::size_t member = keep_founder(i, log_prior);
      rescore(members_[member]);
      enter(member, views_for(members_[member], nullptr));
    }
  }

  void meet(const Expression& founder) {
    hopes_.push_back({log_prior_of(founder)});
    lesson_.classifier(founder, child_.extension);
    std::ranges::copy(child_.extension.words(), std::back_inserter(extensions_));
  }

  // The child must have its extension.
  std::size_t keep_founder(std::size_t i, double log_prior) {
    child_.expression = founders_[i];
    child_.hash = child_.expression.hash();
    child_.precedence = UINT64_MAX - i;
    child_.log_prior = log_prior;
    return keep_child();
  }

  std::size_t keep_child() {
    known_.insert(child_.hash);
    members_.push_back(child_);
    entered_.push_back(false);
    return members_.size() - 1;
  }

  [[nodiscard]] double log_prior_of(const Expression& expression) const {
    return settings_.labellings > 0 ? pcfg_prior_(expression) : learners_prior_(expression);
  }

  // So that a long list takes bounded memory. Late in one the leaders seldom change, and each set
  // has few steps, so fewer are kept.
  void forget_the_worst(std::size_t seen) {
    const std::size_t kept = least_members * long_list / std::max(seen, long_list) + 10 * classes_;
    if (members_.size() < 2 * kept) return;
    for (Member& member : members_) rescore(member);
    // The leaders' many other spellings must not crowd out the last of the best classes.
    tsl::robin_set<std::uint64_t> leaders;
    for (const auto& entry : best_.entries()) leaders.insert(members_[entry.member].hash);
    std::ranges::stable_sort(members_, std::greater(), [&](const Member& member) {
      return std::pair(leaders.contains(member.hash), member.score());
    });
    for (; members_.size() > kept; members_.pop_back()) known_.erase(members_.back().hash);
  }

  std::uint64_t labelling_of(Member& member) const {
    const std::span<const std::uint64_t> words = member.extension.words();
    while (member.hashed_words < in_view_ / 64)
      member.words_hash = mix(member.words_hash, words[member.hashed_words++]);
    if (in_view_ % 64 == 0) return member.words_hash;
    return mix(member.words_hash, words[in_view_ / 64] << (64 - in_view_ % 64));
  }

  // Those that would take it as an elite. Growth that fits no better is padding.
  [[nodiscard]] Views views_for(const Member& member, const Member* parent) const {
    const std::size_t size = member.expression.size();
    const bool has_grown = parent != nullptr && size > parent->expression.size() &&
                           member.log_prior <= parent->log_prior;
    Views in_views{};
    for (std::size_t view = 0; view < elite_views; ++view) {
      const bool is_padded = has_grown && stressed_fit(member.likelihood, view) <=
                                              stressed_fit(parent->likelihood, view);
      in_views[view] = !is_padded && member.merit(view) > views_[view].floor(size);
    }
    return in_views;
  }

  void enter(std::size_t i, Views in_views) {
    Member& member = members_[i];
    if (!(member.score() > impossible)) return;
    entered_[i] = in_views != Views{} || member.score() >= best_.floor();
    for (std::size_t view = 0; view < elite_views; ++view) {
      if (in_views[view]) views_[view].offer(i, member.expression.size(), member.merit(view));
    }
    if (member.score() >= best_.floor())
      best_.offer({member.score(), labelling_of(member), member.precedence, i});
  }

  // Half of the time it favours the first few, which a long answer has to grow from.
  std::size_t any_rank(std::size_t count) {
    for (int draws = random_.flip() ? 3 : 0; draws > 0; --draws) count = 1 + random_.below(count);
    return random_.below(count);
  }

  void breed() {
    const std::vector<BestClasses::Entry>& best = best_.entries();
    if (best.empty()) {
      for (std::size_t i = 0; i < brood_size; ++i) {
        child_.expression = mutation_.draw(random_);
        judge_child(nullptr);
      }
      return;
    }
    const Elites<std::size_t>& view = views_[random_.below(elite_views)];
    const std::size_t max_size = members_[best.front().member].expression.size() + parent_growth;
    const auto choose = [&](bool from_elites) {
      const std::size_t* elite =
          from_elites ? view.choose(max_size, elite_breadth, random_) : nullptr;
      return elite != nullptr ? *elite : best[any_rank(best.size())].member;
    };
    const std::size_t parent = choose(random_.flip());
    const std::size_t donor = choose(true);
    if (joining_(members_[parent].expression, members_[donor].expression, child_.expression,
                 random_))
      judge_child(&members_[parent]);
    const auto mutate = [&](const Expression& from, Expression& to) {
      return mutation_(from, members_[donor].expression, to, random_);
    };
    for (std::size_t i = 0; i < brood_size; ++i) {
      if (!mutate(members_[parent].expression, child_.expression)) continue;
      if (random_.flip(moving_twice) && mutate(child_.expression, second_move_))
        std::swap(child_.expression, second_move_);
      judge_child(&members_[parent]);
    }
  }

  void judge_child(const Member* parent) {
    child_.hash = child_.expression.hash();
    if (known_.contains(child_.hash)) return;
    child_.precedence = child_.hash / 2;
    child_.log_prior = log_prior_of(child_.expression);
    if (child_.log_prior + score_->upper_bound() < best_.floor() - margin) return;
    lesson_.classifier(child_.expression, child_.extension);
    child_.start_afresh();
    rescore(child_);
    const Views in_views = views_for(child_, parent);
    if (child_.score() <= best_.floor() - margin && std::ranges::count(in_views, true) == 0) return;
    enter(keep_child(), in_views);
  }

  const Lesson& lesson_;
  const SearchSettings& settings_;
  std::size_t kept_ = settings_.labellings > 0 ? settings_.labellings : settings_.top;
  std::size_t classes_ = std::max(least_classes, std::max(kept_, settings_.top) * 3 / 2);
  Random random_;
  std::span<const Expression> founders_;
  std::vector<Hope> hopes_;                // for each founder that has been met
  std::vector<std::uint64_t> extensions_;  // theirs, end to end
  std::size_t last_taken_ = 0;
  Tempered<DirichletPrior> learners_prior_;
  Tempered<PcfgPrior> pcfg_prior_;
  Mutation mutation_;
  Joining joining_;
  bool decays_ = settings_.learner.noise.beta_pos != 0 || settings_.learner.noise.beta_neg != 0;
  bool is_long_ = false;
  std::optional<LabelScore> score_;
  std::array<double, 2> perfect_{};
  std::size_t in_view_ = 0;  // the inputs of the sets seen, and of the next
  std::vector<Member> members_;
  std::vector<bool>
      entered_;  // by member: whether it has been among the best or the elites since the last set
  tsl::robin_set<std::uint64_t> known_;  // their hashes
  BestClasses best_{classes_};
  std::vector<Elites<std::size_t>> views_;
  Member child_{};
  Expression second_move_;
};

}  // namespace detail

MENTALESE_INLINE Discoveries evolve_lesson(const RuleTable& table, const Lesson& lesson,
                                           std::size_t index, SearchSettings settings,
                                           std::span<const Expression> founders) {
  settings.learner.size_cap = settings.learner.size_cap_or(max_size_cap);
  check_size_cap(settings.learner.size_cap);
  check_between("the number of hypotheses to keep", static_cast<double>(settings.top), 1, 1e9);
  if (settings.steps == 0 && founders.empty()) throw Error("a search needs at least one step");
  const auto search = [&](const Lesson& shown, const SearchSettings& how) {
    return detail::LessonEvolution(table, shown, how, Random(how.seed, "evolve", index), founders);
  };
  return detail::search_evenly(table, lesson, settings, search);
}

}  // namespace mentalese
