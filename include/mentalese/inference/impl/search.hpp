#pragma once

// Sharing a search's budget among runs and threads.

#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <iterator>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <mentalese/expression/partial_derivations.hpp>
#include <mentalese/inference/enumerate.hpp>
#include <mentalese/inference/impl/search_run.hpp>
#include <mentalese/inference/impl/table_search.hpp>
#include <mentalese/inference/impl/tallies.hpp>
#include <mentalese/inference/search.hpp>
#include <mentalese/support/check.hpp>
#include <mentalese/support/function_ref.hpp>
#include <mentalese/support/parallel.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese::detail {

// What some runs found.
struct Findings {
  Findings(std::size_t top_count, std::size_t class_count, bool has_real_constants)
      : capacity(top_count), has_reals(has_real_constants), top(top_count), classes(class_count) {}

  // Of the hypotheses of one shape, only the best stays.
  void add(const TopN<Lexicon>& others) {
    if (!has_reals) return top.add_all(others);
    std::vector<Ranked<Lexicon>> all = std::exchange(top, TopN<Lexicon>(capacity)).ranked();
    std::ranges::move(others.ranked(), std::back_inserter(all));
    std::ranges::stable_sort(all, std::greater{}, &Scored<Lexicon>::log_posterior);
    std::set<std::uint64_t> shapes;
    for (const auto& one : all) {
      const auto shape = shape_of(one.hypothesis);
      if (!shape || shapes.insert(*shape).second) top.add(one, 0);
    }
  }

  void add(const SearchRun& run) {
    add(run.top());
    steps += run.steps();
    not_a_number += run.not_a_number();
  }

  void add(const Findings& other) {
    add(other.top);
    classes.add(other.classes);
    met.add(other.met);
    if (!failure) std::tie(failure, culprit) = std::tie(other.failure, other.culprit);
    for (const auto& [score, count] : other.verdicts) verdicts[score] += count;
    while (verdicts.size() > max_verdicts) verdicts.erase(verdicts.begin());
    steps += other.steps;
    runs += other.runs;
    stranded += other.stranded;
    not_a_number += other.not_a_number;
  }

  static constexpr std::size_t max_verdicts = 1000;

  std::size_t capacity;
  bool has_reals;
  TopN<Lexicon> top;
  ClassTally classes;
  HashTally met;
  std::map<double, std::size_t> verdicts;  // the number of runs that ended at each score
  std::size_t steps = 0;
  std::size_t runs = 0;
  std::size_t stranded = 0;
  std::size_t not_a_number = 0;
  bool is_whole_space = false;
  std::exception_ptr failure;
  Lexicon culprit;  // what was being scored then
};

// The steps are cut into parts, whatever the number of threads. Each part has its own random
// stream, and they are merged in order, so the threads change nothing.
class Search {
 public:
  Search(const Lexicons& space, const SearchModel& model, Budget budget,
         const SearchOptions& options)
      : model_(model),
        budget_(std::move(budget)),
        options_(options),
        grammar_(space.grammar),
        words_(space.words),
        mutation_(space.grammar, options.size_cap) {}

  SearchResult<Lexicon> operator()(std::vector<Lexicon> starts) {
    favourites_ = std::move(starts);
    if (!favourites_.empty()) {
      score_starts();
    } else if (words_ == 1 && !has_reals_) {
      tabulate();
    }
    if (found_.failure) report_failure();
    // Only the runners-up are then in doubt, and they are not worth a whole budget of seconds.
    if (proven_ && budget_.steps == Budget{}.steps)
      budget_.steps = found_.steps + 10'000 * std::min<std::size_t>(top_, 1'000'000);
    const std::size_t left = budget_.steps - found_.steps;
    const std::size_t sixth = left / 6;
    std::optional<Findings> smallest;
    const auto list = [&] {
      if (can_enumerate_ && !smallest)
        smallest = enumerate(std::min(sixth, max_listed_expressions), 0.95 * budget_.seconds);
    };
    // Enumeration cannot be shared, so one thread begins with it, unless time might run out.
    evolve("explore", left - 2 * sixth, 0.9 * budget_.seconds, [&] {
      if (std::isinf(budget_.seconds)) list();
    });
    list();
    if (smallest) take_listed(*smallest);
    if (found_.failure) report_failure();
    if (!exact_ && !is_over(budget_.seconds)) polish();
    if (found_.failure) report_failure();
    return result();
  }

