#include <deque>
#include <functional>
#include <iostream>
#include <string_view>

#include <tsl/robin_map.h>

#include <mentalese/expression/print.hpp>
#include <mentalese/inference/finite_posterior.hpp>
#include <mentalese/io/expressions.hpp>

#include "inputs.hpp"
#include "output.hpp"

namespace cli {
namespace {

Json prediction_table(const mentalese::Labels& labels, const std::vector<double>& predictions) {
  Json table = Json::array();
  for (std::size_t set = 0; set < labels.sets(); ++set) {
    for (std::size_t i = labels.start(set); i < labels.start(set + 1); ++i) {
      table.push_back({{"set", set + 1},
                       {"object", i - labels.start(set) + 1},
                       {"label", labels.is_shown(i) ? Json(labels[i]) : Json()},
                       {"p_yes", predictions[i]}});
    }
  }
  return table;
}

// What is kept of a file of hypotheses. An expression is several times the size of its line.
struct Hypotheses {
  std::deque<std::string> texts;
  std::vector<double> log_priors;  // untempered
  std::vector<double> weights;     // the log priors that count in the posterior
  std::vector<mentalese::Bits> extensions;
};

Hypotheses read_hypotheses(const std::string& path, const mentalese::RuleTable& table,
                           const mentalese::Tempered<mentalese::DirichletPrior>& prior,
                           const mentalese::AnyClassifier& classifier) {
  Hypotheses read;
  tsl::robin_map<std::string_view, std::size_t> first_lines;
  std::size_t repeats = 0;
  std::string warning;
  mentalese::io::for_each_expression(
      path, table, [&](const mentalese::Expression& expression, std::size_t line) {
        std::string& text = read.texts.emplace_back(to_string(expression));
        text.shrink_to_fit();
        const auto [first, is_new] = first_lines.try_emplace(text, line);
        if (!is_new && repeats++ == 0) {
          warning = mentalese::join_text("line ", line, " repeats the hypothesis of line ",
                                         first->second);
        }
        read.log_priors.push_back(prior.base()(expression));
        read.weights.push_back(is_new ? prior(expression) : mentalese::impossible);
        classifier(expression, read.extensions.emplace_back());
      });
  if (repeats > 1) warning += mentalese::join_text(", the first of ", repeats, " repeats");
  if (repeats > 0) {
    std::cerr << "Warning: " << path << ", " << warning
              << ". Each hypothesis counts once in the posterior.\n";
  }
  return read;
}

// Prints what `print` would if the rows were a document's first member, without holding them all.
void print_json(const std::string& name, std::size_t rows,
                const std::function<Json(std::size_t)>& row_at, const Json& rest) {
  std::cout << "{\n  " << json_text(name) << ": [";
  for (std::size_t i = 0; i < rows; ++i) {
    std::string text = i == 0 ? "\n    " : ",\n    ";
    for (const char c : json_text(row_at(i), 2)) (text += c).append(c == '\n' ? 4 : 0, ' ');
    std::cout << text;
  }
  std::cout << "\n  ]," << json_text(rest, 2).substr(1) << '\n';
}

class Score : public Command {
 public:
  std::vector<Flag> flags() override {
    return lesson_.flags(
        {required({"--hypotheses", &file_, "A file with one expression a line: the whole space"}),
         {"--table", &table_, "Which table CSV gives", {"hypotheses", "predictions"}}});
  }

  void run() override {
    const auto [table, classifier, labels] = lesson_.load();
    Hypotheses read = read_hypotheses(file_, table, lesson_.learner.prior(table), classifier);
    const mentalese::FiniteLearner learner(std::move(read.extensions), std::move(read.weights),
                                           labels, lesson_.learner.noise);
    const std::vector<double> log_likelihoods = learner.log_likelihoods(labels.sets());
    const std::vector<double> predictions = learner.predictions();

    const auto hypothesis = [&](std::size_t i) -> Json {
      return {{"expression", read.texts[i]},
              {"log_prior", read.log_priors[i]},
              {"log_likelihood", log_likelihoods[i]},
              {"extension", to_string(learner.extensions()[i])}};
    };
    if (format == "json") {
      return print_json("hypotheses", read.texts.size(), hypothesis,
                        {{"predictions", predictions}, {"simulated", lesson_.table.data.empty()}});
    }
    if (table_ == "hypotheses") {
      print_rows(format, read.texts.size(), hypothesis);
      if (format == "csv") return;
      std::cout << '\n';
    }
    print(format, {}, prediction_table(labels, predictions));
  }

 private:
  LessonFlags lesson_;
  std::string file_;
  std::string table_ = "hypotheses";
};

}  // namespace

std::unique_ptr<Command> score_command() { return std::make_unique<Score>(); }

}  // namespace cli
