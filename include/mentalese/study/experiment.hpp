#pragma once

// An experiment whose stimuli are described by named features, as the columns of a table describe
// them.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>

#include <mentalese/model/responses.hpp>
#include <mentalese/study/answered_list.hpp>
#include <mentalese/support/check.hpp>
#include <mentalese/support/text.hpp>

namespace mentalese {

/// The value of each feature, by its name. The readers give both in lower case.
using FeatureValues = std::map<std::string, std::string, std::less<>>;

/// One thing on view. Copies share their values, since an experiment repeats a few stimuli often.
class Stimulus {
 public:
  /// The stimulus with these values.
  explicit Stimulus(FeatureValues values) : shared_(new Shared(std::move(values))) {}

  /// Its value of each feature.
  [[nodiscard]] const FeatureValues& values() const { return shared_->values; }

  friend bool operator==(const Stimulus& a, const Stimulus& b) {
    return a.shared_ == b.shared_ || a.values() == b.values();
  }
  friend bool operator<(const Stimulus& a, const Stimulus& b) {
    return a.shared_ != b.shared_ && a.values() < b.values();
  }

 private:
  struct Shared : boost::intrusive_ref_counter<Shared> {
    explicit Shared(FeatureValues own) : values(std::move(own)) {}

    FeatureValues values;
  };

  boost::intrusive_ptr<const Shared> shared_;  // half the size of a `shared_ptr`, in every trial
};

/// One dimension on which stimuli differ.
struct Feature {
  /// Its key in a stimulus's values.
  std::string name;
  /// Every value that it takes, each once.
  std::vector<std::string> values{};
  /// Whether the values run from least to greatest, so that they can be compared.
  bool ordered = false;
  /// Whether they are also numbers whose sizes count, and not only their ranks.
  bool continuous = false;

  /// An ordered feature of numbers is read as continuous if it has more values than this.
  static constexpr std::size_t most_levels = 10;

  /// A stimulus's own value, as a number. Throws if it has no finite one.
  [[nodiscard]] double number(const FeatureValues& stimulus) const {
    const auto own = stimulus.find(name);
    const std::optional<double> value =
        own == stimulus.end() ? std::nullopt : read_real(own->second);
    if (!value || !std::isfinite(*value)) throw Error("an object's ", name, " is not a number");
    return *value;
  }

  /// The `values`, as numbers. Throws as above.
  [[nodiscard]] std::vector<double> numbers() const {
    std::vector<double> all;
    all.reserve(values.size());
    for (const std::string& value : values) all.push_back(number({{name, value}}));
    return all;
  }

  /// The position among the `values` of a stimulus's own. Throws if it has none of them. For
  /// a continuous feature, any number will do, and this is how many of them are less.
  [[nodiscard]] std::size_t level(const FeatureValues& stimulus) const {
    if (continuous) {
      const auto is_less = [own = number(stimulus)](auto& value) { return read_real(value) < own; };
      return static_cast<std::size_t>(std::ranges::partition_point(values, is_less) -
                                      values.begin());
    }
    const auto own = stimulus.find(name);
    const auto found =
        own == stimulus.end() ? values.end() : std::ranges::find(values, own->second);
    if (found == values.end())
      throw Error("an object's ", name, " is none of the feature's values: ", listed(values));
    return static_cast<std::size_t>(found - values.begin());
  }

  friend bool operator==(const Feature&, const Feature&) = default;
};

/// An experiment whose lists have `Stimulus` inputs, as the readers give it.
struct Experiment {
  /// Each order in which people saw a concept's stimuli.
  std::vector<AnsweredList> lists{};
  /// Whether a program made up the stimuli and responses.
  bool simulated = false;
  /// In the order asked for.
  std::vector<Feature> features{};
  /// Whether neither of a concept's labels means yes, so that a rule may describe either category.
  bool either_category = false;
  /// How its table was read, a line each: the column for each role, and what was left out.
  std::vector<std::string> notes{};
  /// What is legal in that table, but may not be what was meant.
  std::vector<std::string> warnings{};
};

/// The experiment's concepts, each once whatever its letter case, in the order of its lists.
inline std::vector<std::string> concept_names(const Experiment& experiment) {
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const AnsweredList& list : experiment.lists) {
    if (seen.insert(lower_case(list.concept_name)).second) names.push_back(list.concept_name);
  }
  return names;
}