  SearchResult<Lexicon> exhaust() {
    std::size_t count = 0;
    for (Enumeration all = all_expressions(); all.begin() != Enumeration::end(); ++all.begin()) {
      if (++count <= max_listed_expressions) continue;
      throw Error("the model has over ", max_listed_expressions, " expressions of at most ",
                  options_.size_cap, " nodes: lower its size cap, or use search or sample");
    }
    take_listed(enumerate(count, budget_.seconds));
    if (found_.failure) report_failure();
    return result();
  }

 private:
  using Clock = std::chrono::steady_clock;

  // The steps without progress that end the shortest runs, and that give a run a say.
  static constexpr std::size_t patience = 30'000;
  static constexpr std::size_t least_stagnation = 10'000;

  static bool has_real_constants(const Pcfg& grammar) {
    for (RuleId id = 0; id < grammar.table().rule_count(); ++id) {
      const RuleInfo& rule = grammar.table().rules[id];
      const bool is_real = rule.kind == RuleKind::constant && !rule.constant.is_integer;
      if (is_real && grammar.probability(id) > 0) return true;
    }
    return false;
  }

  // Luby's sequence 1, 1, 2, 1, 1, 2, 4, ..., which is near the best for any unknown problem.
  static std::size_t luby(std::size_t index) {
    while (!std::has_single_bit(index + 1)) index -= std::bit_floor(index) - 1;
    return (index + 1) / 2;
  }

  // A larger budget has both longer parts and more of them.
  static std::size_t part_length(std::size_t steps) {
    const double length = 125 * std::sqrt(static_cast<double>(steps));
    const std::size_t parts = std::max<std::size_t>(
        4, steps / std::max<std::size_t>(1, static_cast<std::size_t>(std::min(length, 1e8))) + 1);
    return steps / (parts + parts % 2) + 1;
  }

  // Spare places keep the way open between top hypotheses that are not neighbours.
  [[nodiscard]] std::size_t kept() const { return top_ + top_ / 2 + 20; }

  [[nodiscard]] bool is_over(double seconds) const {
    return failed_.load(std::memory_order_relaxed) || budget_.stop.stop_requested() ||
           (seconds < -impossible &&
            std::chrono::duration<double>(Clock::now() - start_).count() >= seconds);
  }

  // An exception ends every thread's work, and what was found so far is kept for the message.
  void attempt(Findings& found, const Lexicon& latest, FunctionRef<void()> work) {
    try {
      work();
    } catch (...) {
      found.failure = std::current_exception();
      found.culprit = latest;
      failed_ = true;
    }
  }

  [[noreturn]] void report_failure() const try {
    std::rethrow_exception(found_.failure);
  } catch (const std::exception& cause) {
    if (std::ranges::count(found_.culprit.words, 0U, &Expression::size) > 0) throw;
    const auto best = found_.top.ranked();
    std::throw_with_nested(
        Error("the search failed at ", to_string(found_.culprit), ": ", message_of(cause),
              best.empty() ? "" : "; the best so far was " + to_string(best.front().hypothesis)));
  }

  // A run draws from them at random, and might miss the best.
  void score_starts() {
    const auto model = model_.copy();
    ScoreCache cache;
    SearchRun run({*model, mutation_, cache, found_.classes, found_.met},
                  {words_, kept(), 1, has_reals_}, Random(0));
    attempt(found_, run.latest(), [&] {
      for (const Lexicon& start : favourites_) run.adopt(start);
    });
    found_.add(run);
  }

