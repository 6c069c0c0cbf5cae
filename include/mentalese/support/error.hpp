#pragma once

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

}  // namespace mentalese
