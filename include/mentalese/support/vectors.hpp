#pragma once

// Choosing vector instructions at run time, so that a portable build uses the processor's own.

#include <cstddef>

namespace mentalese::detail {

// A loop over whole groups of so many numbers is vectorised even at -O2.
inline constexpr std::size_t vector_lanes = 4;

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
