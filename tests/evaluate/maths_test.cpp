// The vectorised functions, against the C library's in extended precision.
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <vector>

#include <doctest/doctest.h>

#include <mentalese/grammar/maths.hpp>
#include <mentalese/support/random.hpp>

namespace maths_test {

using namespace mentalese;
using Limits = std::numeric_limits<double>;

// The greatest error, in units in the last place. Both forms must give the same bits.
template <class Function>
double worst_error(const Function& function, long double (*exact)(long double),
                   const std::vector<double>& xs) {
  std::vector<double> ys(xs.size());
  function.on_columns(ys, xs);
  double worst = 0;
  for (std::size_t i = 0; i < xs.size(); ++i) {
    const long double truth = exact(xs[i]);
    const auto rounded = static_cast<double>(truth);
    if (std::isnan(rounded) && std::isnan(ys[i]) && std::isnan(function(xs[i]))) continue;
    if (std::bit_cast<std::uint64_t>(ys[i]) != std::bit_cast<std::uint64_t>(function(xs[i])))
      return Limits::infinity();
    if (ys[i] == rounded) continue;
    const double unit = std::abs(rounded) - std::nextafter(std::abs(rounded), 0.0);
    const auto error = static_cast<double>(std::abs(ys[i] - truth) / unit);
    if (!(error <= worst)) worst = std::isnan(error) ? Limits::infinity() : error;
  }
  return worst;
}

std::vector<double> arguments() {
  std::vector<double> xs{
      0,   1,       Limits::infinity(), Limits::quiet_NaN(), Limits::max(), 708, 709.5,
      745, 100'000, Limits::min(),      Limits::denorm_min()};
  Random random(1);
  for (int i = 0; i < 30'000; ++i) {
    xs.push_back(std::bit_cast<double>(random() >> 1U));
    xs.push_back(std::exp(24 * random.uniform() - 12));
    xs.push_back(2 * random.uniform());
  }
  // Near a quarter turn, nearly every bit of the angle cancels.
  for (int turns = 1; turns < 65'000; ++turns)
    xs.push_back(static_cast<double>(turns * std::numbers::pi_v<long double> / 2));
  for (std::size_t i = xs.size(); i-- > 1;) xs.push_back(-xs[i]);
  return xs;
}

TEST_CASE("vector maths keeps to its stated error, on any argument") {
  const std::vector<double> xs = arguments();
  CHECK(worst_error(maths::exp, std::exp, xs) <= 2);
  CHECK(worst_error(maths::log, std::log, xs) <= 2);
  CHECK(worst_error(maths::sin, std::sin, xs) <= 2);
  CHECK(worst_error(maths::cos, std::cos, xs) <= 2);
}

TEST_CASE("vector maths is exact where formulas count on it") {
  CHECK(maths::exp(0) == 1);
  CHECK(maths::log(1) == 0);
  CHECK(maths::sin(0) == 0);
  CHECK(maths::cos(0) == 1);
  CHECK(maths::sin(std::numbers::pi / 2) == 1);
  CHECK(maths::cos(std::numbers::pi) == -1);
}

}  // namespace maths_test
