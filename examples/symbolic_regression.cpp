// Finds a formula for one column of a table in terms of others:
//   symbolic_regression --data FILE --inputs mass,speed --output energy
#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <mentalese/io/table.hpp>
#include <mentalese/mentalese.hpp>

#include "interrupt.hpp"
#include "options.hpp"
#include "regression/samples.hpp"
#include "regression/table.hpp"
#include "regression/units.hpp"

using namespace mentalese;
using namespace regression;

using Inputs = std::vector<double>;

struct Variable : nonterminal<std::size_t> {};

struct Formulas {
  using start = double;
  static constexpr auto rules = mentalese::rules(
      terminals<"column", Variable>(),
      conversion<double(Variable, input<Inputs>)>(
          [](std::size_t i, const Inputs& x) { return x[i]; }, weight{6}),
      constant<"real", double>(Cauchy(0, 1), weight{0.6}),
      rule<"1">([] { return 1.0; }, weight{0.7}), rule<"2">([] { return 2.0; }, weight{0.35}),
      rule<"+">([](double a, double b) { return a + b; }),
      rule<"-">([](double a, double b) { return a - b; }),
      rule<"*">([](double a, double b) { return a * b; }, weight{1.5}),
      rule<"/">([](double a, double b) { return a / b; }, weight{1.5}),
      rule<"square">([](double a) { return a * a; }, weight{0.7}),
      rule<"sqrt">([](double a) { return std::sqrt(a); }, weight{0.5}),
      rule<"exp">(maths::exp, weight{0.25}), rule<"log">(maths::log, weight{0.25}),
      rule<"sin">(maths::sin, weight{0.25}), rule<"cos">(maths::cos, weight{0.25}));
};

std::vector<io::Row> simulate(const io::Layout& layout) {
  fmt::print(stderr, "No --data: simulating y = 0.15 + 0.8 exp(-0.6 x), with noise of sd 0.005.\n");
  Random random(1);
  std::string table = "x,y\n";
  for (int row = 0; row < 100; ++row) {
    const double x = 8 * random.uniform();
    table += fmt::format("{},{}\n", x, 0.15 + 0.8 * std::exp(-0.6 * x) + 0.005 * random.normal());
  }
  return io::parse_table(table, layout, "the simulated table");
}

// One way of looking at the table: its units, and the size of each row's error in those.
struct View {
  TableUnits units;
  std::vector<double> bars;
};

// Errors may be alike in every row or, if the output keeps its sign, in proportion to it.
std::vector<View> views_of(const Table& table) {
  const auto [least, most] = std::ranges::minmax(table.output);
  if (least == most) throw Error("the output is ", most, " in every row");
  std::vector<View> views;
  for (const TableUnits& units : units_to_try(table)) {
    const double scale = units.output.scale;
    views.push_back({units, std::vector(table.output.size(), most / scale - least / scale)});
    if ((least <= 0 && most >= 0) || Unit::is_far_from_zero(least, most)) continue;
    views.push_back({units, table.output});
    for (double& bar : views.back().bars) bar = std::abs(bar) / scale;
  }
  return views;
}

// Of the first `rows` rows.
auto likelihood_in(const View& view, const Table& table, std::size_t rows) {
  Examples<Inputs, double> data;
  for (std::size_t row = 0; row < rows; ++row) {
    data.push_back({{}, view.units.output.measure(table.output[row])});
    for (std::size_t i = 0; i < table.inputs.size(); ++i) {
      data.back().input.push_back(view.units.inputs[i].measure(table.inputs[i][row]));
    }
  }
  auto likelihood = batch_likelihood<Formulas>(data, UnknownGaussianNoise(1e-5));
  likelihood.set_error_bars({view.bars.data(), view.bars.data() + rows});
  return likelihood;
}

