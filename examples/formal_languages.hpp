#pragma once

// The model of Yang and Piantadosi (2022). A hypothesis is a few factors: stochastic functions from
// a string to a string, which can call one another. The language is what the first makes of "".

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mentalese/mentalese.hpp>

namespace formal {

using namespace mentalese;
using std::string;
using Strings = std::vector<string>;  // as a set: in order, and each once

struct Text : nonterminal<string> {};
struct Letter : nonterminal<char> {};
struct Set : nonterminal<Strings> {};
struct Bool : nonterminal<bool> {};
struct Bias : nonterminal<int> {};  // in 24ths
struct Factor : nonterminal<int> {};

/// A run fails if a string grows longer than this.
inline constexpr std::size_t max_letters = 256;

inline std::optional<string> join(std::string_view a, std::string_view b, std::string_view c = {}) {
  std::optional<string> all;  // the only thing returned, so that it is not moved
  if (const std::size_t size = a.size() + b.size() + c.size(); size <= max_letters) {
    char* end = all.emplace(size, ' ').data();
    for (const std::string_view part : {a, b, c}) end = std::copy(part.begin(), part.end(), end);
  }
  return all;
}

inline std::optional<string> insert(std::string_view outer, std::string_view inner) {
  return join(outer.substr(0, outer.size() / 2), inner, outer.substr(outer.size() / 2));
}

inline Strings unite(const Strings& a, const Strings& b) {
  Strings either;
  std::set_union(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(either));
  return either;
}

inline Strings subtract(const Strings& a, const Strings& b) {
  Strings rest;
  std::set_difference(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(rest));
  return rest;
}

struct Language {
  using start = Text;
  static constexpr auto rules = mentalese::rules(
      rule<"x", Text(input<string>)>([](const string& x) { return x; }, weight{3}),
      rule<"nothing", Text()>([] { return string(); }, weight{3}),
      rule<"pair", Text(Text, Letter)>([](const string& s, char c) {
        return join(s, {&c, 1});
      }),
      rule<"append", Text(Text, Text)>([](const string& s, const string& t) { return join(s, t); }),
      rule<"insert", Text(Text, Text)>(insert),
      rule<"head", Text(Text)>([](const string& s) { return s.substr(0, 1); }),
      rule<"tail", Text(Text)>([](const string& s) { return s.empty() ? s : s.substr(1); }),
      rule<"sample", Text(Set, service<Chance>)>(
          [](const Strings& set, Chance& chance) { return chance.sample(set); }, weight{3}),
      call_chosen<"F", Text(Factor, Text)>(weight{0.5}),
      call_chosen<"Fm", Text(Factor, Text), Calls::memoised>(weight{0.5}),

      rule<"alphabet", Set(service<const Strings>)>([](const Strings& all) { return all; },
                                                    weight{3}),
      rule<"set", Set(Text)>([](const string& s) { return Strings{s}; }, weight{3}),
      rule<"union", Set(Set, Set)>(unite), rule<"minus", Set(Set, Set)>(subtract),

      rule<"flip", Bool(Bias, service<Chance>)>(
          [](int bias, Chance& chance) { return chance.flip(bias / 24.0); }, weight{3}),
      rule<"equal?", Bool(Text, Text)>([](const string& s, const string& t) { return s == t; }),
      rule<"empty?", Bool(Text)>([](const string& s) { return s.empty(); }), conjunction<Bool>(),
      disjunction<Bool>(), negation<Bool>(),

      lazy_if<Text, Bool>(), lazy_if<Set, Bool>(), lazy_if<Bias, Bool>(),
      terminals<"letter", Letter>(), terminals<"factor", Factor>(),
      terminals<"bias", Bias>(weight{14}));
};

using Counts = std::map<string, std::size_t>;

/// The two rates of `PrefixNoise`, and the rest of what `PrefixLikelihood` takes.
struct Scoring {
  double noise;
  double outliers;
  RunLimits limits;
};

/// The hypotheses with so many factors. It must outlive them.
class Model {
 public:
  /// Coins have biases from `least_bias` to 12, in 24ths.
  Model(const std::vector<Terminal>& letters, std::size_t factors, int least_bias = 1)
      : factors_(factors), table_(rule_table<Language>, changes(letters, factors, least_bias)) {
    for (const Terminal& letter : letters)
      alphabet_ = unite(alphabet_, {string(1, static_cast<char>(letter.value))});
  }

  [[nodiscard]] const RuleTable& table() const { return table_; }

  [[nodiscard]] auto program(const Lexicon& factors) const {
    return stochastic<Language>(factors, 0, string(), {}, alphabet_);
  }

  /// Searches from `starts`, if there are any. They may come from another model. The rules named in
  /// `proposals` are drawn with those weights, which leaves the prior as it is.
  [[nodiscard]] SearchResult<Lexicon> fit(const Counts& counts, const Scoring& scoring,
                                          const Budget& budget, const SearchOptions& options,
                                          std::vector<Lexicon> starts = {},
                                          const std::map<string, double>& proposals = {}) const {
    for (Lexicon& start : starts) {
      for (Expression& word : start.words)
        word = {table_, {word.nodes().begin(), word.nodes().end()}};
    }
    // Each factor halves the prior. One that is never called is all but impossible.
    const auto prior = [words = LexiconPrior(PcfgPrior(table_))](const Lexicon& factors) {
      return words(factors) - std::log(2.0) * static_cast<double>(factors.words.size()) -
             1e9 * static_cast<double>(uncalled(factors));
    };
    const PrefixLikelihood likelihood([this](const Lexicon& factors) { return program(factors); },
                                      counts,
                                      PrefixNoise(alphabet_.size(), {scoring.noise, scoring.noise}),
                                      scoring.limits, scoring.outliers);
    return search(Lexicons{Pcfg(table_).with_weights(proposals), factors_, std::move(starts)},
                  prior, likelihood, budget, options);
  }

 private:
  static TableChanges changes(const std::vector<Terminal>& letters, std::size_t factors,
                              int least_bias) {
    TableChanges changes{.terminals = {{"letter", letters}}};
    for (std::size_t factor = 0; factor < factors; ++factor) {
      changes.terminals["factor"].emplace_back(join_text(factor), factor);
    }
    for (int bias = least_bias; bias <= 12; ++bias) {
      const int common = std::gcd(bias, 24);
      changes.terminals["bias"].emplace_back(join_text(bias / common, '/', 24 / common), bias,
                                             bias == 12 ? 3 : 1);
    }
    return changes;
  }

  static std::size_t uncalled(const Lexicon& factors) {
    std::vector<std::size_t> called{0};
    for (std::size_t i = 0; i < called.size() && called.size() < factors.words.size(); ++i) {
      const Expression& word = factors.words[called[i]];
      for (std::size_t at = 0; at < word.size(); ++at) {
        if (word.rule(at).name != "factor") continue;
        const auto callee = static_cast<std::size_t>(word[at].number());
        if (std::ranges::count(called, callee) == 0) called.push_back(callee);
      }
    }
    return factors.words.size() - called.size();
  }

  std::size_t factors_;
  RuntimeTable table_;
  Strings alphabet_;
};

}  // namespace formal
