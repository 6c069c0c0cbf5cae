#pragma once

// The rows of a lab's own table: which columns they use, and what their cells mean.

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mentalese/io/names.hpp>
#include <mentalese/io/table.hpp>
#include <mentalese/wudsy/trial_table.hpp>

namespace mentalese::wudsy::detail {

// The columns that may play each role, of which the first that a file has does.
class Roles {
 public:
  explicit Roles(const TrialOptions& options) {
    if (options.features.empty()) throw Error("name at least one feature");
    for (const std::string& feature : options.features) {
      if (!declare(feature, layout.required))
        throw Error("the feature '", feature, "' is named twice");
    }
    for (const auto& [role, heading] : options.columns) {
      const auto found = headings_.find(lower_case(role));
      if (found == headings_.end()) {
        throw Error("a column cannot be the '", role, "'; the roles are participant, concept, ",
                    "list, block, trial, object, label, response, yes and no");
      }
      found->second.assign(heading.empty() ? 0 : 1, heading);
      if (!heading.empty() && !declare(heading, layout.required))
        throw Error("the column '", heading, "' is given two roles");
      given_.insert(found->first);
    }
    for (auto& [role, headings] : headings_) {
      if (given_.contains(role)) continue;
      std::erase_if(headings,
                    [&](const auto& heading) { return !declare(heading, layout.optional); });
    }
    // Losing one of these would go unnoticed. The rest have common near misses, such as sex for
    // set.
    for (io::Column& column : layout.optional)
      column.exact =
          column.name != "concept" && column.name != "participant" && column.name != "yes";
  }

  // Empty if the row's file has none.
  [[nodiscard]] std::string_view column(const io::Row& row, std::string_view role) const {
    for (const std::string& heading : headings_.find(role)->second) {
      if (row.has(heading)) return heading;
    }
    return {};
  }

  [[nodiscard]] std::string_view required(const io::Row& row, std::string_view role,
                                          std::string_view source) const {
    const std::string_view found = column(row, role);
    if (!found.empty()) return found;
    throw Error(source, ": no column gives the ", role, "; head one '", role,
                "', or name yours in `columns`");
  }

  io::Layout layout{};

 private:
  bool declare(const std::string& heading, std::vector<io::Column>& columns) {
    std::string key = lower_case(heading);
    std::ranges::replace_if(
        key, [](char c) { return c == ' ' || c == '.' || c == '-'; }, '_');
    const bool is_new = declared_.insert(key).second;
    if (is_new) columns.push_back({heading});
    return is_new;
  }

  std::map<std::string, std::vector<std::string>, std::less<>> headings_{
      {"participant", {"participant", "subject", "participant_id", "subject_id", "subj", "pid"}},
      {"concept", {"concept"}},
      {"list", {"list"}},
      {"block", {"block"}},
      {"trial",
       {"set", "set_number", "trial", "trial_number", "trial_num", "trial_index", "trials.thisN"}},
      {"object", {"object", "object_number", "response_number"}},
      {"label",
       {"label", "right_answer", "correct_response", "correct_answer", "corrAns", "category"}},
      {"response", {"response", "key_resp.keys"}},
      {"yes", {"yes"}},
      {"no", {"no"}}};
  std::set<std::string> declared_;
  std::set<std::string> given_;
};

// One spelling of a value: in lower case, and 1 for 1.0, which pandas writes beside a missing
// value.
inline std::string plain_value(std::string_view cell) {
  const auto number = io::detail::to_number(cell);
  return number ? to_text(*number + 0.0) : lower_case(cell);
}

inline std::optional<bool> truth_of(const std::string& value) {
  if (value == "true" || value == "t" || value == "yes" || value == "y" || value == "1")
    return true;
  if (value == "false" || value == "f" || value == "no" || value == "n" || value == "0")
    return false;
  return std::nullopt;
}

// By size if all are numbers, which it then says, and otherwise with a2 before a10.
inline bool sort_values(std::vector<std::string>& values) {
  const bool numeric = std::ranges::all_of(
      values, [](const std::string& value) { return io::detail::to_number(value).has_value(); });
  if (numeric)
    std::ranges::sort(values, {}, [](const auto& v) { return *io::detail::to_number(v); });
  if (!numeric) std::ranges::sort(values, {}, io::detail::natural_key);
  return numeric;
}

// A stray word would quietly cost a feature its order.
inline void check_stray_text(const std::string& name, const std::vector<std::string>& values) {
  std::vector<std::string> words = values;
  std::erase_if(words, [](const auto& value) { return io::detail::to_number(value).has_value(); });
  if (words.empty() || 2 * words.size() >= values.size()) return;
  throw Error("the feature '", name, "' is mostly numbers, but also has ",
              io::detail::shown(words[0]),
              "; correct that, or say in `ordered` which features have an order");
}

// Puts the values that were seen in order.
inline Feature feature_with(std::string name, std::vector<std::string> values,
                            const TrialOptions& options) {
  const bool numeric = sort_values(values);
  if (!options.ordered) {
    check_stray_text(name, values);
    return {std::move(name), values, numeric && values.size() > 2};
  }
  for (const auto& [ordered, given] : *options.ordered) {
    if (!same_name(ordered, name)) continue;
    if (given.empty() && !numeric)
      throw Error("`ordered` must give the order of the values of ", name, ": ", listed(values));
    if (given.empty()) return {std::move(name), values, true};
    std::vector<std::string> order;
    for (const std::string& value : given) order.push_back(plain_value(value));
    for (const std::string& value : values) {
      if (std::ranges::count(order, value) != 1)
        throw Error("`ordered` must have the value '", value, "' of ", name, " just once");
    }
    std::erase_if(order, [&](const auto& value) { return std::ranges::count(values, value) == 0; });
    return {std::move(name), order, true};
  }
  return {std::move(name), values, false};
}

// The two labels of a concept.
class Categories {
 public:
  // Says whether there are still at most two.
  bool add(const std::string& label) {
    if (std::ranges::count(labels_, label) == 0) labels_.push_back(label);
    return labels_.size() <= 2;
  }

  // Puts the one that counts as true first.
  void choose(const std::string& positive) {
    const bool is_named = find(positive).has_value();
    const auto rank = [&](const std::string& label) {
      if (is_named) return std::pair(find(label) != find(positive), label);
      const bool denies = label.starts_with("non") || label.starts_with("not") || label == "out";
      return std::pair(are_truths() ? truth_of(label) == false : denies,
                       io::detail::natural_key(label));
    };
    if (rank(labels_[1]) < rank(labels_[0])) std::swap(labels_[0], labels_[1]);
  }

  // Whether it is the first label or another. True and false may be spelled in any way.
  [[nodiscard]] std::optional<bool> find(const std::string& value) const {
    for (const std::string& label : labels_) {
      if (label == value || (are_truths() && truth_of(label) == truth_of(value)))
        return &label == labels_.data();
    }
    return std::nullopt;
  }

  [[nodiscard]] const std::vector<std::string>& labels() const { return labels_; }

 private:
  // The keys f and j are not.
  [[nodiscard]] bool are_truths() const {
    return labels_.size() == 2 && truth_of(labels_[0]) && truth_of(labels_[1]) &&
           truth_of(labels_[0]) != truth_of(labels_[1]);
  }

  std::vector<std::string> labels_;
};

}  // namespace mentalese::wudsy::detail
