#pragma once

// Fitting and comparing, on a table that Python has written out.

#include <memory>
#include <string>
#include <vector>

#include <mentalese/study.hpp>
#include <mentalese/study/impl/comparison_plan.hpp>
#include <mentalese/wudsy/feature_candidates.hpp>

#include "languages.hpp"
#include "watch.hpp"

namespace mentalese::python::detail {

// Fills each member that `given` names, and refuses any other name.
inline ComparisonSettings settings_of(const py::dict& given) {
  ComparisonSettings settings;
  const py::dict left = given.attr("copy")();
  mentalese::detail::for_each_setting(
      settings, [&]<class Setting>(const std::string& name, Setting& setting) {
        const py::object value = left.attr("pop")(name, py::none());
        using Value = typename mentalese::detail::Outcome<Setting>::type;
        if (value.is_none()) return;
        if constexpr (std::is_enum_v<Value>) {
          const auto choice = choice_named<Value>(py::str(value).cast<std::string>());
          if (!choice) throw Error(name, " must be one of ", listed(choice_names(Value{})));
          setting = Value{*choice};
        } else {
          if (!py::detail::make_caster<Value>().load(value, true))
            throw Error(name, " cannot be ", py::repr(value).cast<std::string>());
          setting = value.cast<Value>();
        }
      });
  if (!left.empty())
    throw py::type_error("there is no setting " +
                         py::repr(left.begin()->first).cast<std::string>());
  return settings;
}

struct Study {
  Study(const std::string& path, const py::dict& options) {
    io::TrialOptions own{options["features"].cast<std::vector<std::string>>()};
    own.columns = options["columns"].cast<decltype(own.columns)>();
    own.positive = options["positive"].cast<std::string>();
    own.categories = options["categories"].cast<decltype(own.categories)>();
    own.require_answers = true;
    table = io::read_trials(path, own);
  }

  [[nodiscard]] Candidate stock(const std::string& name) const {
    if (name == "gcm") return context_candidate(table.features);
    if (name == "prototype") return prototype_candidate(table.features);
    return language_candidate(wudsy::FeatureLanguage(
        find_language(paper_languages(), name), table.features,
        table.either_category ? wudsy::Describes::either : wudsy::Describes::positive));
  }

  // `input_of` makes an input of a stimulus's values. It, and the grammar, must outlive the
  // candidate. With `options` the grammar gives answers, which are `distances` apart.
  [[nodiscard]] Candidate of_grammar(const std::string& name, Language& language,
                                     py::handle input_of, const py::list& options,
                                     Numbers distances) const {
    const auto bind = [input_of](const std::vector<Stimulus>& stimuli, const auto& make) {
      const py::gil_scoped_acquire interpreter;
      py::list inputs;
      for (const Stimulus& stimulus : stimuli) inputs.append(input_of(stimulus.values()));
      return make(inputs);
    };
    if (options.empty()) {
      if (table.either_category)
        throw Error("neither label means yes: say which a rule describes, with `positive`");
      const auto classifier = [bind, &language](const std::vector<Stimulus>& stimuli) {
        return bind(stimuli, [&](const py::list& inputs) { return language.classifier(inputs); });
      };
      Candidate made{name, &language.table(), [=](auto& list) {
                       return classifier(list.template inputs_as<std::vector<Stimulus>>());
                     }};
      if (!language.can_fail())
        made.truth_table = [=](auto lists) { return classifier(distinct_stimuli(lists)); };
      return made;
    }
    Numbers codes;
    for (const py::handle option : options) codes.push_back(language.code(option));
    const bool are_numbers = !distances.empty() && PyNumber_Check(options[0].ptr()) != 0;
    const auto classifier = [=, &language](const AnsweredList& list) -> AnyClassifier {
      const auto coder = bind(list.inputs_as<std::vector<Stimulus>>(),
                              [&](auto& inputs) { return language.coder(inputs); });
      return [=, size = list.labels.size()](const Expression& expression, Bits& bits) {
        bits = Bits(size);
        for (std::size_t first = 0; const double code : coder(expression)) {
          const std::size_t option =
              are_numbers ? mentalese::detail::option_for(code, codes, NearbyNumbers{})
                          : mentalese::detail::option_for(code, codes, Categories{});
          if (option < codes.size()) bits.set(first + option, true);
          first += codes.size();
        }
      };
    };
    return mentalese::detail::choosing({name, &language.table(), classifier}, std::move(distances),
                                       codes.size());
  }

  void compare(const std::vector<Candidate>& candidates, const py::dict& given,
               const std::string& out, bool resume, const py::object& progress) const {
    const ComparisonSettings settings =
        mentalese::detail::with_usual_folds(settings_of(given), table.lists);
    const io::FolderSettings folder{.out = out, .resume = resume, .notes = {{"features", "given"}}};
    const auto warnings = watched(progress, [&](Watch& watch) {
      const auto on_progress = [&](const ComparisonProgress& now) {
        watch.share = now.share;
        watch.check();
      };
      return io::compare_in_folder(folder, {table.lists, {}, table.simulated}, candidates, settings,
                                   {.on_progress = on_progress})
          .warnings;
    });
    for (const std::string& warning : warnings)
      py::module_::import("warnings").attr("warn")(warning, py::arg("stacklevel") = 2);
  }

  [[nodiscard]] py::tuple fit(const Candidate& candidate, const py::dict& given,
                              const py::object& progress) const {
    mentalese::detail::Fitting fitting{candidate, table.lists, settings_of(given)};
    const Fit found = watched(progress, [&](Watch& watch) {
      const auto on_search = [&](double share) {
        watch.share += share * 2 / 3;  // about the search's part
        watch.check();
      };
      Fit best = fitting.fit(on_search, watch.stop);
      best.converged = best.converged && !watch.stop;
      return best;
    });
    return py::make_tuple(found.values, found.log_likelihood, found.converged);
  }

  // A row for each answer of `other`.
  [[nodiscard]] py::list predict(const Candidate& candidate, const py::dict& given,
                                 const Values& values, const Study& other,
                                 const py::object& progress) const {
    const mentalese::detail::Fitting fitting{candidate, table.lists, settings_of(given)};
    const CandidateFit found = watched(
        progress, [&](Watch& /*watch*/) { return fitting.predict(other.table.lists, values); });
    py::list rows;
    for_each_answer(other.table.lists, found, [&](const ScoredAnswer& answer) {
      const auto& [person, place, choice, probability] = answer;
      rows.append(py::make_tuple(person.participant, place.list.concept_name, place.set + 1,
                                 place.object() + 1, place.list.name_of(choice), probability));
    });
    return rows;
  }

  Experiment table;
};

}  // namespace mentalese::python::detail
