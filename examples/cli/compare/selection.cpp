#include "selection.hpp"

#include <map>
#include <string_view>

#include <mentalese/io/outside_model.hpp>
#include <mentalese/study/prototype_model.hpp>
#include <mentalese/wudsy/feature_candidates.hpp>

#include "../names.hpp"
#include "languages.hpp"

namespace cli {
namespace {

using namespace mentalese;

Names row_names(const std::string& text) {
  Names names;
  for (const std::string& name : split_names(lower_case(text))) {
    if (name == "boolean") {
      names.insert(names.end(), {"full-boolean", "biconditional", "cnf", "dnf", "simple-boolean",
                                 "implies", "horn", "nand", "nor", "uniform", "exemplar",
                                 "only-features", "response-biased"});
    } else if (name == "quantifier") {
      for (const wudsy::Language& language : paper_languages()) {
        if (language.name.starts_with("relational")) names.emplace_back(language.name);
      }
      names.insert(names.end(), {"biconditional", "full-boolean", "simple-boolean", "dnf", "cnf"});
    } else if (name == "uniform" || name == "exemplar" || name == "gcm" || name == "prototype") {
      names.push_back(name);
    } else {
      names.emplace_back(find_language(paper_languages(), name).name);
    }
  }
  if (names.empty()) throw Error("--languages names no language");
  return split_names(listed(names));
}

struct Parts {
  mentalese::Extensions group = wudsy::chosen_extensions;
  mentalese::PersonParts person;
};

// With an order for each person, `holding` takes many times as long as all the rest.
Parts parts_in(const ModelFlags& flags, bool own_table) {
  if (flags.learner == "ideal" && !flags.extensions.empty())
    throw Error("--extensions needs --learner extended or individual");
  if (flags.learner == "ideal") return {{}, {}};
  Parts parts{.person = {.care = true, .habits = true, .holding = !own_table}};
  if (flags.extensions.empty()) return parts;
  Names names = split_names(lower_case(flags.extensions));
  Names known;
  const auto choose = [&](auto& chosen, const auto& all) {
    for (const auto& [name, member] : all) {
      chosen.*member = std::erase(names, name) > 0;
      known.emplace_back(name);
    }
  };
  choose(parts.group, mentalese::extension_names);
  if (flags.learner == "individual") choose(parts.person, mentalese::person_part_names);
  if (!names.empty())
    throw Error("unknown extension '", names.front(), "'; the extensions are ", listed(known));
  return parts;
}

// The other built-in languages whose rules this one has.
std::vector<const wudsy::Language*> languages_within(const wudsy::Language& paper) {
  std::vector<const wudsy::Language*> found;
  for (const wudsy::Language& other : paper_languages()) {
    if (other.name != paper.name && contains_grammar(*paper.table, *other.table))
      found.push_back(&other);
  }
  return found;
}

Candidate outside_row(const std::string& given) {
  const std::size_t at = given.find('=');
  if (at == std::string::npos) throw Error("--outside needs NAME=FILE, not '", given, "'");
  return io::outside_candidate(given.substr(0, at), given.substr(at + 1));
}

void check_learner(const ModelFlags& flags) {
  if (flags.temperature.value_or(1) <= 0) throw Error("--temperature must be above 0");
  if (flags.likelihood == "sets" && flags.learner != "ideal")
    throw Error("--likelihood sets applies to --learner ideal only");
}

}  // namespace

std::vector<Candidate> ModelFlags::candidates(const ChosenData& data) const {
  const std::vector<Feature>& features = data.features;
  check_learner(*this);
  const Parts parts = parts_in(*this, !features.empty());
  mentalese::LearnerOptions options{response_noise == "free", temperature, false, parts.group,
                                    prior == "pcfg"};
  std::vector<Candidate> all;
  // Rows that share a space share its table.
  std::map<std::string_view, wudsy::FeatureLanguage> own;
  const auto describes =
      data.either_category ? wudsy::Describes::either : wudsy::Describes::positive;
  const auto alone = [&](const wudsy::Language& paper) {
    if (features.empty()) return language_candidate(paper, options);
    return language_candidate(own.try_emplace(paper.name, paper, features, describes).first->second,
                              options);
  };
  // From the whole catalogue, so that no row depends on which others were asked for.
  const auto of_language = [&](const std::string& name) {
    const wudsy::Language& paper = find_language(paper_languages(), name);
    Candidate candidate = alone(paper);
    for (const wudsy::Language* other : languages_within(paper))
      candidate.simpler.push_back(alone(*other));
    std::erase_if(candidate.simpler, [&](const Candidate& simpler) {
      return !contains_grammar(*candidate.table, *simpler.table);
    });
    return candidate;
  };
  for (const std::string& name : row_names(languages)) {
    options.uniform_prior = name == "uniform";
    if (name == "exemplar" && features.empty()) {
      all.push_back(wudsy::exemplar_candidate());
    } else if (name == "exemplar" || name == "gcm") {
      all.push_back(mentalese::context_candidate(features));
    } else if (name == "prototype") {
      all.push_back(mentalese::prototype_candidate(features));
    } else {
      all.push_back(of_language(options.uniform_prior ? "full-boolean" : name));
      if (likelihood == "sets") all.back() = scored_by_sets(all.back(), options);
      if (learner == "individual") all.back() = of_individuals(all.back(), parts.person);
    }
    all.back().name = name;
  }
  for (const std::string& given : outside) all.push_back(outside_row(given));
  return all;
}

}  // namespace cli
