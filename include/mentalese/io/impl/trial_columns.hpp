#pragma once

// Which columns of a table give an experiment's roles and features.

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mentalese/io/impl/records.hpp>
#include <mentalese/io/read_trials.hpp>
#include <mentalese/support/text.hpp>

namespace mentalese::io::detail {

using mentalese::detail::counted;
using mentalese::detail::first_few;

// A field is a role, or after those a feature.
namespace field {
enum : std::size_t {
  participant,
  concept_name,
  list,
  block,
  trial,
  object,
  label,
  response,
  yes,
  no,
  total,
  group,
  simulated,
  first_feature
};
}  // namespace field

struct Field {
  std::string name;
  // The first of these that a file has is used.
  std::vector<std::string> headings;
};

inline std::vector<Field> usual_roles() {
  return {
      {"participant",
       {"participant", "subject", "participant_id", "subject_id", "participantid", "subjectid",
        "subj", "pid"}},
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
      {"no", {"no"}},
      {"total", {}},
      {"group", {"group"}},
      {"simulated", {"simulated"}}};
}

// Where the fields are under one header.
struct Placement {
  std::string source;
  std::vector<std::string> headings;
  // For each field, its column of the layout, or nothing; and that column's position.
  std::vector<std::string> columns{};
  std::vector<std::size_t> positions{};

  [[nodiscard]] bool has(std::size_t field) const { return !columns[field].empty(); }

  [[nodiscard]] std::string listed_headings() const {
    std::vector<std::string> quoted;
    for (const std::string& heading : headings) {
      if (!heading.empty()) quoted.push_back(shown(heading));
    }
    return first_few(quoted, 60);
  }

  [[noreturn]] void fail_to_find(std::string_view role) const {
    throw Error(source, ": no column gives the ", role, "; name one with `columns` ", role,
                "=HEADING. The headings are ", listed_headings());
  }
};

// The place of a row, for a fault that shows only once the row is gone.
struct Line {
  const Placement* placement = nullptr;
  std::size_t number = 0;

  // As `Row::fail`.
  [[noreturn]] void fail(std::size_t field, std::string_view value, const auto&... cause) const {
    throw Error(placement->source, ", line ", number, ", column ", placement->positions[field] + 1,
                " (", placement->columns[field],
                "): ", value.empty() ? "an empty cell" : shown(value), ' ', cause...);
  }

  [[nodiscard]] std::string seen_from(const Line& other) const {
    const std::string& source = placement->source;
    return join_text("line ", number, source == other.placement->source ? "" : " of " + source);
  }
};

class TrialColumns {
 public:
  // If the options are `shared` with another table, this one may lack the headings that they name.
  TrialColumns(const TrialOptions& options, bool shared) : layout{options.format.required} {
    layout.headerless = options.format.headerless;
    std::vector<std::vector<std::string>> named(field::first_feature);
    for (const auto& [role, heading] : options.columns) {
      const std::size_t at = find(role);
      if (at == fields.size()) {
        throw Error(
            "`columns` names the role '", role, "', but the roles are participant, ",
            "concept, list, block, trial, object, label, response, yes, no, total and group");
      }
      named[at] = {heading};
      if (!shared || heading.empty()) drop_usual_columns(fields[at]);
    }
    for (const std::string& feature : options.features) {
      fields.push_back({lower_case(feature), {column_for(feature, true)}});
      if (options.format.required.empty()) layout.required.back().may_have_unit = true;
      if (!taken_.insert(fields.back().headings[0]).second)
        throw Error("the feature '", feature, "' is named twice");
    }
    for (std::vector<std::string>& own : named) {
      std::erase(own, "");
      for (std::string& heading : own) {
        heading = column_for(heading, !shared);
        if (!taken_.insert(heading).second)
          throw Error("the column '", heading, "' is given two roles");
      }
    }
    for (std::size_t at = 0; at < named.size(); ++at) {
      add_usual_columns(at, options.format, named[at]);
      fields[at].headings = std::move(named[at]);
    }
  }

  // The field of that name, or the number of fields. A feature comes before a role.
  [[nodiscard]] std::size_t find(std::string_view name) const {
    for (std::size_t at = fields.size(); at-- > 0;) {
      if (is_heading(name, {fields[at].name})) return at;
    }
    return fields.size();
  }

  // The name under which the layout has this heading, which is added if it is new.
  std::string column_for(const std::string& heading, bool required) {
    for (const auto* columns : {&layout.required, &layout.optional}) {
      for (const Column& column : *columns) {
        if (is_heading(heading, column)) return column.name;
      }
    }
    // Losing one of these would go unnoticed. The rest have common near misses: sex for set.
    const bool is_watched = heading == "concept" || heading == "participant" || heading == "yes";
    (required ? layout.required : layout.optional).push_back({heading, {}, {}, !is_watched});
    if (heading == "yes" && !required) layout.optional.back().keywords = {"yes"};
    return heading;
  }

  [[nodiscard]] Placement place(const Row& row) const {
    Placement placement{row.source(), {row.headings().begin(), row.headings().end()}};
    for (const auto& [name, headings] : fields) {
      const auto found = std::ranges::find_if(headings, [&](auto& one) { return row.has(one); });
      placement.columns.push_back(found == headings.end() ? "" : *found);
      placement.positions.push_back(found == headings.end() ? 0 : *row.position(*found));
    }
    return placement;
  }

  Layout layout;
  std::vector<Field> fields = usual_roles();

 private:
  void drop_usual_columns(Field& role) {
    std::erase_if(layout.required, [&](const Column& one) {
      return std::ranges::count(role.headings, one.name) > 0;
    });
    role.headings.clear();
  }

  // A known kind of file has only the roles that it requires, and perhaps counts.
  void add_usual_columns(std::size_t role, const TrialFormat& format,
                         std::vector<std::string>& columns) {
    const bool is_open = format.required.empty() || role == field::yes || role == field::no;
    for (const std::string& heading : fields[role].headings) {
      if (!is_open && std::ranges::count(format.required, heading, &Column::name) == 0) continue;
      const std::string column = column_for(heading, false);
      if (!taken_.contains(column)) columns.push_back(column);
    }
  }

  std::set<std::string> taken_;
};

}  // namespace mentalese::io::detail