/// How many sets of `list` the `participant` saw, ignoring letter case; 0 if it was not theirs.
inline std::size_t sets_seen(const AnsweredList& list, std::string_view participant) {
  if (!list.origin) return 0;
  for (const auto& [name, sets] : list.origin->sets_seen) {
    if (same_name(name, participant)) return sets;
  }
  return 0;
}

/// The list of a concept that has this `name`, or else that a participant of this name saw. Letter
/// case is ignored. If there is none, throws an `Error` that says what there is.
inline const AnsweredList& find_list(const Experiment& experiment, std::string_view concept_name,
                                     std::string_view name) {
  std::vector<std::string_view> others;
  std::vector<const AnsweredList*> seen;
  for (const AnsweredList& list : experiment.lists) {
    if (!same_name(list.concept_name, concept_name)) continue;
    if (same_name(list.name, name)) return list;
    if (sets_seen(list, name) > 0) seen.push_back(&list);
    others.push_back(list.name);
  }
  if (seen.size() == 1) return *seen[0];
  if (others.empty()) {
    throw Error("unknown concept '", concept_name, "'; the data have ",
                experiment.lists.empty() ? "none" : listed(concept_names(experiment)));
  }
  throw Error("concept '", concept_name, "' has no list '", name, "'",
              seen.empty() ? "" : ", and that participant saw several", "; its lists are ",
              listed(others));
}

/// The result would outlive a temporary experiment.
const AnsweredList& find_list(const Experiment&&, std::string_view, std::string_view) = delete;

/// The distinct stimuli of some lists, in order of first appearance. Throws for other inputs.
inline std::vector<Stimulus> distinct_stimuli(std::span<const AnsweredList> lists) {
  std::vector<Stimulus> kinds;
  std::set<Stimulus> seen;
  for (const AnsweredList& list : lists) {
    for (const Stimulus& stimulus : list.inputs_as<std::vector<Stimulus>>()) {
      if (seen.insert(stimulus).second) kinds.push_back(stimulus);
    }
  }
  return kinds;
}

/// Those that have more than one label somewhere in `lists`. If there are none, a label depends on
/// the features of its own stimulus alone.
inline std::set<Stimulus> stimuli_with_both_labels(std::span<const AnsweredList> lists) {
  std::map<Stimulus, std::size_t> first_label;
  std::set<Stimulus> both;
  for (const TrialPlace& place : questions_in(lists)) {
    const auto& stimulus = place.input<Stimulus>();
    const auto label = place.list.label_of(place.question());
    if (label && first_label.try_emplace(stimulus, *label).first->second != label)
      both.insert(stimulus);
  }
  return both;
}

namespace detail {

// How often each answer was given under each label.
class AnswerTally {
 public:
  void add(std::optional<std::size_t> label, std::size_t choice, int count = 1) {
    answers_[choice] += static_cast<std::size_t>(count);
    if (!label) return;
    judged_ += count;
    right_ += label == choice ? count : 0;
    if (*label < 2 && choice < 2) counts_[*label][choice] += count;
  }

  [[nodiscard]] bool has(std::size_t choice) const { return answers_.contains(choice); }
  [[nodiscard]] std::size_t answers() const {
    std::size_t all = 0;
    for (const auto& [choice, count] : answers_) all += count;
    return all;
  }
  // NaN if no answer had feedback.
  [[nodiscard]] double accuracy() const { return right_ / judged_; }

  // Whether the first two answers go against their labels, by more than chance or a bias to one
  // answer explains: their correlation is below -0.1, and by four standard errors.
  [[nodiscard]] bool is_contrary() const {
    const auto& [no, yes] = counts_;
    const double correlation =
        (no[0] * yes[1] - no[1] * yes[0]) /
        std::sqrt((no[0] + no[1]) * (yes[0] + yes[1]) * (no[0] + yes[0]) * (no[1] + yes[1]));
    return correlation < -0.1 && correlation * std::sqrt(no[0] + no[1] + yes[0] + yes[1]) < -4;
  }

 private:
  std::map<std::size_t, std::size_t> answers_;
  std::array<std::array<double, 2>, 2> counts_{};
  double judged_ = 0;
  double right_ = 0;
};

}  // namespace detail
}  // namespace mentalese
