#pragma once

#include <utility>

#include <mentalese/expression/lexicon.hpp>
#include <mentalese/model/score.hpp>

namespace mentalese {

/// The prior of a lexicon whose words are drawn independently from one prior.
template <Prior<Expression> WordPrior>
class LexiconPrior {
 public:
  /// Takes the prior of one word.
  explicit LexiconPrior(WordPrior prior) : prior_(std::move(prior)) {}

  /// The log prior.
  double operator()(const Lexicon& lexicon) const {
    double sum = 0;
    for (const Expression& word : lexicon.words) sum += prior_(word);
    return sum;
  }

 private:
  WordPrior prior_;
};

}  // namespace mentalese
