#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <iterator>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>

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

namespace detail {

__extension__ using Wide = unsigned __int128;

inline std::uint64_t folded_product(std::uint64_t a, std::uint64_t b) {
  const Wide product = Wide{a} * b;
  return static_cast<std::uint64_t>(product ^ product >> 64U);
}

// Quicker than `mix`, since no multiplication waits for another. It only chooses slots.
inline std::uint64_t hash_bytes(const void* data, std::size_t size) {
  const auto* bytes = static_cast<const char*>(data);
  std::uint64_t sum = 0;
  std::uint64_t salt = 0;
  const auto add = [&](std::size_t at, std::size_t count) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes + at, count);
    sum += folded_product(word ^ (salt += 0x9e3779b97f4a7c15U), 0xd1342543de82ef95U);
  };
  for (std::size_t at = 0; at + 8 <= size; at += 8) add(at, 8);
  if (size % 8 > 0) add(size - size % 8, size % 8);
  return sum * 0xbf58476d1ce4e5b9U;
}

template <class T>
concept HasHash = requires(const T& value) {
  std::hash<T>{}(value);
};

template <class T>
concept Iterable = requires(const T& value) {
  std::begin(value) != std::end(value);
};

template <class T>
concept HasTupleSize = requires {
  std::tuple_size<T>::value;
};

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

}  // namespace detail

/// A value with a `std::hash`, or a range, tuple or optional of such values, nested to any depth.
template <class T>
concept DeepHashable =
    detail::HasHash<T> || detail::Iterable<T> || detail::HasTupleSize<T> || detail::is_optional<T>;

/// 64 bits that are the same for equal values, and all but surely differ for others: provided that
/// any `std::hash` of your own tells its values apart. All NaNs count as equal.
template <DeepHashable T>
std::uint64_t deep_hash(const T& value) {
  std::uint64_t result = 0;
  const auto add = [&](const auto& part) { result = mix(result, deep_hash(part)); };
  if constexpr (std::is_floating_point_v<T>) {
    result = value == value ? std::hash<T>{}(value) : 1;  // NOLINT(misc-redundant-expression)
  } else if constexpr (detail::is_optional<T>) {
    if (value) add(*value);
  } else if constexpr (detail::HasHash<T>) {
    result = std::hash<T>{}(value);
  } else if constexpr (detail::Iterable<T>) {
    for (const auto& part : value) add(part);
  } else {
    std::apply([&](const auto&... parts) { (add(parts), ...); }, value);
  }
  return result;
}

}  // namespace mentalese
