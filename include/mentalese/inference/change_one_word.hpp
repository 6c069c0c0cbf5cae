#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <utility>

#include <mentalese/expression/lexicon.hpp>
#include <mentalese/inference/proposal.hpp>

namespace mentalese {

/// A proposal for lexicons: picks a word uniformly, and applies a proposal for expressions to it.
template <Proposal WordProposal>
requires std::same_as<hypothesis_t<WordProposal>, Expression>
class ChangeOneWord {
 public:
  /// What it moves between.
  using hypothesis_type = Lexicon;

  /// For lexicons of `words` words.
  ChangeOneWord(WordProposal proposal, std::size_t words)
      : proposal_(std::move(proposal)), words_(words) {
    if (words == 0) throw Error("a lexicon needs at least one word");
  }

  /// A lexicon of independent draws.
  Lexicon draw(Random& random) requires StartingProposal<WordProposal> {
    Lexicon lexicon;
    while (lexicon.words.size() < words_) lexicon.words.push_back(proposal_.draw(random));
    return lexicon;
  }

  /// Proposes, as `Proposal` describes.
  std::optional<double> operator()(const Lexicon& current, Lexicon& candidate, Random& random) {
    if (current.words.size() != words_) [[unlikely]] {
      throw Error("the proposal is for ", words_, " words, but the lexicon has ",
                  current.words.size());
    }
    const std::size_t changed = random.below(words_);
    candidate.words.resize(words_);
    const std::optional<double> log_ratio =
        proposal_(current.words[changed], candidate.words[changed], random);
    for (std::size_t word = 0; log_ratio && word < words_; ++word) {
      if (word != changed) candidate.words[word] = current.words[word];
    }
    return log_ratio;
  }

  /// Passes on the news that the last proposal was accepted.
  void accepted() requires ListeningProposal<WordProposal> { proposal_.accepted(); }

  /// Its own copy of the proposal for one word.
  [[nodiscard]] const WordProposal& word_proposal() const { return proposal_; }

 private:
  WordProposal proposal_;
  std::size_t words_;
};

}  // namespace mentalese
