#pragma once

// The operators of SyGuS's problems by example. A problem switches off those that it lacks, and
// gives its arguments and constants alike as members of a family of leaves.

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <mentalese/mentalese.hpp>

namespace synthesis {

using mentalese::family_index;
using mentalese::input;
using mentalese::rule;
using Word = std::uint64_t;
using Int = std::int64_t;
using String = std::string;

struct Leaves {
  std::vector<Word> words;
  std::vector<String> strings;
  std::vector<Int> integers;
};

struct BitVectors {
  using start = Word;
  static constexpr auto rules = mentalese::rules(
      rule<"word", Word(input<Leaves>, family_index)>(
          [](const Leaves& all, std::size_t i) { return all.words[i]; }),
      rule<"bvnot">([](Word a) { return ~a; }), rule<"smol">([](Word a) { return a << 1U; }),
      rule<"ehad">([](Word a) { return a >> 1U; }), rule<"arba">([](Word a) { return a >> 4U; }),
      rule<"shesh">([](Word a) { return a >> 16U; }),
      rule<"bvand">([](Word a, Word b) { return a & b; }),
      rule<"bvor">([](Word a, Word b) { return a | b; }),
      rule<"bvxor">([](Word a, Word b) { return a ^ b; }),
      rule<"bvadd">([](Word a, Word b) { return a + b; }),
      rule<"bvsub">([](Word a, Word b) { return a - b; }),
      rule<"bvmul">([](Word a, Word b) { return a * b; }),
      rule<"im">([](Word a, Word b, Word c) { return a == 1 ? b : c; }));
};

struct Circuits {
  using start = bool;
  static constexpr auto rules = mentalese::rules(
      rule<"word", bool(input<Leaves>, family_index)>(
          [](const Leaves& all, std::size_t i) { return all.words[i] != 0; }),
      rule<"not">([](bool a) { return !a; }), rule<"and">([](bool a, bool b) { return a && b; }),
      rule<"or">([](bool a, bool b) { return a || b; }),
      rule<"xor">([](bool a, bool b) { return a != b; }));
};

inline String part_of(const String& text, Int first, Int count) {
  if (first < 0 || first >= std::ssize(text) || count <= 0) return {};
  return text.substr(static_cast<std::size_t>(first), static_cast<std::size_t>(count));
}

inline String replaced(String text, const String& old, const String& fresh) {
  const std::size_t at = text.find(old);
  if (at != String::npos) text.replace(at, old.size(), fresh);
  return text;
}

// Beyond 15 digits it is no number, so that no sum overflows.
inline Int number_in(const String& text) {
  const bool is_number =
      !text.empty() && text.size() <= 15 && text.find_first_not_of("0123456789") == String::npos;
  Int number = -1;
  if (is_number) std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

struct Strings {
  using start = String;
  using S = const String&;
  static constexpr auto rules = mentalese::rules(
      rule<"string", String(input<Leaves>, family_index)>(
          [](const Leaves& all, std::size_t i) { return all.strings[i]; }),
      rule<"str.++">([](S a, S b) { return a + b; }),
      rule<"str.replace">([](S a, S b, S c) { return replaced(a, b, c); }),
      rule<"str.at">([](S a, Int at) { return part_of(a, at, 1); }),
      rule<"str.from_int">([](Int a) { return a < 0 ? String() : std::to_string(a); }),
      rule<"ite">([](bool a, S b, S c) { return a ? b : c; }),
      rule<"str.substr">([](S a, Int first, Int count) { return part_of(a, first, count); }),
      rule<"integer", Int(input<Leaves>, family_index)>(
          [](const Leaves& all, std::size_t i) { return all.integers[i]; }),
      rule<"+">([](Int a, Int b) { return a + b; }), rule<"-">([](Int a, Int b) { return a - b; }),
      rule<"str.len">([](S a) { return static_cast<Int>(a.size()); }),
      rule<"str.to_int">([](S a) { return number_in(a); }),
      rule<"ite-int">([](bool a, Int b, Int c) { return a ? b : c; }),
      rule<"str.indexof">([](S a, S b, Int from) {
        return static_cast<Int>(a.find(b, static_cast<std::size_t>(from)));
      }),
      rule<"=">([](Int a, Int b) { return a == b; }),
      rule<"str.prefixof">([](S a, S b) { return b.starts_with(a); }),
      rule<"str.suffixof">([](S a, S b) { return b.ends_with(a); }),
      rule<"str.contains">([](S a, S b) { return a.find(b) != String::npos; }));
};

template <class Output>
struct OfStrings : Strings {
  using start = Output;
};

}  // namespace synthesis
