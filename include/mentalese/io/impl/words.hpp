#pragma once

// The distinct values of one role or feature. Each spelling is recoded and checked once.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mentalese/io/impl/cell_values.hpp>
#include <mentalese/io/impl/trial_columns.hpp>
#include <mentalese/study/experiment.hpp>

namespace mentalese::io::detail {

struct Word {
  // The same for all its spellings.
  std::string value;
  std::string order;
  Line first;
  std::map<std::string, std::size_t> uses{};

  // Its commonest spelling.
  [[nodiscard]] const std::string& text() const {
    return std::ranges::max_element(uses, {}, [](const auto& use) { return use.second; })->first;
  }
};

inline std::string value_of(const Word* word) { return word == nullptr ? "" : word->value; }
inline std::string text_of(const Word* word) { return word == nullptr ? "" : word->text(); }

struct ByOrder {
  bool operator()(const Word* a, const Word* b) const {
    return a != b && b != nullptr && (a == nullptr || a->order < b->order);
  }
};

class Words {
 public:
  Words(std::size_t field, const std::string& name, const TrialOptions& options) : field_(field) {
    for (const auto& [column, values] : options.recode) {
      if (!is_heading(column, {name})) continue;
      for (const auto& [from, to] : values) recode_[value_in(from)] = to;
    }
    if (field >= field::label) {
      for (const std::string& code : options.missing) missing_.insert(plain_value(code));
    }
    const auto allowed = options.format.allowed.find(name);
    if (allowed != options.format.allowed.end()) allowed_ = allowed->second;
  }

  // Null if the cell is missing, or the table has no such column.
  const Word* read(const Row& row, const Line& line) {
    const std::string& column = line.placement->columns[field_];
    if (column.empty()) return nullptr;
    auto known = spellings_.find(row.text(column));
    if (known == spellings_.end()) {
      const std::string text = understood(row, column);
      Word* word = text.empty() ? nullptr : add(text, line);
      std::size_t* uses = word == nullptr ? &blanks_ : &word->uses[without_padding(text)];
      known = spellings_.emplace(row.text(column), std::pair(word, uses)).first;
    }
    ++*known->second.second;
    return known->second.first;
  }

  Word* add(const std::string& text, const Line& line) {
    const std::string value = value_in(text);
    const auto is_it = [&](const std::string& one) { return plain_value(one) == value; };
    if (!allowed_.empty() && std::ranges::none_of(allowed_, is_it))
      line.fail(field_, text, "is not one of the allowed values: ", listed(allowed_));
    const std::string& twin = by_narrow_.try_emplace(value_in(narrowed(text)), value).first->second;
    if (twin != value) {
      line.fail(field_, text, "differs from ", shown(twin),
                " only in full-width characters; write them alike, or `recode` one");
    }
    Word& word = all.try_emplace(value, Word{value, natural_key(lower_case(value)) + value, line})
                     .first->second;
    word.uses.try_emplace(without_padding(text));
    return &word;
  }

  [[nodiscard]] bool is_missing_code(std::string_view cell) const {
    return !missing_.empty() && missing_.contains(plain_value(cell));
  }

  std::map<std::string, Word> all;

 private:
  // Recruiting services give out names that differ only in case.
  [[nodiscard]] std::string value_in(std::string_view text) const {
    return field_ == field::participant ? without_padding(text) : comparable(text);
  }

  // The cell after recoding; empty if it is missing.
  [[nodiscard]] std::string understood(const Row& row, const std::string& column) const {
    const std::string_view typed = row.text(column);
    const bool is_key = field_ == field::label || field_ == field::response;
    const std::string_view cell = is_key ? without_brackets(typed) : typed;
    for (const std::string_view text : {typed, cell, row.missing(column) ? "" : cell}) {
      const auto found = recode_.find(value_in(text));
      if (found != recode_.end()) return found->second;
    }
    // A feature's numbers are compared, so they must not be in doubt.
    if (field_ >= field::first_feature && plain_number(cell)) std::ignore = row.real(column);
    return row.missing(column) || is_missing_code(cell) ? "" : std::string(cell);
  }

