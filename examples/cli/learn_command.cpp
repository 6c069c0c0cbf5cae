#include <algorithm>
#include <chrono>
#include <iostream>
#include <numeric>
#include <unordered_set>

#include <fmt/core.h>

#include <mentalese/expression/print.hpp>
#include <mentalese/inference/finite_posterior.hpp>
#include <mentalese/inference/run.hpp>
#include <mentalese/support/parallel.hpp>

#include "../interrupt.hpp"
#include "inputs.hpp"
#include "output.hpp"

namespace cli {
namespace {

using namespace mentalese;

struct Search {
  std::vector<Ranked<Expression>> best;
  std::size_t steps = 0;
};

class Learn : public Command {
 public:
  std::vector<Flag> flags() override {
    return lesson_.flags(
        {{"--sets", &sets_, "How many sets the learner has seen (default: all)"},
         {"--steps", &budget_.steps, "How many proposals to make"},
         {"--seconds", &seconds_, "Stop each chain after this long, if that comes sooner"},
         {"--top", &top_, "How many hypotheses to keep"},
         {"--max-size", &lesson_.learner.size_cap, "The most nodes that a hypothesis may have"},
         {"--visits", &visits_, "Also give the steps spent at each hypothesis"},
         {"--curve", &curve_, "Also give the posterior after each number of sets"},
         {"--seed", &seed_, "The random seed"},
         {"--threads", &threads_, "Threads for --curve (0: one for each core)"}});
  }

  void run() override {
    if (budget_.steps == 0) throw Error("--steps must be at least 1");
    if (top_ == 0) throw Error("--top must be at least 1");
    if (seconds_ && *seconds_ <= 0) throw Error("--seconds must be above 0");
    const wudsy::Language& language = lesson_.language();
    const auto prior = lesson_.learner.prior(*language.table);
    const wudsy::List list = lesson_.list();
    const Labels labels = labels_of(list);
    const AnyClassifier classifier = language.classifier(scenes_of(list));
    const std::size_t sets = sets_.value_or(labels.sets());
    if (sets > labels.sets())
      throw Error("--sets is ", sets, ", but the list has ", labels.sets(), " sets");

    const auto start = std::chrono::steady_clock::now();
    const std::vector<Search> searches = search(*language.table, classifier, labels, sets);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::size_t steps = 0;
    for (const Search& one : searches) steps += one.steps;

    Json document{{"hypotheses", table_of(searches.front(), prior.base())},
                  {"steps", steps},
                  {"seconds", elapsed.count()},
                  {"simulated", lesson_.data.empty()}};
    if (curve_) {
      const std::vector<Expression> space = union_of(searches);
      document["curve"] = curve_of(
          space, FiniteLearner(space, prior, classifier, labels, lesson_.learner.noise), sets);
    }
    print(format, document, document[curve_ ? "curve" : "hypotheses"]);
    if (format == "text")
      std::cerr << fmt::format("{} steps in {:.2f} s\n", steps, elapsed.count());
  }

 private:
  // One chain for `sets` sets, and then for a curve one for each smaller number.
  std::vector<Search> search(const RuleTable& table, const AnyClassifier& classifier,
                             const Labels& labels, std::size_t sets) {
    const Interrupt interrupt;
    budget_.stop = interrupt.token();
    budget_.seconds = seconds_.value_or(budget_.seconds);
    std::vector<Search> searches(curve_ ? sets + 1 : 1);
    parallel_for(searches.size(), threads_, [&](std::size_t i) {
      auto chain =
          lesson_.learner.chain(table, classifier, labels, sets - i, Random(seed_, sets - i));
      TopN top(top_);
      searches[i].steps = mentalese::run(chain, budget_, top);
      searches[i].best = top.ranked();
    });
    if (interrupt.pressed()) std::cerr << "Interrupted: these are the best so far.\n";
    return searches;
  }

  [[nodiscard]] Json table_of(const Search& search, const DirichletPrior& prior) const {
    Json table = Json::array();
    for (const auto& found : search.best) {
      table.push_back({{"expression", to_string(found.hypothesis)},
                       {"log_prior", prior(found.hypothesis)},
                       {"log_likelihood", found.log_likelihood},
                       {"posterior", found.posterior}});
      if (visits_) table.back()["visits"] = found.visits;
    }
    return table;
  }

  static std::vector<Expression> union_of(const std::vector<Search>& searches) {
    std::vector<Expression> space;
    std::unordered_set<Expression> seen;
    for (const Search& search : searches) {
      for (const auto& found : search.best) {
        if (seen.insert(found.hypothesis).second) space.push_back(found.hypothesis);
      }
    }
    return space;
  }

  [[nodiscard]] Json curve_of(const std::vector<Expression>& space, const FiniteLearner& learner,
                              std::size_t sets) const {
    Json curve = Json::array();
    for (std::size_t seen = 0; seen <= sets; ++seen) {
      const std::vector<double> posterior = learner.posterior(seen);
      std::vector<std::size_t> order(space.size());
      std::iota(order.begin(), order.end(), 0);
      std::stable_sort(order.begin(), order.end(),
                       [&](std::size_t a, std::size_t b) { return posterior[a] > posterior[b]; });
      order.resize(std::min(top_, order.size()));
      for (const std::size_t i : order) {
        curve.push_back(
            {{"sets", seen}, {"posterior", posterior[i]}, {"expression", to_string(space[i])}});
      }
    }
    return curve;
  }

  LessonFlags lesson_;
  std::optional<std::size_t> sets_;
  Budget budget_{.steps = 100'000};
  std::optional<double> seconds_;
  std::size_t top_ = 10;
  bool visits_ = false;
  bool curve_ = false;
  std::size_t seed_ = 1;
  std::size_t threads_ = 0;
};

}  // namespace

std::unique_ptr<Command> learn_command() { return std::make_unique<Learn>(); }

}  // namespace cli
