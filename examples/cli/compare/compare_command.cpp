#include <algorithm>
#include <fstream>
#include <iostream>
#include <map>

#include <fmt/format.h>

#include <mentalese/io/comparison_folder.hpp>

#include "../names.hpp"
#include "../output.hpp"
#include "cluster.hpp"
#include "data_flags.hpp"
#include "progress.hpp"
#include "selection.hpp"

namespace cli {
namespace {

using namespace mentalese;

template <class Choice>
Names choices() {
  const auto names = choice_names(Choice{});
  return {names.begin(), names.end()};
}

class Compare : public Command {
 public:
  std::vector<Flag> flags() override {
    // clang-format off
    return data_.table.after({
        {"--held-out-counts", &data_.held_out_counts,
         "The published held-out counts, which replace the data's"},
        {"--responses", &data_.responses, "A row for each answer, in place of the data's counts"},
        {"--exclude",
         &data_.exclude,
         "Whether to drop short and inaccurate runs, as the paper does",
         {"none", "paper"}},
        {"--concepts", &data_.concepts,
         "boolean (the default), all (that for your own table), or names between commas"},
        {"--languages", &models_.languages,
         "boolean, quantifier, or names between commas (also uniform, exemplar, gcm, prototype)"},
        {"--outside", &models_.outside,
         "Further rows, as NAME=FILE, from files of their probabilities on these folds"},
        {"--train", &data_.train, "The list to fit (default: L1); under --folds, also all"},
        {"--test", &data_.test, "The list to hold out (default: L2)"},
        {"--hold-out", &data_.hold_out,
         "What to hold out (default: the test list if there is one, or else participants)",
         {"list", "concepts", "participants", "transfer"}},
        {"--each-person", &settings_.each_person,
         "Fit each person too, under a prior that they share"},
        required({"--out", &out_, "The folder for the results"}),
        {"--space", &space_,
         "How to find each language's hypotheses (default: exact for up to 10 kinds of object, or "
         "else search)",
         choices<SpaceMethod>()},
        {"--spaces", &spaces_, "Reuse the searched spaces in this folder of earlier results"},
        {"--method",
         &method_,
         "How to search (default: search; the paper's is chain)",
         choices<SearchMethod>()},
        {"--space-from",
         &space_from_,
         "Whose searches make a prediction's space (default: past; the others look ahead, and "
         "the paper's is pooled)",
         choices<SpaceFrom>()},
        {"--search-on",
         &search_on_,
         "Pool the searches of these lists (default under pooled: all; train for the extended "
         "learner)",
         choices<SearchOn>()},
        {"--bound", &settings_.bound,
         "Include every expression whose log prior is above minus this (default: 25 to enumerate, "
         "0 to search)"},
        {"--steps", &settings_.steps,
         "Search steps for each list and number of sets (default: 10000, or fewer on long "
         "lists; 100000 for a chain)"},
        {"--labellings", &settings_.labellings,
         "How many the learner takes up before each set (default: 100; 0 for the paper's prior)"},
        {"--top", &settings_.top,
         "Hypotheses kept from each search if --labellings is 0 (default: 25; 100 for a chain)"},
        {"--max-size", &settings_.max_size,
         "The most nodes that a hypothesis may have (default: 1000)"},
        {"--refresh", &settings_.refresh,
         "How many times to add draws from the fitted prior, and fit again"},
        {"--response-noise",
         &models_.response_noise,
         "Whether answers share the labels' alpha and gamma",
         {"tied", "free"}},
        {"--prior",
         &models_.prior,
         "The paper's tempered prior over expressions, or a PCFG (default: a tempered prior over "
         "concepts)",
         {"dirichlet", "pcfg"}},
        {"--temperature", &models_.temperature, "Fix the prior's temperature (default: fit it)"},
        {"--learner",
         &models_.learner,
         "The paper's learner, the extended one, or one for each person",
         {"ideal", "extended", "individual"}},
        {"--likelihood", &models_.likelihood,
         "Score each answer alone, or each person's labelling of a set", {"objects", "sets"}},
        {"--extensions", &models_.extensions,
         "The learner's parts, between commas (default: those that predict best)"},
        {"--max-evaluations", &settings_.max_evaluations, "When a fit gives up"},
        {"--starts", &settings_.starts,
         "Fit from this many starts, and keep the best (default: 0, until they agree)"},
        {"--parameter-priors",
         &parameter_priors_,
         "The parameters' priors (default: weak; the paper's are flat)",
         choices<ParameterPriors>()},
        {"--samples", &settings_.samples,
         "Posterior draws of the parameters, in each of four chains"},
        {"--folds", &data_.folds,
         "Cross-validate in this many folds: over concepts, unless --hold-out says otherwise"},
        {"--repeats", &settings_.repeats,
         "Run each row with this many seeds, and report the spread"},
        {"--seed", &seed_, "The random seed"},
        {"--threads", &threads_, "Threads (0: one for each core; one under MPI)"},
        {"--resume", &folder_.resume, "Continue the run in --out"},
        {"--overwrite", &folder_.overwrite, 
         "Replace the run in --out, once the new one has finished"}});
    // clang-format on
  }

