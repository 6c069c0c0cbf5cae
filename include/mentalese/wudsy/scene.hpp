#pragma once

// What an expression is evaluated on: an object, together with its set.

#include <charconv>
#include <cstddef>
#include <iterator>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <mentalese/study/experiment.hpp>

/// The set-concept model of Piantadosi, Tenenbaum & Goodman (2016).
namespace mentalese::wudsy {

/// The sets that one group of learners saw for one concept, in order. Its inputs are `Stimulus`es.
using List = AnsweredList;
using mentalese::Experiment;
using mentalese::find_list;

/// A stimulus as the paper's primitives read it. Feature values are lower-case words.
struct Object {
  /// These three are empty, and 0, unless the stimulus has them all.
  std::string shape;
  std::string color;
  int size = 1;
  /// Its features by name, such as `texture`.
  FeatureValues extra{};

  friend bool operator==(const Object&, const Object&) = default;
};

/// The object that a stimulus describes, with all of its features in `extra`.
inline Object object_of(const Stimulus& stimulus) {
  const FeatureValues& values = stimulus.values();
  Object object{"", "", 0, values};
  if (!values.contains("shape") || !values.contains("color") || !values.contains("size"))
    return object;
  const std::string& size = values.at("size");
  int number = 0;
  const char* const end = size.data() + size.size();
  if (std::from_chars(size.data(), end, number).ptr != end) return object;
  return {values.at("shape"), values.at("color"), number, std::move(object.extra)};
}

/// An object, its true label, and what people said of it.
using Trial = AnsweredTrial<Object>;

/// A list of these sets. An object whose shape is empty has only its `extra` features.
inline List list_of(std::string concept_name, std::string name,
                    const std::vector<std::vector<Trial>>& sets) {
  List list{std::move(concept_name), std::move(name)};
  list.inputs = std::vector<Stimulus>();
  for (const std::vector<Trial>& set : sets) {
    std::vector<AnsweredTrial<Stimulus>> trials;
    for (const auto& [object, label, responses] : set) {
      FeatureValues values = object.extra;
      if (!object.shape.empty()) {
        values["shape"] = object.shape;
        values["color"] = object.color;
        values["size"] = to_text(object.size);
      }
      trials.push_back({Stimulus(std::move(values)), label, responses});
    }
    list.add_set(trials);
  }
  return list;
}

/// The sets of a list: the inverse of `list_of`, if it has yes-or-no labels on every trial.
inline std::vector<std::vector<Trial>> sets_of(const List& list) {
  std::vector<std::vector<Trial>> sets(list.labels.sets());
  for (const TrialPlace& place : questions_in({&list, 1}))
    sets[place.set].push_back(
        {object_of(place.input<Stimulus>()), place.label(), place.responses()});
  return sets;
}

/// A member of a set. Two are equal when they are the same member, not when they look alike.
using Member = const Object*;

/// A range of the members of a set, perhaps without one of them.
class Members {
 public:
  /// Walks over the members.
  class iterator {
   public:
    using difference_type = std::ptrdiff_t;
    using value_type = Member;
    using iterator_category = std::input_iterator_tag;
    using pointer = void;
    using reference = Member;

    iterator() = default;
    /// Starts `at` a member, or at the next if that one is to be `skipped`.
    iterator(Member at, Member skipped)
        : at_(at == skipped && at != nullptr ? at + 1 : at), skipped_(skipped) {}

    Member operator*() const { return at_; }
    iterator& operator++() { return *this = {at_ + 1, skipped_}; }
    iterator operator++(int) { return std::exchange(*this, {at_ + 1, skipped_}); }
    friend bool operator==(const iterator&, const iterator&) = default;

   private:
    Member at_ = nullptr;
    Member skipped_ = nullptr;
  };

  /// No members.
  Members() = default;
  /// All of `objects`, which must outlive this, but `skipped`: one of them, or null for none.
  explicit Members(std::span<const Object> objects, Member skipped = nullptr)
      : objects_(objects), skipped_(skipped) {}

  /// The whole set but `member`, even if this range has left out another.
  [[nodiscard]] Members without(Member member) const { return Members(objects_, member); }

  /// The first member.
  [[nodiscard]] iterator begin() const { return {objects_.data(), skipped_}; }
  /// Past the last member.
  [[nodiscard]] iterator end() const { return {objects_.data() + objects_.size(), skipped_}; }

 private:
  std::span<const Object> objects_;
  Member skipped_ = nullptr;
};

/// The object to be labelled, `x`, in its set, `S`. Scenes of one set share it.
class Scene {
 public:
  /// The object at `index` of `set`, which must not be null. Throws `std::out_of_range` if the set
  /// has no such object.
  Scene(std::shared_ptr<const std::vector<Object>> set, std::size_t index)
      : set_(std::move(set)), focus_(&set_->at(index)) {}

  /// The object to be labelled.
  [[nodiscard]] Member focus() const { return focus_; }
  /// Its set.
  [[nodiscard]] Members set() const { return Members(*set_); }

 private:
  std::shared_ptr<const std::vector<Object>> set_;
  Member focus_;
};

/// A scene for each object of `list`, in order of set and object. They hold copies of the objects.
inline std::vector<Scene> scenes_of(const List& list) {
  std::vector<Scene> scenes;
  for (std::vector<Trial>& trials : sets_of(list)) {
    const auto set = std::make_shared<std::vector<Object>>();
    for (Trial& trial : trials) set->push_back(std::move(trial.input));
    for (std::size_t i = 0; i < trials.size(); ++i) scenes.emplace_back(set, i);
  }
  return scenes;
}

}  // namespace mentalese::wudsy
