#pragma once

// Errors, and checks of the values that enter the public API. Each check throws a `DomainError`
// that gives `name` and the value. NaN fails them all.

#include <cmath>
#include <cstddef>
#include <new>
#include <stdexcept>
#include <string_view>

#include <mentalese/support/text.hpp>

namespace mentalese {

/// What the library throws for bad input. The message names the cause, ready to show to a person.
class Error : public std::runtime_error {
 public:
  /// The message is the parts, joined as by `join_text`.
  template <class... Parts>
  [[gnu::cold]] explicit Error(std::string_view first, const Parts&... rest)
      : std::runtime_error(join_text(first, rest...)) {}
};

/// The `Error` for a number that a function is not defined at. Once they have started, the
/// optimiser and the gradient sampler take it to mean "impossible", and step back.
class DomainError : public Error {
 public:
  using Error::Error;
};

/// What to tell a person of any exception: its own message, unless memory ran out.
inline const char* message_of(const std::exception& error) {
  const bool lacks_memory =
      std::string_view(error.what()) == std::bad_alloc().what();  // with no RTTI
  return lacks_memory ? "there is not enough memory" : error.what();
}

/// Throws unless `value` is finite.
inline void check_finite(std::string_view name, double value) {
  if (!std::isfinite(value)) throw DomainError(name, " must be finite, but is ", value);
}

/// Throws unless `value` is positive and finite.
inline void check_positive(std::string_view name, double value) {
  if (!(value > 0) || std::isinf(value)) {
    throw DomainError(name, " must be positive and finite, but is ", value);
  }
}

/// Throws unless `value` is finite and at least 0.
inline void check_nonnegative(std::string_view name, double value) {
  if (!(value >= 0) || std::isinf(value)) {
    throw DomainError(name, " must be finite and at least 0, but is ", value);
  }
}

/// Throws unless `value` is from `low` to `high`, both included.
inline void check_between(std::string_view name, double value, double low, double high) {
  if (!(value >= low && value <= high)) {
    throw DomainError(name, " must be from ", low, " to ", high, ", but is ", value);
  }
}

/// Throws unless `value` is from 0 to 1.
inline void check_probability(std::string_view name, double value) {
  check_between(name, value, 0, 1);
}

/// Throws unless two lists, whose items are called `a` and `b`, have the same length.
inline void check_same_size(std::string_view a, std::size_t a_size, std::string_view b,
                            std::size_t b_size) {
  if (a_size != b_size) throw Error("there are ", a_size, ' ', a, " but ", b_size, ' ', b);
}

}  // namespace mentalese
