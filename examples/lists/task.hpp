#pragma once

#include <string>
#include <vector>

#include <mentalese/model/output_likelihood.hpp>
#include <mentalese/support/random.hpp>

#include "items.hpp"

namespace lists {

/// What a function gave for some inputs, and one more input to predict.
struct Task {
  std::string id;
  std::vector<mentalese::Datum<Items, Items>> pairs{};
  Items query{};
};

/// Reads `{"id": "c001", "data": [{"i": [1, 2], "o": [2]}, ...]}`, but never the last output.
/// Without an id, the file's name serves. Throws an `Error` that names the file and what is wrong.
Task read_task(const std::string& path);

/// Ten pairs of `function`, on lists of 3 to 8 random digits.
template <class Function>
Task simulate_task(const std::string& name, const Function& function) {
  mentalese::Random random(1, name);
  const auto draw = [&] {
    Items list;
    for (auto left = 3 + random.below(6); left > 0; --left)
      list.push(static_cast<int>(random.below(10)));
    return list;
  };
  Task task{"simulated-" + name, {}, draw()};
  while (task.pairs.size() < 10) {
    const Items input = draw();
    task.pairs.push_back({input, function(input)});
  }
  return task;
}

}  // namespace lists
