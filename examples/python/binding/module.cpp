// mentalese._core, whose only user is the package's own Python. _core.pyi gives the types.

#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "declared.hpp"
#include "study.hpp"

namespace mentalese::python::detail {
namespace {

using Shared = std::shared_ptr<Language>;

struct Tree {
  Shared language;  // which owns the expression's table
  Expression expression;
};

struct Model {
  Shared language;
  std::shared_ptr<SearchModel> scores;

  [[nodiscard]] py::tuple row_of(const Scored<Expression>& one, double posterior) const {
    return py::make_tuple(Tree{language, one.hypothesis}, one.log_prior, one.log_likelihood,
                          posterior);
  }

  [[nodiscard]] py::list score(const std::vector<Tree>& trees) const {
    const auto own = scores->copy();
    py::list rows;
    for (const Tree& tree : trees) {
      const Lexicon one{{tree.expression}};
      rows.append(row_of({tree.expression, own->log_prior(one), own->log_likelihood(one)}, NAN));
    }
    return rows;
  }

  [[nodiscard]] py::tuple search(std::size_t steps, double seconds, std::size_t top,
                                 std::uint64_t seed, std::size_t threads, std::size_t size_cap,
                                 const std::vector<Tree>& starts, bool exhausts,
                                 const py::object& progress) const {
    SearchOptions options{top, seed, thread_count(threads), size_cap};
    for (const Tree& start : starts) options.starts.push_back(start.expression);
    const auto found = watched(progress, [&](Watch& watch) {
      options.on_steps = [&](std::size_t more) {
        watch.share += static_cast<double>(more) / static_cast<double>(steps);
      };
      return mentalese::detail::search_expressions(language->table(), *scores,
                                                   {steps, seconds, watch.stop}, options, exhausts);
    });
    py::list best;
    py::list ideas;
    for (const auto& one : found.best) best.append(row_of(one, one.posterior));
    for (const auto& one : found.classes) ideas.append(row_of(one, one.posterior));
    return py::make_tuple(best, ideas, found.settled(), found.exhaustive, found.steps);
  }

