// Finds a formula for one column of a table in terms of others:
//   symbolic_regression --data FILE --inputs mass,speed --output energy
#include <algorithm>
#include <cmath>
#include <sstream>
#include <string>
#include <vector>

#include <fmt/core.h>

#include <mentalese/expression/print.hpp>
#include <mentalese/grammar/runtime_table.hpp>
#include <mentalese/inference/search.hpp>
#include <mentalese/io/table.hpp>
#include <mentalese/model/batch_likelihood.hpp>
#include <mentalese/model/gaussian_noise.hpp>
#include <mentalese/model/priors.hpp>

#include "interrupt.hpp"
#include "options.hpp"

using namespace mentalese;

using Inputs = std::vector<double>;

struct Real : nonterminal<double> {};
struct Variable : nonterminal<std::size_t> {};

struct Formulas {
  using start = Real;
  static constexpr auto rules = mentalese::rules(
      terminals<"column", Variable>(),
      conversion<Real(Variable, input<Inputs>)>([](std::size_t i, const Inputs& x) { return x[i]; },
                                                weight{6}),
      constant<"real", Real>(Cauchy(0, 1), weight{0.6}),
      rule<"1", Real()>([] { return 1.0; }, weight{0.7}),
      rule<"2", Real()>([] { return 2.0; }, weight{0.35}),
      rule<"+", Real(Real, Real)>([](double a, double b) { return a + b; }),
      rule<"-", Real(Real, Real)>([](double a, double b) { return a - b; }),
      rule<"*", Real(Real, Real)>([](double a, double b) { return a * b; }, weight{1.5}),
      rule<"/", Real(Real, Real)>([](double a, double b) { return a / b; }, weight{1.5}),
      rule<"square", Real(Real)>([](double a) { return a * a; }, weight{0.7}),
      rule<"sqrt", Real(Real)>([](double a) { return std::sqrt(a); }, weight{0.5}),
      rule<"exp", Real(Real)>([](double a) { return std::exp(a); }, weight{0.25}),
      rule<"log", Real(Real)>([](double a) { return std::log(a); }, weight{0.25}),
      rule<"sin", Real(Real)>([](double a) { return std::sin(a); }, weight{0.25}),
      rule<"cos", Real(Real)>([](double a) { return std::cos(a); }, weight{0.25}));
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

std::vector<Datum<Inputs, double>> read_data(const std::string& file,
                                             const std::vector<std::string>& inputs,
                                             const std::string& output) {
  io::Layout layout{.required = {{output}}};
  for (const std::string& name : inputs) layout.required.push_back({name});
  std::vector<Datum<Inputs, double>> data;
  for (const io::Row& row : file.empty() ? simulate(layout) : io::read_table(file, layout)) {
    data.push_back({{}, row.real(output)});
    for (const std::string& name : inputs) {
      if (row.position(name) == row.position(output))
        throw Error("'", name, "' is the output, and so cannot be an input");
      data.back().input.push_back(row.real(name));
    }
  }
  return data;
}

void regress(const Options& options) {
  const Interrupt interrupt;
  std::vector<std::string> names;
  std::istringstream list(options.at("--inputs"));
  for (std::string name; std::getline(list >> std::ws, name, ',');) names.push_back(name);
  const RuntimeTable table(rule_table<Formulas>,
                           {.terminals = {{"column", numbered_terminals(names)}}});
  const auto data = read_data(options.at("--data"), names, options.at("--output"));
  const auto [least, most] = std::ranges::minmax(data, {}, &Datum<Inputs, double>::output);
  if (least.output == most.output) throw Error("the output is ", most.output, " in every row");

  // A fitted constant can always soak up some noise, so the prior is warier of one than the search.
  const PcfgPrior prior(Pcfg(table).with_weights({{"Real -> <real>", 0.05}}));
  const auto find = [&](const auto& likelihood, double share) {
    const Budget budget{.steps = options.number("--steps"),
                        .seconds = share * options.real("--seconds"),
                        .stop = interrupt.token()};
    return search(
        table, prior, likelihood, budget,
        {.top = 5, .seed = options.number("--seed"), .threads = options.number("--threads")});
  };

  // Errors may be alike in every row or, if the output keeps its sign, in proportion to it.
  const bool keeps_sign = least.output > 0 || most.output < 0;
  auto likelihood =
      batch_likelihood<Formulas>(data, UnknownGaussianNoise(1e-5 * (most.output - least.output)));
  auto found = find(likelihood, keeps_sign ? 0.5 : 1);
  if (keeps_sign) {
    auto relative = batch_likelihood<Formulas>(data, UnknownGaussianNoise(1e-5));
    std::vector<double> bars(data.size());
    std::ranges::transform(data, bars.begin(), [](auto& datum) { return std::abs(datum.output); });
    relative.set_error_bars(bars);
    const auto other = find(relative, 0.5);
    if (other.best[0].log_posterior() > found.best[0].log_posterior()) found = other;
  }

  fmt::print("log_posterior\trms_error\tformula\n");
  std::vector<double> errors;
  for (const auto& one : found.best) {
    likelihood.residuals(one.hypothesis, errors);
    double squares = 0;
    for (const double error : errors) squares += error * error;
    fmt::print("{:.2f}\t{:.4g}\t{}\n", one.log_posterior(),
               std::sqrt(squares / static_cast<double>(errors.size())), to_string(one.hypothesis));
  }
  if (!found.settled()) fmt::print(stderr, "The runs do not yet agree: allow more --seconds.\n");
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
