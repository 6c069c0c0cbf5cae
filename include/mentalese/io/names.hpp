#pragma once

// How the readers of experiments treat the names of columns, concepts, lists and people.

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <mentalese/io/layout.hpp>
#include <mentalese/io/row.hpp>

namespace mentalese::io::detail {

inline Column participant_column() {
  return {"participant",
          {"subject", "participant_id", "subject_id", "subj", "participantid", "subjectid"}};
}

/// The columns that say which object a row is about. The aliases are the authors' headings.
inline std::vector<Column> trial_columns() {
  return {{"concept"},
          {"list"},
          {"set", {"set_number"}},
          {"object", {"object_number", "response_number"}},
          {"label", {"right_answer"}}};
}

/// A key that sorts hg2 before hg10, and is the same for names that differ only in case.
inline std::string natural_key(const std::string& word) {
  std::string key;
  for (std::size_t at = 0; at < word.size();) {
    const std::size_t end = std::min(word.find_first_not_of("0123456789", at), word.size());
    if (end == at) {
      key += word[at++];
      continue;
    }
    at = std::min(word.find_first_not_of('0', at), end);
    // More digits make a larger number, so the count of digits goes first.
    key += join_text(std::string(end - at + 1, '9'), '0', word.substr(at, end - at));
    at = end;
  }
  return join_text(key, '\0', word);  // The word itself keeps hg2 apart from hg02.
}

/// How a column's names are spelled.
class Spellings {
 public:
  /// Counts the row's spelling, and returns it in lower case.
  std::string add(const Row& row, std::string_view column) {
    std::string word = row.word(column);
    ++uses_[word][std::string(row.text(column))];
    return word;
  }

  [[nodiscard]] const std::string& commonest(const std::string& word) const {
    return std::ranges::max_element(uses_.at(word), {}, [](auto& use) { return use.second; })
        ->first;
  }

 private:
  std::map<std::string, std::map<std::string, int>> uses_;
};

}  // namespace mentalese::io::detail
