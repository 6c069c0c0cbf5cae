#pragma once

// Choosing vector instructions at run time, so that a portable build uses the processor's own.

#include <cstddef>

namespace mentalese::detail {

// A loop over whole groups of so many numbers is vectorised even at -O2.
inline constexpr std::size_t vector_lanes = 4;

// Eight numbers that are worked on together. Not an array of Eigen's, whose instructions are fixed
// when it is compiled.
struct alignas(64) Lanes {
  using Half [[gnu::vector_size(32)]] = double;
  static constexpr std::size_t count = 8;

  // With `memcpy`, g++ would move a half through the stack in two parts, which is slow.
  struct [[gnu::packed, gnu::may_alias]] Unaligned {
    Half values;
  };

  Lanes() = default;
  Lanes(double all) : low{all, all, all, all}, high(low) {}
  Lanes(const Half& first, const Half& second) : low(first), high(second) {}

  static Lanes at(const double* first) {
    const auto* halves = reinterpret_cast<const Unaligned*>(first);
    return {Half(halves[0].values), Half(halves[1].values)};
  }

  void write_to(double* first) const {
    auto* halves = reinterpret_cast<Unaligned*>(first);
    halves[0].values = low;
    halves[1].values = high;
  }

  double& operator[](std::size_t lane) { return reinterpret_cast<double*>(this)[lane]; }
  double operator[](std::size_t lane) const { return lane < 4 ? low[lane] : high[lane - 4]; }

  friend Lanes operator+(const Lanes& a, const Lanes& b) {
    return {a.low + b.low, a.high + b.high};
  }
  friend Lanes operator-(const Lanes& a, const Lanes& b) {
    return {a.low - b.low, a.high - b.high};
  }
  friend Lanes operator*(const Lanes& a, const Lanes& b) {
    return {a.low * b.low, a.high * b.high};
  }
  friend Lanes operator/(const Lanes& a, const Lanes& b) {
    return {a.low / b.low, a.high / b.high};
  }
  void operator+=(const Lanes& other) {
    low += other.low;
    high += other.high;
  }

  [[nodiscard]] double sum() const {
    const Half pairs = low + high;
    return (pairs[0] + pairs[2]) + (pairs[1] + pairs[3]);
  }

  [[nodiscard]] bool is_between(double least, double most) const {
    bool all = true;
    for (std::size_t i = 0; i < count; ++i) all = all && (*this)[i] > least && (*this)[i] < most;
    return all;
  }

  Half low;
  Half high;
};

#if defined(__x86_64__) && !defined(__AVX2__)

// Not AVX-512, which brings fused multiply-adds, and so would round differently.
template <class Loop>
[[gnu::target("avx2"), gnu::flatten]] void with_avx2(const Loop& loop) {
  loop();
}

// Calls `loop`, which is compiled twice and so should be small. The results are the same.
template <class Loop>
void with_wide_vectors(const Loop& loop) {
  __builtin_cpu_supports("avx2") ? with_avx2(loop) : loop();
}

#else

template <class Loop>
void with_wide_vectors(const Loop& loop) {
  loop();
}

#endif

}  // namespace mentalese::detail
