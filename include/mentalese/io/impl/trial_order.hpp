#pragma once

// From the rows of a table to categories, and to the order of the trials.

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <mentalese/io/impl/trial_rows.hpp>
#include <mentalese/study/experiment.hpp>

// The labels of a concept, which of two counts as yes, and responses in their terms.

namespace mentalese::io::detail {

// As in `ListOrigin`: no and then yes, or empty for any false and true.
using LabelPair = std::array<std::string, 2>;

// Whether `yes` affirms what `no` denies. The keys f and j do not, and nor do north and south.
inline bool affirms(const std::string& yes, const std::string& no) {
  if ((truth_of(yes) == true && truth_of(no) == false) || (yes == "in" && no == "out")) return true;
  return std::ranges::any_of(std::array{"none", "not", "non", "no"}, [&](std::string_view prefix) {
    if (!no.starts_with(prefix)) return false;
    const std::string_view rest = std::string_view(no).substr(prefix.size());
    return rest.empty() || rest == yes || rest.find_first_of(" _-") == 0;
  });
}

// Which of the `labels` a value is. A digit never stands for a word: it may be a button's number.
inline std::optional<bool> side_of(const LabelPair& labels, const std::string& value) {
  if (labels[0].empty()) return truth_of(value);
  if (value == labels[0] || value == labels[1]) return value == labels[1];
  const std::optional<bool> truth = is_whole(value) ? std::nullopt : truth_of(value);
  const std::optional<bool> no = truth_of(labels[0]);
  const std::optional<bool> yes = truth_of(labels[1]);
  return truth && no && yes && no != yes ? std::optional(truth == yes) : std::nullopt;
}

// Puts the label that means yes last, and says whether there is one.
inline bool orient(LabelPair& labels, const std::string& positive) {
  const bool forward = affirms(labels[1], labels[0]);
  const bool backward = affirms(labels[0], labels[1]);
  std::optional<bool> is_last = side_of(labels, positive);
  if (!is_last && forward != backward) is_last = forward;
  if (is_last == false) std::swap(labels[0], labels[1]);
  return is_last.has_value();
}

// The possible answers of a concept: two labels, or else options.
class AnswerKey {
 public:
  AnswerKey(LabelPair pair, const std::vector<std::string>& names) : labels(std::move(pair)) {
    for (const std::string& name : names) options.push_back(comparable(name));
  }

  // As in `Question`.
  [[nodiscard]] std::optional<std::size_t> find(const std::string& value) const {
    if (options.empty()) return side_of(labels, value);
    const auto found = std::ranges::find(options, value);
    return found == options.end() ? std::nullopt
                                  : std::optional<std::size_t>(found - options.begin());
  }

  // That of a row's label or response, if it has one.
  [[nodiscard]] std::optional<std::size_t> of(std::size_t role, const Word* word,
                                              const Line& line) const {
    if (word == nullptr) return std::nullopt;
    if (const auto choice = find(word->value)) return choice;
    if (options.empty() && labels[0].empty())
      line.fail(role, word->text(), "is not true or false (or T/F, yes/no, 1/0)");
    line.fail(role, word->text(),
              options.empty()
                  ? join_text("is neither of the labels, '", labels[1], "' and '", labels[0], "'")
                  : "is none of the categories: " + first_few(options),
              "; say which it is with `recode` ", role == field::label ? "label" : "response", ':',
              word->value, "=LABEL", role == field::label ? "" : ", or name it in `missing`");
  }

  LabelPair labels;
  std::vector<std::string> options;
};

// Reads responses, and then checks that they make sense as answers to their trials.
class ResponseReader {
 public:
  std::optional<std::size_t> read(const Entry& entry, const AnswerKey& key,
                                  std::optional<std::size_t> label) {
    Group& group = groups_[key.labels];
    group.source = entry.line.placement;
    // PsychoPy writes None where no key was pressed.
    if (entry.response == nullptr || (entry.response->value == "none" && !key.find("none"))) {
      if (group.blanks++ == 0) group.first_blank = entry.line;
      return std::nullopt;
    }
    const auto answer = key.of(field::response, entry.response, entry.line);
    if (key.options.empty()) group.tally.add(label, *answer);
    return answer;
  }

