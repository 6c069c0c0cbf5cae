// Learning functions on lists from examples (Rule, 2020). For each file it finds the best program
// for all pairs but the last, and predicts the last.
#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include <mentalese/evaluate/evaluate.hpp>
#include <mentalese/expression/parse.hpp>
#include <mentalese/expression/print.hpp>
#include <mentalese/inference/search.hpp>
#include <mentalese/io/csv_writer.hpp>
#include <mentalese/model/output_likelihood.hpp>
#include <mentalese/model/priors.hpp>

#include "interrupt.hpp"
#include "lists/language.hpp"
#include "lists/task.hpp"
#include "options.hpp"

using namespace lists;

Items predict(const Expression& program, const Items& input) {
  return evaluate<Language>(program, input);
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
  return search(rule_table<Language>, prior, likelihood, budget, options).best.front();
}

void learn_all(const Options& options) {
  const Interrupt interrupt;
  Budget budget{.seconds = options.real("--seconds"), .stop = interrupt.token()};
  if (options.number("--steps") > 0) budget.steps = options.number("--steps");
  if (!(budget.seconds > 0)) throw Error("--seconds must be positive");
  const SearchOptions how{
      .top = 1, .seed = options.number("--seed"), .threads = options.number("--threads")};

  std::vector<Task> tasks;
  for (const std::string& file : options.files) tasks.push_back(read_task(file));
  if (tasks.empty()) {
    std::cerr << "No files were given, so these tasks are simulated.\n";
    tasks = {simulate("rotate", "(append (drop 1 xs) (first xs))"),
             simulate("total", "(cons (sum xs) (reverse xs))"),
             simulate("above-first", "(filter (lambda x (< (first xs) x)) xs)")};
  }

  io::write_csv_row(std::cout, {"id", "expression", "fits", "prediction"});
  for (const Task& task : tasks) {
    const Scored<Expression> best = learn(task, budget, how);
    std::string prediction;
    for (const int item : predict(best.hypothesis, task.query)) {
      prediction += join_text(prediction.empty() ? "" : " ", item);
    }
    io::write_csv_row(std::cout,
                      {task.id, to_string(best.hypothesis), best.log_likelihood == 0, prediction});
    std::cout.flush();
    if (interrupt.pressed()) break;
  }
}

int main(int argc, char** argv) {
  Options options{{"--seconds", "2"}, {"--steps", "0"}, {"--seed", "1"}, {"--threads", "0"}};
  options.takes_files = true;
  return run_example(argc, argv, options, learn_all);
}
