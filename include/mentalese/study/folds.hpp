#pragma once

// Dividing people's answers for cross-validation.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <mentalese/study/answered_list.hpp>

namespace mentalese {

/// What each fold holds out.
enum class HoldOut {
  concepts,
  participants,
  /// The answers to trials without feedback, as one fold. The answers in training are fitted.
  transfer
};

/// Some of the answers on one list.
struct ListPart {
  /// The position of the list among those that were divided.
  std::size_t source;
  /// The list, with those answers only.
  AnsweredList list;
};

/// Deals concepts in order of first appearance, or participants in order of name, into folds. No
/// answer affects that, and a person is in one fold on every list.
class Folds {
 public:
  /// Keeps no reference to `lists`. Throws unless `count` is from 2 to the number of things to hold
  /// out, and if those are participants and a list has answers but no `people`. For transfer, it
  /// throws unless `count` is 1, and there are answers both with feedback and without.
  Folds(std::span<const AnsweredList> lists, HoldOut unit, std::size_t count) : Folds(lists, unit) {
    if (unit == HoldOut::transfer) {
      if (count != 1) throw Error("`folds` does not apply to `hold_out` transfer");
      if (held_out(lists, 0).empty() || fitted(lists, 0).empty())
        throw Error("`hold_out` transfer needs answers both to trials with a label and without");
      return;
    }
    if (count < 2 || count > folds_.size()) {
      throw Error("`folds` must be from 2 to the number of ",
                  unit == HoldOut::concepts ? "concepts" : "participants", ", which is ",
                  folds_.size());
    }
    for (auto& [name, fold] : folds_) fold %= count;
  }

  /// Two folds, of which fold 0 has about `share` of the things, evenly spread, and at least one.
  /// Throws as above, and unless `share` is above 0 and below 1. Transfer has no share.
  static Folds of_share(std::span<const AnsweredList> lists, HoldOut unit, double share) {
    if (unit == HoldOut::transfer) return {lists, unit, 1};
    if (!(share > 0 && share < 1))
      throw Error("the share held out must be between 0 and 1, but is ", share);
    static_cast<void>(Folds(lists, unit, 2));
    Folds folds(lists, unit);
    const std::size_t all = folds.folds_.size();
    const auto held = std::clamp<std::size_t>(
        static_cast<std::size_t>(std::lround(share * static_cast<double>(all))), 1, all - 1);
    for (auto& [name, fold] : folds.folds_) fold = fold * held % all < held ? 0 : 1;
    return folds;
  }

  /// The answers that `fold` holds out. `lists` must be those that were divided.
  [[nodiscard]] std::vector<ListPart> held_out(std::span<const AnsweredList> lists,
                                               std::size_t fold) const {
    return parts(lists, fold, true);
  }

  /// All the other answers, to which its parameters are fitted.
  [[nodiscard]] std::vector<ListPart> fitted(std::span<const AnsweredList> lists,
                                             std::size_t fold) const {
    return parts(lists, fold, false);
  }

  /// The fold of each concept or participant, from 0.
  [[nodiscard]] const std::map<std::string, std::size_t>& by_name() const { return folds_; }

 private:
  // Numbers the things to hold out.
  Folds(std::span<const AnsweredList> lists, HoldOut unit) : unit_(unit) {
    if (unit == HoldOut::transfer) return;
    for (const AnsweredList& list : lists) {
      if (unit == HoldOut::concepts) {
        folds_.try_emplace(list.concept_name, folds_.size());
      } else if (list.people.empty() && detail::has_counts(list)) {
        throw Error("holding out participants needs a row for each answer, but concept '",
                    list.concept_name, "', list '", list.name, "' has only counts");
      } else {
        for (const PersonAnswers& person : list.people) folds_[person.participant];
      }
    }
    if (unit == HoldOut::concepts) return;
    for (std::size_t next = 0; auto& [name, number] : folds_) number = next++;
  }

  [[nodiscard]] std::vector<ListPart> parts(std::span<const AnsweredList> lists, std::size_t fold,
                                            bool inside) const {
    const auto is_wanted = [&](const std::string& name) {
      return (folds_.at(name) == fold) == inside;
    };
    std::vector<ListPart> chosen;
    for (std::size_t i = 0; i < lists.size(); ++i) {
      if (unit_ == HoldOut::transfer) {
        chosen.push_back({i, lists[i]});
        if (!keep_answers(chosen.back().list, !inside)) chosen.pop_back();
        continue;
      }
      if (unit_ == HoldOut::concepts) {
        if (is_wanted(lists[i].concept_name)) chosen.push_back({i, lists[i]});
        continue;
      }
      std::vector<PersonAnswers> people = lists[i].people;
      std::erase_if(people, [&](const auto& person) { return !is_wanted(person.participant); });
      if (!people.empty())
        chosen.emplace_back(ListPart{i, lists[i]}).list.set_people(std::move(people));
    }
    return chosen;
  }

  // Leaves only the answers with feedback, or those without, and says if there are any.
  static bool keep_answers(AnsweredList& list, bool with_feedback) {
    for (std::size_t i = 0; i < list.labels.size(); ++i) {
      if (list.labels.is_shown(i) == with_feedback) continue;
      list.responses[i] = {};
      for (PersonAnswers& person : list.people) person.answers[i].reset();
    }
    return detail::has_counts(list);
  }

  HoldOut unit_;
  std::map<std::string, std::size_t> folds_;  // by concept or participant
};

}  // namespace mentalese