  // Gives a note of the blanks, if there are any.
  [[nodiscard]] std::optional<std::string> check() const {
    std::size_t blanks = 0;
    for (const auto& [given, group] : groups_) {
      const LabelPair labels = given[0].empty() ? LabelPair{"false", "true"} : given;
      const mentalese::detail::AnswerTally& tally = group.tally;
      if (group.blanks > 1 && tally.has(0) != tally.has(1)) {
        const std::string& unused = labels[tally.has(0) ? 1 : 0];
        group.first_blank.fail(
            field::response, "", "is one of ", group.blanks, " missing responses, and '", unused,
            "' is never a response; if a blank means that, say `recode` response:=", unused);
      }
      if (tally.is_contrary()) {
        throw Error(group.source->source, ": the responses are far below chance, as if inverted; ",
                    "exchange them with `recode` response:", labels[0], '=', labels[1], ',',
                    labels[1], '=', labels[0], ", or check which columns are read");
      }
      blanks += group.blanks;
    }
    if (blanks == 0) return std::nullopt;
    return "Trials without a response: " + to_text(blanks);
  }

 private:
  struct Group {
    mentalese::detail::AnswerTally tally{};
    const Placement* source = nullptr;
    std::size_t blanks = 0;
    Line first_blank{};
  };

  std::map<LabelPair, Group> groups_;
};

[[noreturn]] inline void refuse_counts(const Placement& table) {
  throw Error(table.source,
              ": counts of yes and no need two categories; give a row for each answer");
}

inline bool starts_set(const Run& run, std::size_t at) {
  return at == 0 || !run[at].shares_set(run[at - 1]);
}

// A rank for each block, such that trials go by rank and then by number. Numbered blocks go by
// their numbers, and named ones as they appear, unless the trials' own numbers give the order.
inline std::map<const Word*, double> block_ranks(const Run& run) {
  std::map<const Word*, double> ranks;
  std::map<double, const Word*> block_of;
  const Entry* restart = nullptr;
  for (const Entry& entry : run) {
    ranks.try_emplace(entry.block, ranks.size());
    if (block_of.try_emplace(entry.trial, entry.block).first->second != entry.block)
      restart = &entry;
  }
  const bool runs_through = restart == nullptr && std::ranges::is_sorted(run, {}, &Entry::trial);
  const auto is_numbered = [](auto& rank) {
    return plain_number(value_of(rank.first)).has_value();
  };
  if (!runs_through && std::ranges::all_of(ranks, is_numbered)) {
    for (auto& [block, rank] : ranks) rank = *plain_number(block->value);
    return ranks;
  }
  const auto by_rank = [&](const Entry& e) { return std::pair(ranks.at(e.block), e.trial); };
  if (!runs_through && std::ranges::is_sorted(run, {}, by_rank)) return ranks;
  if (restart != nullptr) {
    restart->line.fail(field::block, restart->block->text(),
                       "is no number, and the rows are not in order of block and trial; number the "
                       "blocks with `recode`, or take the rows as they come with `columns` trial=");
  }
  for (auto& rank : ranks) rank.second = 0;
  return ranks;
}

[[noreturn]] inline void refuse_repeat(const Entry& first, const Entry& second) {
  const Placement& columns = *second.line.placement;
  std::vector<std::string> absent;
  for (const std::size_t role :
       {field::participant, field::concept_name, field::block, field::object}) {
    if (!columns.has(role)) absent.push_back(usual_roles()[role].name);
  }
  second.line.fail(
      field::trial, to_text(second.trial), "repeats the trial of ",
      first.line.seen_from(second.line), "; delete one, leave one out with `where`",
      absent.empty() ? "" : ", or name in `columns` what tells them apart: ", listed(absent),
      absent.empty() ? "" : ". The headings are ", absent.empty() ? "" : columns.listed_headings());
}

inline void sort_run(Run& run) {
  const auto ranks = block_ranks(run);
  const auto is_before = [&](const Entry& a, const Entry& b) {
    if (a.shares_set(b)) return ByOrder()(a.object, b.object);
    return std::pair(ranks.at(a.block), a.trial) < std::pair(ranks.at(b.block), b.trial);
  };
  std::ranges::stable_sort(run, is_before);
  for (std::size_t i = 1; i < run.size(); ++i) {
    if (!is_before(run[i - 1], run[i])) refuse_repeat(run[i - 1], run[i]);
  }
}

// A row for a fixation cross or for feedback often has its trial's features and label. Taken as a
// trial, it would show a learner the answer.
inline void check_echoes(const Run& run) {
  const auto is_blank = [](const Entry& e) {
    return value_of(e.response).empty() ||
           (e.response->value == "none" && value_of(e.label) != "none");
  };
  const auto blanks = static_cast<std::size_t>(std::ranges::count_if(run, is_blank));
  std::vector<const Entry*> echoes;
  for (std::size_t i = 0; i < run.size(); ++i) {
    const auto echoes_row = [&](std::size_t j) {
      return j < run.size() && !is_blank(run[j]) && !run[i].shares_set(run[j]) &&
             run[i].stimulus == run[j].stimulus && run[i].label == run[j].label;
    };
    if (is_blank(run[i]) && (echoes_row(i + 1) || echoes_row(i - 1))) echoes.push_back(&run[i]);
  }
  const std::size_t count = echoes.size();
  const bool beside_most_answers = count >= 2 && 10 * count >= 9 * (run.size() - blanks);
  const bool are_most_blanks = count >= 8 && 10 * count >= 9 * blanks;
  if (!beside_most_answers && !are_most_blanks) return;
  echoes[0]->line.fail(field::response, text_of(echoes[0]->response), "is in one of ", count,
                       " rows that repeat a neighbouring trial without a response, as rows for "
                       "fixation or feedback do; leave them out with `where`. The headings are ",
                       echoes[0]->line.placement->listed_headings());
}

// One start, 0 or 1, holds for the whole table: otherwise a lost object 0 would go unnoticed.
class Numbering {
 public:
  void note_zeros(const Run& run) {
    for (const Entry& entry : run) {
      if (entry.trial == 0 && !zeros_[0]) zeros_[0] = entry.line;
      if (value_of(entry.object) == "0" && !zeros_[1]) zeros_[1] = entry.line;
    }
  }

  void check(const Run& run, const std::string& list) const {
    std::size_t sets = 0;
    std::size_t objects = 0;
    for (std::size_t i = 0; i < run.size(); ++i) {
      const Entry& entry = run[i];
      if (starts_set(run, i)) {
        expect(entry.line, field::trial, to_text(entry.trial), sets++, list + " has no set ");
        objects = 0;
      }
      if (entry.object == nullptr) continue;
      expect(entry.line, field::object, entry.object->value, objects++,
             join_text(list, ", set ", entry.trial, " has no object "));
    }
  }

 private:
  void expect(const Line& line, std::size_t role, const std::string& found, std::size_t index,
              const std::string& lack) const {
    const std::optional<Line>& zero = zeros_[role == field::trial ? 0 : 1];
    const std::size_t wanted = zero ? index : index + 1;
    if (plain_number(found) == static_cast<double>(wanted)) return;
    line.fail(role, found, "leaves a gap: ", lack, wanted,
              wanted == 0 ? " (" + zero->seen_from(line) + " counts from 0)" : "");
  }

  std::array<std::optional<Line>, 2> zeros_{};
};

}  // namespace mentalese::io::detail
