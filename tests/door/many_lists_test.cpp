// Going through many lists, and fitting them. All the answers here are simulated.
#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <mentalese/study.hpp>

namespace door_many_lists_test {

using namespace mentalese;
using doctest::Approx;
using doctest::Contains;

TEST_CASE("the places of some lists pass over empty lists and sets") {
  std::vector<AnsweredList> lists(5);
  lists[1].add_questions<int>({});
  lists[1].add_questions<int>({{10}, {11}});
  lists[1].add_questions<int>({});
  lists[1].add_questions<int>({{12}});
  lists[3].options = {"a", "b"};
  lists[3].add_questions<int>({{13}});
  lists[3].add_questions<int>({{14}});
  using Seen = std::vector<std::array<std::size_t, 3>>;
  const auto seen = [](const TrialPlaces& places) {
    Seen all;
    for (const TrialPlace& place : places)
      all.push_back({place.list_number, place.set, place.trial});
    return all;
  };
  CHECK(seen(places_in(lists)) ==
        Seen{{1, 1, 0}, {1, 1, 1}, {1, 3, 2}, {3, 0, 0}, {3, 0, 1}, {3, 1, 2}, {3, 1, 3}});
  CHECK(seen(questions_in(lists)) == Seen{{1, 1, 0}, {1, 1, 1}, {1, 3, 2}, {3, 0, 0}, {3, 1, 2}});
  CHECK(seen(places_in({})).empty());
}

TEST_CASE("many lists are modelled a few at a time, and fitted as a whole") {
  // Of four answers to each trial, one is yes in the first 20 lists, and three in the other 30.
  DataSet<int> data;
  for (int i = 0; i < 50; ++i) {
    data.lists.push_back({"concept", std::to_string(i)});
    data.lists.back().add_set(std::vector(
        1000, AnsweredTrial<int>{i, false, i < 20 ? Responses{1, 3} : Responses{3, 1}}));
  }
  std::size_t most_lists = 0;
  const auto model = [&](const ModelContext& context) {
    most_lists = std::max(most_lists, context.lists.size());
    Term p_yes = probability_parameter("p", 0.2);
    // Only some of the parts have this parameter.
    if (!context.lists.back().name.starts_with("49")) return p_yes;
    const Term is_last =
        per_trial(context.lists, [](const TrialPlace& place) { return place.input<int>() == 49; });
    return mixture(is_last, probability_parameter("last", 0.2), p_yes);
  };
  const auto fitted = fit({.name = "rate", .model = model}, data, {.starts = 1});
  const double p = (20 * 1 + 29 * 3) / (49 * 4.0);
  CHECK(most_lists < 25);
  CHECK(fitted.values.at("p") == Approx(p).epsilon(1e-3));
  CHECK(fitted.values.at("last") == Approx(0.75).epsilon(1e-3));
  CHECK(fitted.log_likelihood == Approx(1000 * (107 * std::log(p) + 89 * std::log(1 - p) +
                                                3 * std::log(0.75) + std::log(0.25))));
  const Numbers p_yes = fitted.predict(data);
  REQUIRE(p_yes.size() == 50'000);
  CHECK(p_yes[48'999] == fitted.values.at("p"));
  CHECK(p_yes[49'000] == fitted.values.at("last"));
}

TEST_CASE("a baseline does not take a continuous feature's scale from the lists at hand") {
  DataSet<Stimulus> data{{{"concept", "L1"}}};
  for (int size = 0; size < 20; ++size) {
    data.lists[0].add_set<Stimulus>(
        {{Stimulus(FeatureValues{{"size", std::to_string(size)}}), size > 9, {1, 1}}});
  }
  CHECK_THROWS_WITH(fit(context_candidate(), data), Contains("continuous"));
  CHECK_THROWS_WITH(fit(prototype_candidate(), data), Contains("continuous"));
}

}  // namespace door_many_lists_test
