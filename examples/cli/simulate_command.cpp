// `mentalese simulate`: the answers of a given model to a design, as a table that `compare` reads.

#include <algorithm>
#include <iostream>
#include <map>

#include <fmt/format.h>

#include <mentalese/io/parameters.hpp>
#include <mentalese/study/data_set.hpp>
#include <mentalese/study/design.hpp>

#include "compare/selection.hpp"
#include "output.hpp"

namespace cli {
namespace {

using namespace mentalese;

// The design's own participants, with no answers if it has none.
void add_named_people(AnsweredList& list) {
  if (!list.people.empty()) return;
  for (const auto& [name, sets] : list.origin->sets_seen)
    list.people.push_back({name, std::vector<std::optional<bool>>(list.labels.size())});
}

// So many new people for each concept and list, who take its orders in turn.
void deal_people(std::vector<AnsweredList>& lists, std::size_t count) {
  std::map<std::pair<std::string, std::string>, std::vector<AnsweredList*>> orders;
  for (AnsweredList& list : lists) {
    list.people.clear();
    orders[{list.concept_name, list.origin->list}].push_back(&list);
  }
  for (const auto& [key, own] : orders) {
    for (std::size_t i = 0; i < count; ++i) {
      AnsweredList& list = *own[i % own.size()];
      list.people.push_back({fmt::format("simulated{:03}", i + 1),
                             std::vector<std::optional<bool>>(list.labels.size())});
    }
  }
}

// A number stays one, so that a minus sign is not guarded as a formula.
Json cell_of(const std::string& text) {
  const Json number = Json::parse(text, nullptr, false);
  return number.is_number() && number.dump() == text ? number : Json(text);
}

Json row_of(const TrialPlace& place, const PersonAnswers& person, const Experiment& design) {
  const AnsweredList& list = place.list;
  const auto name_of = [&](std::optional<std::size_t> choice) {
    return choice ? cell_of(list.name_of(*choice)) : Json();
  };
  Json row{{"participant", person.participant}, {"concept", list.concept_name}};
  const std::map<std::string, std::string>& groups = list.origin->groups;
  if (!groups.empty())
    row["group"] = groups.contains(person.participant) ? groups.at(person.participant) : "";
  if (!list.origin->list.empty()) row["list"] = list.origin->list;
  row["trial"] = place.set + 1;
  if (!list.origin->objects.empty()) row["object"] = place.object() + 1;
  for (const Feature& feature : design.features)
    row[feature.name] = cell_of(place.input<Stimulus>().values().at(feature.name));
  row["label"] = name_of(list.label_of(place.question()));
  row["response"] = name_of(list.choice_of(person, place.question()));
  row["simulated"] = true;
  return row;
}

class Simulate : public Command {
 public:
  Simulate() { format = "csv"; }

  std::vector<Flag> flags() override {
    return table_.after(
        {required(
             {"--language", &model_.languages, "The model: a language, uniform, gcm or prototype"}),
         {"--parameters", &parameters_,
          "A file of its parameters, such as a comparison's parameters.csv"},
         {"--set", &set_, "Its parameters by name, as in alpha=.9 (default: where a fit starts)"},
         {"--people", &people_,
          "How many people go through each concept (default: the design's participants, or 30)"},
         {"--response-noise",
          &model_.response_noise,
          "Whether answers share the labels' alpha and gamma",
          {"tied", "free"}},
         {"--seed", &seed_, "The random seed"}});
  }

  void run() override {
    if (table_.data.empty() || !table_.is_own())
      throw Error("name the design with --data and --features");
    if (people_ && (*people_ < 1 || *people_ > 10'000))
      throw Error("--people must be from 1 to 10000");
    Experiment design = table_.read();
    const std::vector<Candidate> models =
        model_.candidates({{}, design.features, design.either_category});
    if (models.size() != 1) throw Error("--language must name one model");
    const bool names_people = !design.lists.front().origin->sets_seen.empty();
    std::ranges::for_each(design.lists, add_named_people);
    if (people_ || !names_people) deal_people(design.lists, people_.value_or(30));
    for (AnsweredList& list : design.lists) list.set_people(list.people);
    design.lists = simulate(models[0], design.lists, values_for(models[0].name), {.seed = seed_});
    std::cerr << "Simulated answers. " << describe(design);
    Json rows = Json::array();
    for (const AnsweredList& list : design.lists) {
      for (const PersonAnswers& person : list.people) {
        const std::size_t seen =
            people_ || !names_people ? SIZE_MAX : sets_seen(list, person.participant);
        for (const TrialPlace& place : questions_in({&list, 1})) {
          if (place.set < seen) rows.push_back(row_of(place, person, design));
        }
      }
    }
    print(format, format == "json" ? Json{{"trials", rows}, {"simulated", true}} : Json(), rows);
  }

 private:
  [[nodiscard]] Values values_for(const std::string& language) const {
    Values values;
    if (!parameters_.empty()) values = io::read_parameters(parameters_, language);
    for (const std::string& given : set_) {
      const std::size_t at = given.rfind('=');
      const auto value = at == std::string::npos ? std::nullopt : read_real(given.substr(at + 1));
      if (!value) throw Error("--set needs NAME=NUMBER, not '", given, "'");
      values[given.substr(0, at)] = *value;
    }
    return values;
  }

  TableFlags table_;
  ModelFlags model_{.languages = ""};
  std::string parameters_;
  Names set_;
  std::optional<std::size_t> people_;
  std::size_t seed_ = 1;
};

}  // namespace

std::unique_ptr<Command> simulate_command() { return std::make_unique<Simulate>(); }

}  // namespace cli
