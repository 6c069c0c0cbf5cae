// The grammars of time_to_answer.py as C++ types, each searched with no Python in between.
#include <mentalese/python.hpp>

namespace compiled {

using namespace mentalese;

struct Thing {
  unsigned bits;
};

template <unsigned Place>
constexpr auto bit = [](Thing thing) { return (thing.bits >> Place & 1U) != 0; };

struct Concepts {
  using start = bool;
  static constexpr auto rules =
      extend<Connectives>(rule<"a">(bit<0>), rule<"b">(bit<1>), rule<"c">(bit<2>),
                          rule<"d">(bit<3>), rule<"e">(bit<4>), rule<"f">(bit<5>));
};

struct Point {
  double x;
};

struct Formulas {
  using start = double;
  static constexpr auto rules =
      mentalese::rules(rule<"+">([](double a, double b) { return a + b; }),
                       rule<"-">([](double a, double b) { return a - b; }),
                       rule<"*">([](double a, double b) { return a * b; }),
                       rule<"x", double(input<Point>)>(&Point::x, weight{3}),
                       rule<"1">([] { return 1.0; }), rule<"2">([] { return 2.0; }));
};

double best_score(const auto& model, std::size_t steps, std::uint64_t seed) {
  return search(model, {.steps = steps}, {.seed = seed, .threads = 1}).best.front().log_posterior();
}

PYBIND11_MODULE(compiled, module) {
  module.def("concepts", [](const std::vector<std::pair<unsigned, bool>>& pairs, std::size_t steps,
                            std::uint64_t seed) {
    Examples<Thing> seen;
    for (const auto& [bits, label] : pairs) seen.push_back({{bits}, label});
    return best_score(model_of<Concepts>(noisy_labels(seen, {.alpha = 0.9})), steps, seed);
  });
  module.def("formulas", [](const std::vector<std::pair<double, double>>& pairs, std::size_t steps,
                            std::uint64_t seed) {
    Examples<Point, double> seen;
    for (const auto& [x, y] : pairs) seen.push_back({{x}, y});
    return best_score(model_of<Formulas>(noisy_outputs(seen, GaussianNoise(1))), steps, seed);
  });
}

}  // namespace compiled
