#include <iostream>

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
                       {"label", labels[i]},
                       {"p_yes", predictions[i]}});
    }
  }
  return table;
}

class Score : public Command {
 public:
  std::vector<Flag> flags() override {
    return lesson_.flags(
        {required({"--hypotheses", &file_, "A file with one expression a line: the whole space"}),
         {"--table", &table_, "Which table CSV gives", {"hypotheses", "predictions"}}});
  }

  void run() override {
    const auto& language = lesson_.language();
    const auto prior = lesson_.learner.prior(*language.table);
    const auto expressions = mentalese::io::read_expressions(file_, *language.table);
    const auto list = lesson_.list();
    const mentalese::Labels labels = labels_of(list);
    const mentalese::FiniteLearner learner(expressions, prior, language.classifier(scenes_of(list)),
                                           labels, lesson_.learner.noise);

    const std::vector<double> log_likelihoods = learner.log_likelihoods(labels.sets());
    Json hypotheses = Json::array();
    for (std::size_t i = 0; i < expressions.size(); ++i) {
      hypotheses.push_back({{"expression", to_string(expressions[i])},
                            {"log_prior", prior.base()(expressions[i])},
                            {"log_likelihood", log_likelihoods[i]},
                            {"extension", to_string(learner.extensions()[i])}});
    }
    const std::vector<double> predictions = learner.predictions();
    const Json by_object = prediction_table(labels, predictions);
    print(format,
          {{"hypotheses", hypotheses},
           {"predictions", predictions},
           {"simulated", lesson_.data.empty()}},
          table_ == "hypotheses" ? hypotheses : by_object);
    if (format == "text" && table_ == "hypotheses") {
      std::cout << '\n';
      print(format, {}, by_object);
    }
  }

 private:
  LessonFlags lesson_;
  std::string file_;
  std::string table_ = "hypotheses";
};

}  // namespace

std::unique_ptr<Command> score_command() { return std::make_unique<Score>(); }

}  // namespace cli
