#pragma once

namespace mentalese {

/// How many people answered yes and no to one question.
struct Responses {
  int yes = 0;
  int no = 0;

  friend bool operator==(const Responses&, const Responses&) = default;
};

}  // namespace mentalese
