#pragma once

// Lists of names, as flags give them.

#include <string>
#include <vector>

#include "command.hpp"

namespace cli {

using Names = std::vector<std::string>;

/// The items between commas, without padding or repeats. A `known` name may itself have commas. It
/// needs quotes only if its parts are all known names too.
Names split_names(const std::string& text, const Names& known = {});

/// The library names a setting in backticks. This gives `message` with the flag in its place.
std::string with_flags(std::string message, const std::vector<Flag>& flags);

}  // namespace cli
