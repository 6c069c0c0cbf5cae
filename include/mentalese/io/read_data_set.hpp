#pragma once

// Reading a table of trials into a struct of the user's own.

#include <cmath>
#include <concepts>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <boost/hana/accessors.hpp>
#include <boost/hana/adapt_struct.hpp>
#include <boost/hana/for_each.hpp>

#include <mentalese/io/impl/cell_values.hpp>
#include <mentalese/io/read_trials.hpp>
#include <mentalese/io/table.hpp>
#include <mentalese/study/data_set.hpp>
#include <mentalese/study/design.hpp>

/// Names the members of a struct that come from a table's columns of the same names, as in
/// `MENTALESE_COLUMNS(Toy, red, legs);`. Write it outside any namespace. A member may be a `bool`,
/// a number, or a `std::string`, which gets its cell in lower case.
#define MENTALESE_COLUMNS(...) BOOST_HANA_ADAPT_STRUCT(__VA_ARGS__)

namespace mentalese {

/// A struct that has `MENTALESE_COLUMNS`.
template <class T>
concept HasColumns = boost::hana::Struct<T>::value && std::default_initializable<T>;

namespace detail {

template <class Member>
void read_member(const std::string& column, const std::string& value, Member& member) {
  const auto refuse = [&](const char* kind) {
    throw Error("the column '", column, "' has the value ", io::detail::shown(value),
                ", but its member holds ", kind,
                "; change the member's type, or `recode` the value");
  };
  if constexpr (std::is_same_v<Member, bool>) {
    const std::optional<bool> truth = io::detail::to_truth(value);
    truth ? void(member = *truth) : refuse("true or false");
  } else if constexpr (std::is_arithmetic_v<Member>) {
    const std::optional<double> number = read_real(value);
    if (!number || !std::isfinite(*number)) refuse("a number");
    if (std::integral<Member> &&
        (!is_in_range<Member>(*number) || std::trunc(*number) != *number)) {
      refuse("a whole number within its range");
    }
    member = static_cast<Member>(*number);
  } else {
    static_assert(std::is_same_v<Member, std::string>,
                  "a column's member must be a bool, a number or a std::string");
    member = value;
  }
}

}  // namespace detail

/// Reads a table as `io::read_trials` does, with the members of `Input` as its features. Also
/// throws if a value does not fit its member, or if neither label means yes and `options.positive`
/// does not say which category a rule describes.
///
/// An `Answer` other than `bool` is a number, or a `std::string` in lower case. Its options are
/// `options.categories`, or else all the labels and responses of the table.
template <HasColumns Input, class Answer = bool>
DataSet<Input, Answer> read_trials(const std::filesystem::path& path,
                                   io::TrialOptions options = {}) {
  namespace hana = boost::hana;
  options.features.clear();
  hana::for_each(hana::accessors<Input>(),
                 [&](auto member) { options.features.emplace_back(hana::first(member).c_str()); });
  if (!std::same_as<Answer, bool> && !options.categories) options.categories.emplace();
  const Experiment table = io::read_trials(path, options);
  if (table.either_category) {
    const auto& labels = table.lists.front().origin->labels;
    throw Error(path.string(), ": neither '", labels[1], "' nor '", labels[0],
                "' means yes; say which category ", "a rule describes, as with {.positive = \"",
                labels[1], "\"}");
  }
  DataSet<Input, Answer> data{table.lists, describe(table)};
  for (const std::string& option : table.lists.front().options) {
    if (std::same_as<Answer, bool>) {
      throw Error(path.string(), ": the answers are not just two, so give their type, as in ",
                  "read_trials<Input, std::string>");
    }
    Answer answer{};
    detail::read_member("response", io::detail::comparable(option), answer);
    data.options.push_back(std::move(answer));
  }
  for (AnsweredList& list : data.lists) {
    std::vector<Input> inputs;
    for (const Stimulus& stimulus : list.inputs_as<std::vector<Stimulus>>()) {
      hana::for_each(hana::accessors<Input>(), [&, &input = inputs.emplace_back()](auto member) {
        const std::string column = lower_case(hana::first(member).c_str());
        detail::read_member(column, stimulus.values().at(column), hana::second(member)(input));
      });
    }
    list.inputs = std::move(inputs);
  }
  return data;
}

}  // namespace mentalese