// What turns a log posterior in a view into one for the table as it is. Other units than the
// table's own cost a nat, so that they do not win a tie.
double correction(const View& view, std::size_t rows) {
  return -static_cast<double>(rows) * std::log(view.units.output.scale) -
         (view.units.are_own() ? 0 : 1);
}

void print(const std::vector<Ranked<Expression>>& found, const View& view, auto likelihood,
           const std::vector<std::string>& words) {
  fmt::print("log_posterior\trms_error\tformula\n");
  std::vector<double> errors;
  for (const auto& one : found) {
    likelihood.residuals(one.hypothesis, errors);
    double length = 0;
    for (std::size_t i = 0; i < errors.size(); ++i) {
      length = std::hypot(length, errors[i] * view.bars[i]);
    }
    fmt::print("{:.2f}\t{:.4g}\t{}\n", one.log_posterior() + correction(view, errors.size()),
               length / std::sqrt(errors.size()) * view.units.output.scale,
               view.units.restore(to_string(one.hypothesis), words));
  }
}

void regress(const Options& options) {
  const Interrupt interrupt;
  if (!(options.real("--seconds") > 0)) throw Error("--seconds must be positive");
  const std::vector<std::string> names = split_names(options.at("--inputs"));
  const io::Layout layout = layout_of(names, options.at("--output"));
  const std::string& path = options.at("--data");
  const Table table = in_sampling_order(
      to_table(path.empty() ? simulate(layout) : io::read_table(path, layout), layout),
      Random(options.number("--seed")));
  const std::vector<std::string> words = as_words(names, rule_table<Formulas>);
  const RuntimeTable grammar(rule_table<Formulas>,
                             {.terminals = {{"column", numbered_terminals(words)}}});

  // A fitted constant can always soak up some noise, so the prior is warier of one than the search.
  const PcfgPrior prior(Pcfg(grammar).with_weights({{"real", 0.05}}));
  const std::vector<View> views = views_of(table);
  const std::vector<std::size_t> sizes = sample_sizes(table.output.size());
  // The first sample has half the time, and the others share the rest.
  const double seconds = options.real("--seconds") / (sizes.size() > 1 ? 2 : 1);
  Budget budget{.steps = options.number("--steps"),
                .seconds = seconds / static_cast<double>(views.size()),
                .stop = interrupt.token()};
  SearchOptions how{.top = 5,
                    .seed = options.number("--seed"),
                    .threads = thread_count(options.number("--threads"))};
  std::vector<SearchResult<Expression>> results;
  std::vector<double> scores;
  for (const View& view : views) {
    const auto model =
        model_of<Formulas>(likelihood_in(view, table, sizes[0]), grammar).with_prior(prior);
    results.push_back(search(model, budget, how));
    scores.push_back(results.back().best[0].log_posterior() + correction(view, sizes[0]));
    if (interrupt.pressed()) break;
  }

  const auto best = static_cast<std::size_t>(std::ranges::max_element(scores) - scores.begin());
  auto found = results[best].best;
  auto likelihood = likelihood_in(views[best], table, sizes[0]);
  for (std::size_t i = 1; i < sizes.size(); ++i) {
    budget.seconds = seconds / static_cast<double>(sizes.size() - 1);
    budget.steps = budget.steps / 8 + 1;
    how.starts.clear();
    for (const auto& one : found) how.starts.push_back(one.hypothesis);
    likelihood = likelihood_in(views[best], table, sizes[i]);
    found = search(grammar, prior, likelihood, budget, how).best;
  }
  print(found, views[best], likelihood, words);
  interrupt.report();
  if (!results[best].settled()) {
    fmt::print(stderr, "The runs do not yet agree: allow more --seconds.\n");
  }
}

int main(int argc, char** argv) {
  return run_example(argc, argv,
                     {{"--data", ""},
                      {"--inputs", "x"},
                      {"--output", "y"},
                      {"--seconds", "10"},
                      {"--steps", "1000000000"},
                      {"--seed", "1"},
                      {"--threads", "0"}},
                     regress);
}