  // Where the likelihood shows its inputs. A table needs no partial credit, and evolution can then
  // grow what is too large for it.
  void tabulate() {
    const auto model = model_.copy();
    Goal goal = model->goal(grammar_.table());
    if (!goal.behaviours) return;
    const Pcfg* const prior = model->pcfg();
    const bool is_prior = prior != nullptr && &prior->table() == &grammar_.table();
    TableSearch table(is_prior ? *prior : grammar_, std::move(goal), model->ceiling(), kept(),
                      options_.size_cap);
    const std::size_t steps = budget_.steps / (table.is_slow() ? 20 : 4);
    const double seconds = budget_.seconds * (table.is_slow() ? 0.05 : 0.45);
    ScoreCache cache;
    SearchRun run({*model, mutation_, cache, found_.classes, found_.met},
                  {1, kept(), 1, has_reals_}, Random(0));
    Lexicon latest{{Expression()}};
    attempt(found_, latest, [&] {
      try {
        const auto goes_on = [&](std::size_t taken) { return taken < steps && !is_over(seconds); };
        proven_ = table.run([&](const Expression& one) { run.consider(one); }, goes_on) && is_prior;
      } catch (...) {
        latest.words = {table.latest()};
        throw;
      }
    });
    found_.add(run);
    found_.steps = std::min(table.steps(), steps);
    if (proven_ || found_.failure) return;
    for (const auto& one : found_.top.ranked()) favourites_.push_back(one.hypothesis);
    if (!favourites_.empty()) evolve("breed", steps / 4, 1.1 * seconds);
    favourites_.clear();
  }

  // Evolution overlooks a good hypothesis whose neighbours are all poor. This finds the small ones.
  Findings enumerate(std::size_t steps, double seconds) {
    const auto model = model_.copy();
    Findings found(kept(), top_, has_reals_);
    ScoreCache cache;
    SearchRun run({*model, mutation_, cache, found.classes, found.met}, {1, kept(), 1, has_reals_},
                  Random(0));
    Enumeration all = all_expressions();
    auto next = all.begin();
    attempt(found, run.latest(), [&] {
      for (; next != Enumeration::end() && run.steps() < steps && !is_over(seconds); ++next) {
        run.consider(*next);
      }
    });
    found.add(run);
    found.is_whole_space = next == Enumeration::end();
    return found;
  }

  void take_listed(const Findings& listed) {
    found_.add(listed);
    if (listed.is_whole_space && found_.top.size() > 0) sum_exactly(*model_.copy());
  }

  // A second pass, since it is worth scoring each in full only once the space is known to be small.
  void sum_exactly(SearchModel& model) {
    const Scored<Lexicon> best = found_.top.ranked().front();
    ExactSums sums;
    Lexicon one{{Expression()}};
    attempt(found_, one, [&] {
      for (std::uint64_t place = 0; const Expression& each : all_expressions()) {
        if (is_over(budget_.seconds)) return;
        one.words.front() = each;
        ScoredHash member{place++, model.log_prior(one), impossible};
        if (member.log_prior > impossible) member.log_likelihood = model.log_likelihood(one);
        if (!std::isfinite(member.log_posterior())) continue;
        sums.add(model.behaviour(one), member, log_odds_of(member, best));
      }
      exact_ = std::move(sums);
    });
  }

  [[nodiscard]] Enumeration all_expressions() const {
    return enumerate_by_size(grammar_, options_.size_cap);
  }

  // The runs have now had their say, so the last stage may start from all that was found.
  void polish() {
    const std::vector<Ranked<Lexicon>> top = found_.top.ranked();
    for (const auto& one : top) favourites_.push_back(one.hypothesis);
    if (std::vector<ScoredHash> unused; !top.empty()) {
      for (const auto& one : found_.classes.ranked(top.front(), unused)) {
        favourites_.push_back(one.hypothesis);
      }
    }
    evolve("polish", budget_.steps - found_.steps, budget_.seconds);
  }

