// Learning functions on lists from examples (Rule, 2020). For each file it finds the best program
// for all pairs but the last, and predicts the last.
#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include <mentalese/io/csv_writer.hpp>
#include <mentalese/mentalese.hpp>

#include "interrupt.hpp"
#include "lists/language.hpp"
#include "lists/roomy_items.hpp"
#include "lists/task.hpp"
#include "options.hpp"

using namespace lists;

Items predict(const Expression& program, const Items& input) {
  return evaluate<Language>(program, input);
}

// The same without the limits that make the search fast. Throws at the far wider ones.
RoomyItems predict_in_full(const Expression& program, const Items& input) {
  using Roomy = LanguageOn<RoomyItems>;
  Execution execution;
  const auto output =
      execute<Roomy>(parse(rule_table<Roomy>, to_string(program)), RoomyItems(input), execution);
  if (!output) throw Error("the program takes over ", Execution::default_steps, " steps");
  return *output;
}

// The output for the query, or why there is none.
std::string prediction(const Expression& program, const Task& task) try {
  const auto meets_limit = [&](const Items& input) {
    return predict_in_full(program, input) != RoomyItems(predict(program, input));
  };
  // If limits shaped its outputs for the pairs too, those cannot say whether they belong to it.
  if (meets_limit(task.query) &&
      std::ranges::any_of(task.pairs, meets_limit, &Datum<Items, Items>::input)) {
    throw Error("the program relies on the limits of ", Items::max_size, " items from 0 to ",
                Items::max_item);
  }
  std::string text;
  for (const int item : predict_in_full(program, task.query)) {
    text += join_text(text.empty() ? "" : " ", item);
  }
  return text;
} catch (const Error& error) {
  return join_text("no prediction: ", error.what());
}

Task simulate(const std::string& name, const char* program) {
  const Expression target = parse(rule_table<Language>, program);
  return simulate_task(name, [&](const Items& input) { return predict(target, input); });
}

Scored<Expression> learn(const Task& task, const Budget& budget, const SearchOptions& options) {
  // Each lambda inside another multiplies the running time. The input is one of the variables.
  const auto prior = [pcfg = PcfgPrior(rule_table<Language>)](const Expression& program) {
    const auto too_deep = [](const Node& node) { return node.scope.total() > 4; };
    return std::ranges::any_of(program.nodes(), too_deep) ? impossible : pcfg(program);
  };
  const OutputLikelihood likelihood(predict, task.pairs, EditCost{});
  return search(model_of<Language>(likelihood).with_prior(prior), budget, options).best.front();
}

void learn_all(const Options& options) {
  const Interrupt interrupt;
  Budget budget{.seconds = options.real("--seconds"), .stop = interrupt.token()};
  if (options.number("--steps") > 0) budget.steps = options.number("--steps");
  if (!(budget.seconds > 0)) throw Error("--seconds must be positive");
  const SearchOptions how{.top = 1,
                          .seed = options.number("--seed"),
                          .threads = thread_count(options.number("--threads"))};

  std::vector<Task> tasks;
  tasks.reserve(options.files.size());
  for (const std::string& file : options.files) tasks.push_back(read_task(file));
  if (tasks.empty()) {
    std::cerr << "No files were given, so these tasks are simulated.\n";
    tasks = {simulate("rotate", "(append (drop 1 xs) (first xs))"),
             simulate("total", "(cons (sum xs) (reverse xs))"),
             simulate("above-first", "(filter (lambda x (< (first xs) x)) xs)")};
  }

  io::write_csv_row(std::cout, {"id", "expression", "fits", "prediction"});
  std::size_t done = 0;
  do {
    const Task& task = tasks[done];
    const Scored<Expression> best = learn(task, budget, how);
    io::write_csv_row(std::cout, {task.id, to_string(best.hypothesis), best.log_likelihood == 0,
                                  prediction(best.hypothesis, task)});
    std::cout.flush();
  } while (++done < tasks.size() && !interrupt.pressed());
  interrupt.report(
      join_text("the last row is the best so far, for task ", done, " of ", tasks.size()));
}

int main(int argc, char** argv) {
  Options options{{"--seconds", "2"}, {"--steps", "0"}, {"--seed", "1"}, {"--threads", "0"}};
  options.takes_files = true;
  return run_example(argc, argv, options, learn_all);
}