  std::size_t field_;
  std::map<std::string, std::string> recode_;
  std::map<std::string, std::string> by_narrow_;  // the value that has each narrow spelling
  std::set<std::string> missing_;
  std::vector<std::string> allowed_;
  std::map<std::string, std::pair<Word*, std::size_t*>, std::less<>> spellings_;
  std::size_t blanks_ = 0;
};

// Taken as two, one person would be both fitted and held out; taken as one, two would merge.
inline void check_names_apart(const Words& participants) {
  std::map<std::string, const Word*> alike;
  for (const auto& [name, word] : participants.all) {
    const auto [other, is_new] =
        alike.try_emplace(word.order.substr(0, word.order.find('\0')), &word);
    if (is_new || !word.first.placement->has(field::participant)) continue;
    word.first.fail(field::participant, name, "differs only in case or zeros from ",
                    shown(other->second->value), " on ", other->second->first.seen_from(word.first),
                    "; say whether they are one person, by giving them one name or two distinct "
                    "ones with `recode` participant:OLD=NEW");
  }
}

// From the words of a column to a feature: whether they are numbers, and their order.

// Beside 500 and 750, and no fraction, 1.500 is more likely a whole number.
inline void check_thousands(std::size_t field, const Words& words) {
  const Word* doubtful = nullptr;
  bool has_hundreds = false;
  for (const auto& [value, word] : words.all) {
    if (may_group_thousands(word.text(), '.')) {
      doubtful = &word;
    } else if (is_whole(value)) {
      has_hundreds = has_hundreds || value.size() >= 3;
    } else if (plain_number(value)) {
      return;
    }
  }
  if (doubtful == nullptr || !has_hundreds) return;
  doubtful->first.fail(
      field, doubtful->text(),
      "is ambiguous: the '.' could mark thousands or decimals; write whole numbers "
      "as plain digits");
}

// The words by size, or none if they are names or codes, as 01 and 001 are.
inline std::map<double, const Word*> as_numbers(std::size_t field, const Words& words) {
  std::map<double, const Word*> numbers;
  const auto is_number = [](const auto& known) { return plain_number(known.first).has_value(); };
  if (!std::ranges::all_of(words.all, is_number)) return {};
  for (const auto& [value, word] : words.all) {
    const auto [other, is_new] = numbers.try_emplace(*plain_number(value) + 0.0, &word);
    if (is_new) continue;
    if (is_whole(value) && is_whole(other->second->value)) return {};
    word.first.fail(field, word.text(), "is the same number as ", shown(other->second->text()),
                    "; write them alike, or `recode` one if they are different values");
  }
  return numbers;
}

// A stray word would quietly cost a feature its order.
inline void check_stray_text(std::size_t field, const Words& words) {
  std::vector<const Word*> stray;
  bool has_codes = false;
  for (const auto& [value, word] : words.all) {
    if (!plain_number(value)) stray.push_back(&word);
    has_codes = has_codes || (value.size() > 2 && value[0] == '0' && is_whole(value));
  }
  if (has_codes || stray.empty() || 2 * stray.size() >= words.all.size()) return;
  stray[0]->first.fail(
      field, stray[0]->text(),
      "is in a column that is mostly numbers; correct it, name it in `missing`, or "
      "say in `ordered` which features have an order");
}

struct FeatureWords {
  Feature feature;
  std::map<const Word*, std::string> values{};
};

inline void put_in_order(Feature& feature, const std::vector<std::string>& given, bool numeric) {
  feature.ordered = true;
  feature.continuous = given.empty() && feature.values.size() > Feature::most_levels;
  if (given.empty() && numeric) return;
  if (given.empty()) {
    throw Error("`ordered` must give the order of the values of ", feature.name, ": ",
                first_few(feature.values, 30));
  }
  std::vector<std::string> order;
  for (const std::string& value : given) {
    const auto number = numeric ? plain_number(value) : std::nullopt;
    order.push_back(number ? to_text(*number + 0.0) : plain_value(value));
  }
  for (const std::string& value : feature.values) {
    if (std::ranges::count(order, value) != 1)
      throw Error("`ordered` must have the value '", value, "' of ", feature.name, " just once");
  }
  std::erase_if(order, [&](auto& value) { return std::ranges::count(feature.values, value) == 0; });
  feature.values = std::move(order);
}

inline FeatureWords feature_of(const std::string& name, std::size_t field, const Words& words,
                               const TrialOptions& options) {
  check_thousands(field, words);
  FeatureWords made{{lower_case(name)}};
  const auto add = [&](const Word* word, const std::string& value) {
    made.feature.values.push_back(made.values[word] = value);
  };
  const auto numbers = as_numbers(field, words);
  for (const auto& [number, word] : numbers) add(word, to_text(number));
  if (numbers.empty()) {
    for (const auto& [value, word] : words.all) add(&word, value);
    std::ranges::sort(made.feature.values, {}, natural_key);
  }
  if (!options.ordered) {
    check_stray_text(field, words);
    made.feature.ordered = numbers.size() > 2;
    made.feature.continuous = numbers.size() > Feature::most_levels;
    return made;
  }
  for (const auto& [ordered, given] : *options.ordered) {
    if (same_name(ordered, name)) put_in_order(made.feature, given, !numbers.empty());
  }
  return made;
}

}  // namespace mentalese::io::detail
