#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <vector>

namespace mentalese::wudsy::detail {

// The column for each row of a square matrix, all different, whose costs have the least sum. It
// takes cubic time.
class Hungarian {
 public:
  explicit Hungarian(const std::vector<std::vector<double>>& costs)
      : costs_(costs),
        none_(costs.size()),
        row_price_(none_),
        column_price_(none_ + 1),
        owner_(none_ + 1, none_) {}

  std::vector<std::size_t> solve() {
    for (std::size_t row = 0; row < none_; ++row) place(row);
    std::vector<std::size_t> columns(none_);
    for (std::size_t column = 0; column < none_; ++column) columns[owner_[column]] = column;
    return columns;
  }

 private:
  // Finds the cheapest path to a free column, and moves each row on it along.
  void place(std::size_t row) {
    owner_[none_] = row;
    slack_.assign(none_ + 1, std::numeric_limits<double>::infinity());
    reached_from_.assign(none_ + 1, none_);
    reached_.assign(none_ + 1, false);
    std::size_t column = none_;
    while (owner_[column] != none_) column = reach_from(column);
    for (; column != none_; column = reached_from_[column])
      owner_[column] = owner_[reached_from_[column]];
  }

  std::size_t reach_from(std::size_t column) {
    reached_[column] = true;
    const std::size_t row = owner_[column];
    std::size_t nearest = none_;
    for (std::size_t other = 0; other < none_; ++other) {
      if (reached_[other]) continue;
      const double cost = costs_[row][other] - row_price_[row] - column_price_[other];
      if (cost < slack_[other]) reached_from_[other] = column;
      slack_[other] = std::min(slack_[other], cost);
      if (slack_[other] < slack_[nearest]) nearest = other;
    }
    const double step = slack_[nearest];
    for (std::size_t other = 0; other <= none_; ++other) {
      if (reached_[other]) row_price_[owner_[other]] += step;
      (reached_[other] ? column_price_ : slack_)[other] -= step;
    }
    return nearest;
  }

  const std::vector<std::vector<double>>& costs_;
  std::size_t none_;  // no row; also a spare column, where each new row starts
  std::vector<double> row_price_;
  std::vector<double> column_price_;
  std::vector<std::size_t> owner_;
  std::vector<double> slack_;
  std::vector<std::size_t> reached_from_;
  std::vector<bool> reached_;
};

}  // namespace mentalese::wudsy::detail
