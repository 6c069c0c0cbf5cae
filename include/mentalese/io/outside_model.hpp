#pragma once

// A model that was fitted by another program, as a row of a comparison.

#include <filesystem>
#include <string>

#include <mentalese/study/candidate.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese::io {

/// The candidate whose predictions are read from a table with the columns of `trials.csv`. It needs
/// `participant`, `set` (counted from 1) or the data's own `trial`, and `p_response`: the
/// probability of the answer that was given. It needs `concept`, `list` and `object` (counted from
/// 1) only where they tell rows apart. Each probability should come from a fit that left out that
/// answer's fold.
///
/// Throws as `read_table` does, and if a row repeats another or its probability is not from 0 to 1.
/// When it is used, it throws if an answer has no row.
Candidate outside_candidate(std::string name, const std::filesystem::path& path);

}  // namespace mentalese::io

#if MENTALESE_DEFINES(io)

#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include <mentalese/io/csv_writer.hpp>
#include <mentalese/io/impl/cell_values.hpp>
#include <mentalese/io/table.hpp>

namespace mentalese::io {
namespace detail {

class OutsideProbabilities {
 public:
  explicit OutsideProbabilities(const std::filesystem::path& path) : source_(path.string()) {
    const Layout layout{.required = {{"participant", {"subject"}}, {"p_response"}},
                        .optional = {{"concept"},
                                     {"list"},
                                     {.name = "set", .exact = true},
                                     {.name = "trial", .exact = true},
                                     {"object"}}};
    for_each_row(path, layout, [&](const Row& row) { add(row); });
  }

  // P(yes) for each of the `PersonTrials`, where that is known.
  [[nodiscard]] Numbers of(std::span<const AnsweredList> lists) const {
    Numbers p_yes;
    for (const AnsweredList& list : lists) {
      for (const PersonAnswers& person : list.people) {
        for (const TrialPlace& place : places_in({&list, 1})) {
          const std::optional<bool> answer = person.answers[place.trial];
          const double p = answer ? find(person.participant, place) : std::nan("");
          p_yes.push_back(answer == false ? 1 - p : p);
        }
      }
    }
    return p_yes;
  }

  std::uint64_t fingerprint = 0;

 private:
  // The participant, concept, list, set or trial, and object.
  using Key = std::tuple<std::string, std::string, std::string, double, double>;

  void add(const Row& row) {
    if (!row.has("set") && !row.has("trial"))
      throw Error(source_, ": no column gives the set or trial");
    has_ = {row.has("concept"), row.has("list"), row.has("set"), row.has("object")};
    const auto word = [&](const char* column) {
      return row.has(column) ? plain_value(unguarded(row.text(column))) : "";
    };
    if (row.missing("p_response")) return;  // as for a trial that was not answered
    const double p = row.real("p_response");
    if (!(p >= 0 && p <= 1)) row.fail("p_response", "is not a probability");
    const Key key{without_padding(unguarded(row.text("participant"))), word("concept"),
                  word("list"), row.real(has_.set ? "set" : "trial"),
                  has_.object ? row.real("object") : 1};
    if (has_.set && std::get<3>(key) < 1) row.fail("set", "is too low, since sets count from 1");
    if (!rows_.emplace(key, p).second) {
      row.fail("participant", "has an earlier row for this trial; give one model's rows, with any ",
               "concept, list and object that tell them apart");
    }
    fingerprint += deep_hash(std::pair(key, p));
  }

  [[nodiscard]] double find(const std::string& participant, const TrialPlace& place) const {
    const AnsweredList& list = place.list;
    auto number = static_cast<double>(place.set + 1);
    if (!has_.set && (!list.origin || list.origin->sets.empty() || !list.origin->blocks.empty()))
      throw Error(source_,
                  ": give `set`, counted from 1, since `trial` does not fix a place in these data");
    if (!has_.set) number = list.origin->sets[place.set];
    Key key{participant, has_.concept_name ? plain_value(list.concept_name) : "",
            has_.list ? plain_value(list.name) : "", number, place.object() + 1};
    auto found = rows_.find(key);
    if (found == rows_.end() && has_.list && list.origin) {
      std::get<2>(key) = plain_value(list.origin->list);
      found = rows_.find(key);
    }
    if (found != rows_.end()) {
      check_one_use(found->first, list);
      return found->second;
    }
    throw Error(source_, ": there is no row for participant ", shown(participant), ", concept ",
                shown(list.concept_name), has_.set ? ", set " : ", trial ", number, ", object ",
                place.object() + 1);
  }

  // Without a column for the concept or the list, one row might pass for two answers.
  void check_one_use(const Key& key, const AnsweredList& list) const {
    const std::scoped_lock lock(guard_);
    const std::pair own(list.concept_name, list.origin ? list.origin->list : "");
    if (used_by_.try_emplace(&key, own).first->second == own) return;
    throw Error(source_, ": participant ", shown(std::get<0>(key)),
                " went through several lists, so give the columns `concept` and `list`");
  }

  struct Columns {
    bool concept_name;
    bool list;
    bool set;
    bool object;
  };

  std::string source_;
  Columns has_{};
  std::map<Key, double> rows_;
  mutable std::mutex guard_;
  mutable std::map<const Key*, std::pair<std::string, std::string>> used_by_;
};

}  // namespace detail

MENTALESE_INLINE Candidate outside_candidate(std::string name, const std::filesystem::path& path) {
  const auto given = std::make_shared<const detail::OutsideProbabilities>(path);
  return {.name = std::move(name),
          .revision = to_text(given->fingerprint),
          .person_model = [given](const ModelContext& context) {
            return Term(given->of(context.lists));
          }};
}

}  // namespace mentalese::io

#endif