  void run() override {
    try {
      with_ranks([&](const Communicator& ranks) { compare(ranks); });
    } catch (const Error& error) {
      throw Error(with_flags(error.what(), flags()));
    }
  }

 private:
  // The library chooses, unless the paper's prior is wanted, which exact sums do not have.
  [[nodiscard]] std::optional<SpaceMethod> space_method(const ChosenData& chosen) const {
    const bool wants_papers = models_.prior == "dirichlet";
    if (space_ == "exact" && wants_papers)
      throw Error("--prior dirichlet does not apply to --space exact");
    if (!space_.empty()) return choice_named<SpaceMethod>(space_);
    if (!wants_papers || resumes_) return std::nullopt;
    const bool is_free = !settings_.bound && !settings_.max_size && settings_.refresh == 0 &&
                         spaces_.empty() && method_.empty() && !settings_.labellings;
    return is_free && chosen.kinds > 0 && chosen.kinds <= 10 ? SpaceMethod::shortest
                                                             : SpaceMethod::search;
  }

  void add_inputs(const std::string& key, const Names& paths) {
    for (std::size_t i = 0; i < paths.size(); ++i)
      folder_.inputs[i == 0 ? key : join_text(key, '_', i + 1)] = paths[i];
  }

  void complete_settings() {
    const bool extended = models_.learner == "extended";
    folder_.out = out_;
    folder_.spaces = {spaces_, choice_named<SearchOn>(search_on_), settings_.max_size,
                      settings_.bound};
    folder_.inputs = {{"data", ""}, {"held_out_counts", data_.held_out_counts}};
    add_inputs("data", data_.table.data);
    add_inputs("responses", data_.responses);
    add_inputs("outside", models_.outside);
    folder_.notes = {{"concepts", data_.concepts},
                     {"train", data_.train},
                     {"test", data_.test},
                     {"languages", models_.languages},
                     {"response-noise", models_.response_noise},
                     {"temperature", {}},
                     {"learner", models_.learner},
                     {"extensions", models_.extensions}};
    if (data_.exclude != "none") folder_.notes["exclude"] = data_.exclude;
    if (models_.likelihood != "objects") folder_.notes["likelihood"] = models_.likelihood;
    if (models_.prior == "pcfg") folder_.notes["prior"] = models_.prior;
    if (models_.temperature) folder_.notes["temperature"] = *models_.temperature;
    folder_.version = MENTALESE_VERSION;
    for (const Flag& flag : data_.table.after({})) {
      const auto* const* one = std::get_if<std::string*>(&flag.target);
      const std::string value = one != nullptr ? **one : listed(*std::get<Names*>(flag.target));
      if (!value.empty() && flag.name != "--data") folder_.notes[flag.name.substr(2)] = value;
    }
    settings_.folds = data_.folds;
    settings_.hold_out = choice_named<HoldOut>(data_.hold_out).value_or(HoldOut::concepts);
    settings_.search_on =
        folder_.spaces.search_on.value_or(extended ? SearchOn::train : SearchOn::all);
    settings_.method = choice_named<SearchMethod>(method_);
    settings_.space_from = space_from();
    settings_.parameter_priors = choice_named<ParameterPriors>(parameter_priors_);
    settings_.seed = seed_;
  }

  [[nodiscard]] std::optional<SpaceFrom> space_from() const {
    if (space_from_ == "pooled" || (space_from_.empty() && !search_on_.empty()))
      return SpaceFrom::pooled;
    if (space_from_.empty()) return std::nullopt;
    if (search_on_ == "train") throw Error("--search-on train applies to --space-from pooled only");
    return choice_named<SpaceFrom>(space_from_);
  }

  // Fills in the flags whose defaults may have been others when a resumed run began.
  void follow_resumed_run(const Communicator& ranks, ModelFlags& models) {
    if (!folder_.resume || folder_.overwrite) return;
    const Json record = Json::parse(ranks.from_leader([&] {
      const Json read = Json::parse(std::ifstream(out_ + "/run.json"), nullptr, false);
      return json_text(read.is_object() ? read : Json::object(), -1);
    }));
    const Json recorded = record.value("settings", Json());
    resumes_ = recorded.is_object();
    keeps_to_one_category_ = recorded.is_object() && !recorded.contains("rules-describe");
    keeps_to_ranks_ = recorded.is_object() && !recorded.contains("continuous");
    if (models.learner == "extended" && models.extensions.empty() &&
        (record.contains("from_version_1") || record.value("format", Json()) == 1)) {
      models.extensions =
          "similarity,base-rate,display,lapses,confidence,sharpening,persistence,two-speeds";
    }
  }

