#include <algorithm>
#include <chrono>
#include <iostream>
#include <span>

#include <fmt/format.h>

#include <mentalese/expression/print.hpp>
#include <mentalese/inference/finite_posterior.hpp>
#include <mentalese/inference/run.hpp>
#include <mentalese/inference/search.hpp>
#include <mentalese/space/search.hpp>
#include <mentalese/support/parallel.hpp>

#include "../interrupt.hpp"
#include "inputs.hpp"
#include "output.hpp"

namespace cli {
namespace {

using namespace mentalese;

using Found = SearchResult<Expression>;

class Learn : public Command {
 public:
  std::vector<Flag> flags() override {
    return lesson_.flags(
        {{"--sets", &sets_, "How many sets the learner has seen (default: all)"},
         {"--method",
          &method_,
          "The library's search (the default), or one chain",
          {"search", "chain"}},
         {"--steps", &steps_,
          "How many proposals (default: 500000; 100000 for a chain or a curve)"},
         {"--seconds", &seconds_, "Stop after this long, if that comes sooner"},
         {"--top", &top_, "How many hypotheses to print"},
         {"--max-size", &max_size_,
          "The most nodes of a hypothesis (default: 1000; 64 for a chain above temperature 1)"},
         {"--visits", &visits_, "Run a chain, and give the steps spent at each hypothesis"},
         {"--by-behaviour", &by_behaviour_, "Merge the hypotheses that accept the same objects"},
         {"--curve", &curve_, "Also give the posterior after each number of sets"},
         {"--seed", &seed_, "The random seed"},
         {"--threads", &threads_, "Threads (0: one for each core)"}});
  }

  void run() override {
    budget_.steps = steps_.value_or(is_chain() || curve_ ? 100'000 : 500'000);
    if (budget_.steps == 0) throw Error("--steps must be at least 1");
    if (top_ == 0) throw Error("--top must be at least 1");
    if (seconds_ && *seconds_ <= 0) throw Error("--seconds must be above 0");
    if (visits_ && method_ == "search") throw Error("--visits needs --method chain");
    if (by_behaviour_ && is_chain()) throw Error("--by-behaviour needs --method search");

    lesson_.learner.size_cap = max_size_.value_or(is_chain() ? default_size_cap : max_size_cap);
    const auto [table, classifier, labels] = lesson_.load();
    const auto prior = lesson_.learner.prior(table);
    const std::size_t sets = sets_.value_or(labels.sets());
    if (sets > labels.sets())
      throw Error("--sets is ", sets, ", but the list has ", labels.sets(), " sets");

    const auto start = std::chrono::steady_clock::now();
    const std::vector<Found> searches = search_all(table, classifier, labels, sets);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::size_t steps = 0;
    for (const Found& one : searches) steps += one.steps;
    const auto unsettled = std::ranges::find(searches, false, &Found::settled);

    Json document{{"hypotheses", table_of(searches.front().best, prior.base())},
                  {"steps", steps},
                  {"seconds", elapsed.count()},
                  {"settled",
                   is_chain() ? Json() : Json(unsettled == searches.end() && cap_warning_.empty())},
                  {"cap_binds", !cap_warning_.empty()},
                  {"simulated", lesson_.table.data.empty()}};
    if (by_behaviour_) document["classes"] = table_of(searches.front().classes, prior.base());
    if (curve_) {
      const std::vector<Expression> space = union_of(searches);
      document["curve"] = curve_of(
          space, FiniteLearner(space, prior, classifier, labels, lesson_.learner.noise), sets);
    }
    const char* const shown = by_behaviour_ ? "classes" : "hypotheses";
    print(format, document, document[curve_ ? "curve" : shown]);
    if (format == "text") {
      std::cerr << fmt::format("{} steps in {:.2f} s{}\n", steps, elapsed.count(),
                               is_chain() ? "" : "; settled: " + document["settled"].dump());
    }
    std::cerr << cap_warning_;
    if (cap_warning_.empty() && !is_chain() && unsettled != searches.end()) warn(*unsettled);
  }

 private:
  // A posterior is a share among at least so many hypotheses, however few are printed. A curve
  // pools those of each number of sets.
  static constexpr std::size_t summed_for_chain = 10'000;
  static constexpr std::size_t summed_for_curve = 1'000;

  [[nodiscard]] bool is_chain() const { return visits_ || method_ == "chain"; }

  // One search for `sets` sets, and then for a curve one for each smaller number.
  std::vector<Found> search_all(const RuleTable& table, const AnyClassifier& classifier,
                                const Labels& labels, std::size_t sets) {
    const Interrupt interrupt;
    budget_.stop = interrupt.token();
    budget_.seconds = seconds_.value_or(budget_.seconds);
    std::vector<Found> searches(curve_ ? sets + 1 : 1);
    const std::size_t cap = lesson_.learner.size_cap;
    if (cap < max_size_cap) budget_.seconds /= 2;
    parallel_for(searches.size(), threads_, [&](std::size_t i) {
      searches[i] = is_chain() ? run_chain(table, classifier, labels, sets - i)
                               : run_search(cap, table, classifier, labels, sets - i);
    });
    // Nothing within a cap need hint at what lies beyond it, so only looking there can tell.
    check_cap(searches.front(), cap < max_size_cap
                                    ? run_search(max_size_cap, table, classifier, labels, sets)
                                    : searches.front());
    if (interrupt.pressed()) std::cerr << "Interrupted: these are the best so far.\n";
    return searches;
  }

