#pragma once

#include <vector>

#include <mentalese/hlot/alphabet.hpp>
#include <mentalese/model/responses.hpp>

namespace mentalese::hlot {

/// How many people said that an object is, and is not, in the concept.
struct Judgement {
  Object item;
  Responses responses;
};

/// What one group of people saw, and then said.
struct Condition {
  std::vector<Object> exemplars;
  std::vector<Judgement> judgements{};
};

}  // namespace mentalese::hlot
