#pragma once

// A tag says which rule made a form that could be read in another way: in `(die: 3)`, the constant
// `die`, and in `(Fruit: orange)`, the unit rule that leads to `Fruit`.

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

#include <mentalese/expression/syntax.hpp>
#include <mentalese/grammar/rule_table.hpp>

namespace mentalese::detail {

constexpr bool is_rule_name(const RuleTable& table, std::string_view word) {
  return std::ranges::any_of(table.rules, [&](const RuleInfo& rule) {
    return rule.name == word || rule.constant.terminal_named(word) != nullptr;
  });
}

constexpr std::string_view tag_stem(const RuleTable& table, const RuleInfo& rule) {
  if (rule.kind == RuleKind::variable) return "variable";
  return rule.name.empty() ? table.nonterminals[rule.children()[0].nonterminal].name : rule.name;
}

constexpr char tag_letter(char letter) {
  return ends_word(letter) || letter == ':' || letter == '#' ? '_' : letter;
}

constexpr bool same_stem(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return tag_letter(x) == tag_letter(y); });
}

// It differs for the rules of one nonterminal, as `at:` and `at#2:` do, and is no rule's name. It
// is a vector because a string cannot be constexpr with every compiler.
[[gnu::cold]] constexpr std::vector<char> tag_of(const RuleTable& table, RuleId id) {
  const std::string_view stem = tag_stem(table, table.rules[id]);
  std::size_t rank = 1;
  for (const RuleInfo& other : table.rules.first(id)) {
    const bool is_sibling = other.nonterminal == table.rules[id].nonterminal;
    if (is_sibling && same_stem(tag_stem(table, other), stem)) ++rank;
  }
  std::vector<char> tag;
  for (const char letter : stem) tag.push_back(tag_letter(letter));
  if (rank > 1) tag.push_back('#');
  for (std::size_t unit = 100; rank > 1 && unit > 0; unit /= 10) {
    if (rank >= unit) tag.push_back(static_cast<char>('0' + rank / unit % 10));
  }
  do {
    tag.push_back(':');
  } while (is_rule_name(table, {tag.data(), tag.size()}));
  return tag;
}

[[gnu::cold]] constexpr bool is_tag_of(const RuleTable& table, RuleId id, std::string_view word) {
  const std::string_view stem = tag_stem(table, table.rules[id]);
  if (!same_stem(word.substr(0, stem.size()), stem)) return false;
  const std::vector<char> tag = tag_of(table, id);
  return word == std::string_view(tag.data(), tag.size());
}

}  // namespace mentalese::detail
