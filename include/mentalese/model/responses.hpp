#pragma once

#include <mentalese/support/random.hpp>

namespace mentalese {

/// How many people answered yes and no to one question.
struct Responses {
  int yes = 0;
  int no = 0;

  friend bool operator==(const Responses&, const Responses&) = default;
};

/// The answers of simulated participants, each of whom says yes with the given probability.
inline Responses simulated_responses(double probability, int participants, Random& random) {
  Responses responses;
  for (int i = 0; i < participants; ++i)
    ++(random.flip(probability) ? responses.yes : responses.no);
  return responses;
}

}  // namespace mentalese
