#include "selection.hpp"

#include <map>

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
    } else if (name == "uniform" || name == "exemplar" || name == "gcm") {
      names.push_back(name);
    } else {
      names.emplace_back(find_language(paper_languages(), name).name);
    }
  }
  if (names.empty()) throw Error("--languages names no language");
  return split_names(listed(names));
}

wudsy::Extensions extensions_in(const ModelFlags& flags) {
  if (flags.learner == "ideal" && !flags.extensions.empty())
    throw Error("--extensions needs --learner extended");
  wudsy::Extensions extensions;
  Names names = split_names(lower_case(flags.extensions));
  Names known;
  for (const auto& [name, member] : wudsy::extension_names) {
    extensions.*member =
        std::erase(names, name) > 0 || (flags.learner == "extended" && flags.extensions.empty());
    known.emplace_back(name);
  }
  if (!names.empty())
    throw Error("unknown extension '", names.front(), "'; the extensions are ", listed(known));
  return extensions;
}

}  // namespace

std::vector<Candidate> ModelFlags::candidates(const std::vector<wudsy::Feature>& features) const {
  if (temperature.value_or(1) <= 0) throw Error("--temperature must be above 0");
  wudsy::LearnerOptions options{response_noise == "free", temperature, false, extensions_in(*this),
                                prior == "pcfg"};
  std::vector<Candidate> all;
  std::map<std::string, wudsy::FeatureLanguage> own;  // rows that share a space share its table
  const auto of_language = [&](const std::string& name) {
    const wudsy::Language& paper = find_language(paper_languages(), name);
    if (features.empty()) return language_candidate(paper, options);
    return language_candidate(own.try_emplace(name, paper, features).first->second, options);
  };
  for (const std::string& name : row_names(languages)) {
    options.uniform_prior = name == "uniform";
    if (name == "exemplar" && features.empty()) {
      all.push_back(wudsy::exemplar_candidate());
    } else if (name == "exemplar" || name == "gcm") {
      all.push_back(context_candidate(features));
    } else {
      all.push_back(of_language(options.uniform_prior ? "full-boolean" : name));
    }
    all.back().name = name;
  }
  return all;
}

}  // namespace cli
