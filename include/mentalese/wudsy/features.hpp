#pragma once

// The dimensions of a lab's own stimuli. An object keeps its value of each in `Object::extra`.

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <mentalese/support/error.hpp>
#include <mentalese/wudsy/experiment.hpp>

namespace mentalese::wudsy {

/// One dimension on which objects differ.
struct Feature {
  /// Its key in `Object::extra`.
  std::string name;
  /// Every value that it takes, each once.
  std::vector<std::string> values{};
  /// Whether the values run from least to greatest, so that they can be compared.
  bool ordered = false;

  /// The position among the `values` of the object's. Throws if it has none of them.
  [[nodiscard]] std::size_t level(const Object& object) const {
    const auto own = object.extra.find(name);
    const auto found =
        own == object.extra.end() ? values.end() : std::ranges::find(values, own->second);
    if (found == values.end())
      throw Error("an object's ", name, " is none of the feature's values: ", listed(values));
    return static_cast<std::size_t>(found - values.begin());
  }

  friend bool operator==(const Feature&, const Feature&) = default;
};

}  // namespace mentalese::wudsy