  [[nodiscard]] py::list sample(std::size_t count, std::size_t burn, std::size_t thin,
                                std::uint64_t seed, std::size_t size_cap,
                                const py::object& progress) const {
    const auto samples = watched(progress, [&](Watch& watch) {
      const auto own = scores->copy();
      const auto likelihood = [&](const Expression& one) { return own->log_likelihood({{one}}); };
      const JointModel<PcfgPrior, decltype(likelihood), NoBehaviour> model{
          language->table(), PcfgPrior(language->table()), likelihood, {}};
      auto chains = tempering_of(model.with_size_cap(size_cap), Random(seed));
      std::vector<Scored<Expression>> all;
      for (std::size_t step = 1; all.size() < count && !watch.stop; ++step) {
        chains.step();
        if (step > burn && (step - burn) % thin == 0) all.push_back(chains.current());
        watch.share.store(static_cast<double>(step) / static_cast<double>(burn + count * thin),
                          std::memory_order_relaxed);
      }
      return all;
    });
    py::list rows;
    for (const auto& one : samples) rows.append(row_of(one, NAN));
    return rows;
  }
};

template <class Likelihood>
Model of_extensions(const Shared& language, Likelihood likelihood,
                    const AnyClassifier& classifier) {
  return {language,
          erased(language->table(), std::move(likelihood), [classifier](const Expression& one) {
            Bits bits;
            classifier(one, bits);
            return bits.hash();
          })};
}

Model of_labels(const Shared& language, const py::list& inputs, const std::vector<bool>& given,
                double alpha, double gamma) {
  Labels labels;
  for (const bool label : given) labels.add_set({label});
  const AnyClassifier classifier = language->classifier(inputs);
  return of_extensions(language, LabelLikelihood(classifier, labels, {alpha, gamma}), classifier);
}

Model of_positives(const Shared& language, const py::list& domain,
                   const std::vector<std::size_t>& examples, double alpha) {
  const AnyClassifier classifier = language->classifier(domain);
  return of_extensions(language, SizePrincipleLikelihood(classifier, examples, {alpha}),
                       classifier);
}

// The function must outlive the model.
Model of_function(const Shared& language, py::handle function) {
  return {language, erased(language->table(), [language, function](const Expression& one) {
            const py::gil_scoped_acquire interpreter;
            return function(Tree{language, one}).cast<double>();
          })};
}

py::tuple tabulate(const Shared& language, const py::list& inputs, bool likeliest, bool sums,
                   std::size_t most, const py::object& progress) {
  const auto make = language->tabulator(inputs);
  const Table table = watched(progress, [&](Watch& watch) {
    TableOptions options{likeliest ? Cheapest::likeliest : Cheapest::shortest, sums, most};
    options.budget.stop = watch.stop;
    return make(options);
  });
  py::list rows;
  for (const auto& row : table.rows)
    rows.append(py::make_tuple(Tree{language, row.expression}, row.cost, row.proven, row.log_mass));
  return py::make_tuple(rows, table.complete);
}

Shared offered(const py::capsule& capsule) {
  if (std::string_view(capsule.name()) != Language::capsule_name)
    throw Error("the module was built with another release of mentalese; build it again");
  return {capsule.get_pointer<Language>(), [](Language* /*kept*/) {}};
}

void define_core(py::module_& module) {
  py::register_exception<Error>(module, "Error", PyExc_ValueError);
  py::class_<Language, Shared>(module, "Language")
      .def(py::init(
          [](const py::object& grammar) -> Shared { return std::make_shared<Declared>(grammar); }))
      .def_static("offered", offered)
      .def("parse",
           [](const Shared& own, const std::string& text) {
             return Tree{own, parse(own->table(), text)};
           })
      .def("rules",
           [](const Language& own) {
             const Pcfg pcfg(own.table());
             py::list rows;
             for (RuleId id = 0; id < own.table().rule_count(); ++id)
               rows.append(py::make_tuple(describe(own.table(), id), pcfg.probability(id)));
             return rows;
           })
      .def("is_boolean", [](const Language& own) { return own.table().nonterminals[0].is_boolean; })
      .def("tabulate", tabulate)
      .def("of_labels", of_labels)
      .def("of_positives", of_positives)
      .def("of_function", of_function, py::keep_alive<0, 2>())
      .def("of_outputs", [](const Shared& own, const py::list& inputs, const py::list& observed,
                            std::optional<double> alpha, double sd) {
        return Model{own, own->model(inputs, observed, {alpha, sd})};
      });
  py::class_<Tree>(module, "Tree")
      .def_readonly("language", &Tree::language)
      .def("__str__", [](const Tree& tree) { return to_string(tree.expression); })
      .def("__len__", [](const Tree& tree) { return tree.expression.size(); })
      .def("on", [](const Tree& tree, const py::list& inputs) {
        return tree.language->outputs(tree.expression, inputs);
      });
  py::class_<Model>(module, "Model")
      .def("score", &Model::score)
      .def("search", &Model::search)
      .def("sample", &Model::sample);
  const py::class_<Candidate> candidate(module, "Candidate");
  py::class_<Study>(module, "Study")
      .def(py::init<const std::string&, const py::dict&>())
      .def("design", [](const Study& study) { return describe(study.table); })
      .def("answers",
           [](const Study& study) {
             const AnsweredList& list = study.table.lists.front();
             return list.options.empty() ? std::vector{list.name_of(0), list.name_of(1)}
                                         : list.options;
           })
      .def("has_options",
           [](const Study& study) { return !study.table.lists.front().options.empty(); })
      .def("stock",
           [](const Study& study, const std::string& model, const std::string& name) {
             Candidate made = study.stock(model);
             made.name = name;
             return made;
           })
      .def("of_grammar", &Study::of_grammar, py::keep_alive<0, 3>(), py::keep_alive<0, 4>())
      .def("compare", &Study::compare)
      .def("fit", &Study::fit)
      .def("predict", &Study::predict);
}

}  // namespace
}  // namespace mentalese::python::detail

PYBIND11_MODULE(_core, module) { mentalese::python::detail::define_core(module); }