  // If there is a second thread, it calls `aside` first.
  void evolve(
      std::string_view name, std::size_t steps, double seconds, FunctionRef<void()> aside = [] {}) {
    const std::size_t length = part_length(steps);
    const std::size_t parts = steps / length + (steps % length == 0 ? 0 : 1);
    std::atomic<std::size_t> next = 0;
    std::mutex guard;
    std::map<std::size_t, Findings> waiting;
    std::size_t merged = 0;
    const auto work = [&] {
      const auto model = model_.copy();
      Mutation mutation = mutation_;
      ScoreCache cache;
      do {
        const std::size_t part = next++;
        if (part >= parts) return;
        Findings found = run_part(*model, mutation, cache, std::min(length, steps - part * length),
                                  seconds, Random(options_.seed, name, part));
        const std::scoped_lock lock(guard);
        waiting.emplace(part, std::move(found));
        while (const auto turn = waiting.extract(merged)) {
          found_.add(turn.mapped());
          ++merged;
        }
      } while (!is_over(seconds));
    };
    const bool is_alone = options_.threads == 0 && !model_.copies_share_nothing();
    const std::size_t threads = is_alone ? 1 : std::min(thread_count(options_.threads), parts);
    parallel_for(threads, threads, [&](std::size_t thread) {
      try {
        if (thread == 1) aside();
        work();
      } catch (...) {
        failed_ = true;
        throw;
      }
    });
  }

  Findings run_part(SearchModel& model, Mutation& mutation, ScoreCache& cache, std::size_t steps,
                    double seconds, Random random) {
    Findings found(kept(), top_, has_reals_);
    // A search that is stopped at once still has something to show.
    const auto goes_on = [&](std::size_t taken) {
      return taken < steps && (!is_over(seconds) || (taken < 100 && found.top.size() == 0));
    };
    for (std::size_t index = 1; !found.failure && goes_on(found.steps); ++index) {
      const std::size_t ambition = luby(index);
      SearchRun run({model, mutation, cache, found.classes, found.met},
                    {words_, kept(), ambition, has_reals_}, Random(random()));
      const std::size_t length = std::min(3 * patience * ambition, steps - found.steps);
      attempt(found, run.latest(), [&] {
        run.favour(favourites_);
        do {
          run.step();
        } while (run.stagnation() < patience * ambition && run.steps() < length &&
                 !is_over(seconds));
      });
      found.add(run);
      if (options_.on_steps) options_.on_steps(run.steps());
      if (favourites_.empty() && run.stagnation() >= least_stagnation) {
        ++found.runs;
        ++(run.has_climbed() ? found.verdicts[run.best_score()] : found.stranded);
      }
    }
    return found;
  }

  // Finds the classes, and gives them and the best their shares of all that was met.
  void share_out(SearchResult<Lexicon>& result) {
    const Scored<Lexicon>& best = result.best.front();
    std::vector<ScoredHash> summed = found_.met.kept();
    for (const auto& one : result.best) {
      const auto shape = has_reals_ ? shape_of(one.hypothesis) : std::nullopt;
      summed.push_back({shape.value_or(std::hash<Lexicon>{}(one.hypothesis)), one.log_prior,
                        one.log_likelihood});
    }
    if (model_.has_behaviour()) {
      result.classes =
          exact_ ? exact_->ranked(top_, all_expressions()) : found_.classes.ranked(best, summed);
    }
    drop_repeats(summed);
    const double log_total = exact_ ? exact_->log_total() : log_odds_of_all(summed, best);
    for (auto& one : result.best) one.posterior = std::exp(log_odds_of(one, best) - log_total);
    for (auto& one : result.classes) one.posterior = std::exp(one.posterior - log_total);
  }