  void check_cap(const Found& found, const Found& uncapped) {
    const std::size_t cap = lesson_.learner.size_cap;
    const std::size_t size = uncapped.best.front().hypothesis.size();
    const double gain = uncapped.best.front().log_posterior() - found.best.front().log_posterior();
    if (size > cap && gain > 1e-6) {
      cap_warning_ = fmt::format(
          "Warning: the size cap binds. A hypothesis of {} nodes is {:.1f} nats better than any "
          "found within --max-size {}. Raise it.\n",
          size, gain, cap);
    } else if (2 * found.best.front().hypothesis.size() > max_size_cap) {
      cap_warning_ = fmt::format(
          "Warning: the size cap may bind. The best hypothesis has {} nodes, and --max-size can "
          "be at most {}. Try a language that says this concept more briefly.\n",
          found.best.front().hypothesis.size(), max_size_cap);
    }
  }

  [[nodiscard]] Found run_chain(const RuleTable& table, const AnyClassifier& classifier,
                                const Labels& labels, std::size_t sets) const {
    auto chain = lesson_.learner.chain(table, classifier, labels, sets, Random(seed_, sets));
    TopN top(std::max(top_, curve_ ? summed_for_curve : summed_for_chain));
    const std::size_t steps = mentalese::run(chain, budget_, top);
    return {{.steps = steps}, top.ranked()};
  }

  [[nodiscard]] Found run_search(std::size_t size_cap, const RuleTable& table,
                                 const AnyClassifier& classifier, const Labels& labels,
                                 std::size_t sets) const {
    const ConceptLearner& learner = lesson_.learner;
    const LabelLikelihood likelihood(classifier, labels, learner.noise, sets);
    const SearchOptions options{curve_ ? std::max(top_, summed_for_curve) : top_, mix(seed_, sets),
                                curve_ ? 1 : thread_count(threads_), size_cap};
    if (!by_behaviour_) return search(table, learner.prior(table), likelihood, budget_, options);
    return search(table, learner.prior(table), likelihood, budget_, options,
                  [&](const Expression& expression) {
                    Bits extension;
                    classifier(expression, extension);
                    return extension;
                  });
  }

  void warn(const Found& found) const {
    const bool timed_out = found.steps < budget_.steps && seconds_;
    std::cerr << fmt::format(
        "Warning: the search has not settled, so there may be a better hypothesis. Of {} finished "
        "runs, {}. Raise {}.\n",
        found.runs,
        found.runs > 0 && found.stranded == found.runs
            ? "none fitted the labels better than random hypotheses do"
            : fmt::format("{} found the best one, and it takes {}", found.agreeing, Found::quorum),
        timed_out ? "--seconds" : fmt::format("--steps, which is {}", budget_.steps));
  }

  template <class Row>
  [[nodiscard]] Json table_of(const std::vector<Row>& rows, const DirichletPrior& prior) const {
    Json table = Json::array();
    for (const Row& found : std::span(rows).first(std::min(top_, rows.size()))) {
      table.push_back({{"expression", to_string(found.hypothesis)},
                       {"log_prior", prior(found.hypothesis)},
                       {"log_likelihood", found.log_likelihood},
                       {"posterior", found.posterior}});
      if constexpr (std::same_as<Row, RankedClass<Expression>>) {
        table.back()["members"] = found.members;
      } else if (visits_) {
        table.back()["visits"] = found.visits;
      }
    }
    return table;
  }

  static std::vector<Expression> union_of(const std::vector<Found>& searches) {
    HypothesisSet space;
    for (const Found& one : searches) {
      for (const auto& found : one.best) space.add({&found.hypothesis, 1});
    }
    return std::move(space).expressions();
  }

  [[nodiscard]] Json curve_of(const std::vector<Expression>& space, const FiniteLearner& learner,
                              std::size_t sets) const {
    Json curve = Json::array();
    // A hypothesis may lead at some point without ever rising high, so each is followed.
    std::vector<PosteriorCurve> all = learner.top_curves(space.size());
    for (std::size_t seen = 0; seen <= sets; ++seen) {
      std::ranges::sort(all, {}, [&](const PosteriorCurve& one) {
        return std::pair(-one.posterior[seen], one.hypothesis);
      });
      for (const auto& [i, posterior] : std::span(all).first(std::min(top_, all.size()))) {
        curve.push_back(
            {{"sets", seen}, {"posterior", posterior[seen]}, {"expression", to_string(space[i])}});
      }
    }
    return curve;
  }

  LessonFlags lesson_;
  std::optional<std::size_t> sets_;
  std::string method_;
  std::optional<std::size_t> steps_;
  std::optional<std::size_t> max_size_;
  Budget budget_;
  std::string cap_warning_;
  std::optional<double> seconds_;
  std::size_t top_ = 10;
  bool visits_ = false;
  bool by_behaviour_ = false;
  bool curve_ = false;
  std::size_t seed_ = 1;
  std::size_t threads_ = 0;
};

}  // namespace

std::unique_ptr<Command> learn_command() { return std::make_unique<Learn>(); }

}  // namespace cli