  void compare(const Communicator& ranks) {
    std::vector<Candidate> candidates;
    ChosenData chosen;
    if (models_.learner != "ideal") models_.response_noise = "free";
    ModelFlags models = models_;
    follow_resumed_run(ranks, models);
    ranks.on_each([&] {
      chosen = data_.load();
      if (keeps_to_one_category_) chosen.either_category = false;
      for (Feature& feature : chosen.features) {
        feature.continuous = feature.continuous && !keeps_to_ranks_;
        if (feature.continuous) folder_.notes["continuous"] = "values";
      }
      candidates = models.candidates(chosen);
    });
    complete_settings();
    settings_.space = space_method(chosen);
    if (models_.prior == "dirichlet" && !resumes_ && spaces_.empty())
      settings_.labellings = settings_.labellings.value_or(0);
    folder_.notes["data"] = data_fingerprint(chosen);
    if (chosen.either_category) folder_.notes["rules-describe"] = "either";
    // The design comes before any work, but after any refusal.
    const auto on_start = [&] { std::cerr << chosen.design; };
    const bool simulated = chosen.lists.simulated;
    const ComparisonResults results =
        io::compare_in_folder(folder_, std::move(chosen.lists), candidates, settings_,
                              {threads_, ranks, ProgressPrinter(), on_start});
    if (ranks.rank() != 0) return;
    if (data_.exclude != "none") {
      std::cerr
          << "Warning: under --exclude paper, held-out answers helped to decide whose answers "
             "were fitted and scored\n";
    }
    show(results, simulated);
  }

  // For people and then each model, the concepts from the fewest errors to the most.
  static Json difficulty(const ComparisonResults& results) {
    Json table = Json::array();
    const std::string heading = fmt::format(
        "errors a person in the first {} trials, easiest concept first", results.difficulty_trials);
    const auto add = [&](const std::string& name, const auto& by_concept, auto member) {
      std::multimap<double, std::string> order;
      for (std::size_t i = 0; i < by_concept.size(); ++i) {
        if (!std::isnan(by_concept[i].*member))
          order.emplace(by_concept[i].*member, results.concepts[i].name);
      }
      Names items;
      for (const auto& [errors, concept_name] : order)
        items.push_back(fmt::format("{} {:.1f}", concept_name, errors));
      table.push_back({{"language", name}, {heading, listed(items)}});
    };
    add("people", results.concepts, &ScoredConcept::early_errors);
    for (const RankedCandidate& row : results.ranking)
      add(row.name, row.by_concept, &ConceptScore::errors);
    return table;
  }

  void show(const ComparisonResults& results, bool simulated) {
    for (const std::string& warning : results.warnings)
      std::cerr << "Warning: " << with_flags(warning, flags()) << '\n';
    Json table = Json::array();
    for (const RankedCandidate& ranked : results.ranking) {
      Json& row = table.emplace_back();
      for_each_ranking_column(ranked, simulated, [&](const char* heading, const auto& value) {
        if constexpr (requires { value.has_value(); }) {
          row[heading] = value ? Json(*value) : Json();
        } else {
          row[heading] = value;
        }
      });
      if (format != "text") continue;
      for (const char* name :
           {"hypotheses", "prior_sums", "simulated", "looks_ahead", "near_the_cap"})
        row.erase(name);
      for (const char* name :
           {"repeats_mean", "repeats_sd", "train_ll", "transfer_ll", "best_for"}) {
        if (row[name].is_null()) row.erase(name);
      }
    }
    if (format == "text" && simulated) std::cout << "Simulated participants\n";
    print(format, {{"comparison", table}, {"simulated", simulated}}, table);
    const std::size_t concepts = results.concepts.size();
    if (format != "text" || !data_.table.is_own() || concepts < 2 || concepts > 12 ||
        results.difficulty_trials == 0)
      return;
    std::cout << '\n';
    print(format, {}, difficulty(results));
  }

  DataFlags data_;
  ModelFlags models_;
  ComparisonSettings settings_;
  io::FolderSettings folder_;
  // Flags whose types are not those of their settings.
  std::string out_;
  std::string space_;
  std::string spaces_;
  std::string method_;
  std::string space_from_;
  std::string search_on_;
  std::string parameter_priors_;
  bool resumes_ = false;
  bool keeps_to_one_category_ = false;  // as a resumed run did
  bool keeps_to_ranks_ = false;
  std::size_t seed_ = 1;
  std::size_t threads_ = 0;
};

}  // namespace

std::unique_ptr<Command> compare_command() { return std::make_unique<Compare>(); }

}  // namespace cli