  SearchResult<Lexicon> result() {
    if (found_.top.size() == 0) {
      throw Error("no hypothesis had a finite score in ", found_.steps, " steps (",
                  found_.not_a_number, " were NaN): check the likelihood, or give partial credit");
    }
    SearchResult<Lexicon> result{
        {found_.steps, found_.runs, 0, found_.not_a_number, exact_.has_value(), found_.stranded},
        found_.top.ranked()};
    result.proven = proven_;
    share_out(result);
    result.best.resize(std::min(result.best.size(), options_.top));
    result.classes.resize(std::min(result.classes.size(), options_.top));
    for (const Expression& word : result.best.front().hypothesis.words) {
      result.presses_on_cap = result.presses_on_cap || 2 * word.size() > options_.size_cap;
    }
    const double best = result.best.front().log_posterior();
    for (const auto& [score, count] : found_.verdicts) {
      if (score >= best - tolerance_of(has_reals_) || is_tie(best, score)) result.agreeing += count;
    }
    return result;
  }

  const SearchModel& model_;
  Budget budget_;
  const SearchOptions& options_;
  // Asking for fewer than usual changes nothing but the length of the lists. Multiples must fit.
  std::size_t top_ = std::clamp(options_.top, SearchOptions{}.top, Budget{}.steps / 8);
  Clock::time_point start_ = Clock::now();
  const Pcfg& grammar_;
  std::size_t words_;
  Mutation mutation_;
  bool has_reals_ = has_real_constants(grammar_.without_caps());
  bool can_enumerate_ = words_ == 1 && !unlisted_constant(grammar_);
  Findings found_{kept(), top_, has_reals_};
  std::vector<Lexicon> favourites_;
  bool proven_ = false;
  std::optional<ExactSums> exact_;  // if the search was exhaustive
  std::atomic<bool> failed_ = false;
};

MENTALESE_INLINE SearchResult<Lexicon> search_lexicons(const Lexicons& space,
                                                       const SearchModel& model,
                                                       const Budget& budget,
                                                       const SearchOptions& options,
                                                       bool exhausts) {
  budget.check();
  if (budget.steps == Budget{}.steps && budget.seconds == Budget{}.seconds &&
      !budget.stop.stop_possible()) {
    throw Error("a search needs a budget of steps or seconds, or a stop token");
  }
  if (budget.steps == 0) throw Error("a search needs at least one step");
  check_size_cap(options.size_cap);
  if (options.top == 0) throw Error("the number of hypotheses to keep must be at least 1");
  check_between("the number of words", static_cast<double>(space.words), 1, Lexicons::max_words);
  if (!options.starts.empty()) throw Error("a search of lexicons takes its starts in `Lexicons`");
  for (const Lexicon& start : space.starts) {
    check_same_size("words in a start", start.words.size(), "in the space", space.words);
    for (const Expression& word : start.words) {
      check_grammar(word, space.grammar.table());
      if (word.size() > options.size_cap)
        throw Error("a start is beyond the size cap: ", to_string(word));
    }
  }
  Search search(space, model, budget, options);
  return exhausts ? search.exhaust() : search(space.starts);
}

MENTALESE_INLINE SearchResult<Expression> search_expressions(const Pcfg& grammar,
                                                             const SearchModel& model,
                                                             const Budget& budget,
                                                             const SearchOptions& options,
                                                             bool exhausts) {
  SearchOptions rest = options;
  Lexicons space{grammar, 1};
  for (const Expression& start : std::exchange(rest.starts, {})) space.starts.push_back({{start}});
  const SearchResult<Lexicon> found = search_lexicons(space, model, budget, rest, exhausts);
  const auto only_word = [](const Scored<Lexicon>& one) {
    return Scored<Expression>{one.hypothesis.words.front(), one.log_prior, one.log_likelihood};
  };
  SearchResult<Expression> result{static_cast<const SearchSummary&>(found)};
  for (const auto& one : found.best) result.best.push_back({only_word(one), one.posterior});
  for (const auto& one : found.classes) {
    result.classes.push_back({only_word(one), one.posterior, one.members});
  }
  return result;
}

}  // namespace mentalese::detail
