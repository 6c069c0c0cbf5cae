#pragma once

#include <cstdint>
#include <string_view>

namespace mentalese {

/// Folds `value` into `hash`. The result is the same on every platform, so it can derive seeds.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  std::uint64_t bits = (hash + 0x9e3779b97f4a7c15U) * 0xd1342543de82ef95U + value;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

/// Folds `text` into `hash`.
constexpr std::uint64_t mix(std::uint64_t hash, std::string_view text) {
  for (const char letter : text) hash = mix(hash, static_cast<unsigned char>(letter));
  return mix(hash, text.size());
}

}  // namespace mentalese
