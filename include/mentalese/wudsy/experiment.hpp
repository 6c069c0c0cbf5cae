#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <mentalese/model/responses.hpp>
#include <mentalese/support/error.hpp>

/// The set-concept model of Piantadosi, Tenenbaum & Goodman (2016).
namespace mentalese::wudsy {

/// One object on view. Feature values are lower-case words, and may be a user's own.
struct Object {
  std::string shape;
  std::string color;
  int size = 1;
  /// Further dimensions by name, such as `texture`.
  std::map<std::string, std::string, std::less<>> extra{};

  friend bool operator==(const Object&, const Object&) = default;
};

/// An object, its true label, and what people said of it where that is known.
struct Trial {
  Object object;
  bool label = false;
  std::optional<Responses> responses{};

  friend bool operator==(const Trial&, const Trial&) = default;
};

/// The sets that one group of learners saw for one concept, in order.
struct List {
  std::string concept_name;
  std::string name;
  std::vector<std::vector<Trial>> sets;

  friend bool operator==(const List&, const List&) = default;
};

/// Every list of an experiment.
struct Experiment {
  std::vector<List> lists;
  /// Whether a program made up the stimuli and responses.
  bool simulated = false;
};

}  // namespace mentalese::wudsy
