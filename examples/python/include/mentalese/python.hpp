#pragma once

// Offers a grammar that is written as C++ types to the Python package, from a module of your own.

#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <mentalese/mentalese.hpp>

namespace mentalese::python {

namespace py = pybind11;

namespace detail {

using mentalese::detail::SearchModel;
using Table = BehaviourTable<mentalese::detail::BehaviourId>;

// Outputs are right with probability `alpha`; or else normal, with this `sd`, or an unknown one for
// 0.
struct OutputNoise {
  std::optional<double> alpha;
  double sd = 0;
};

// A grammar of either kind. Call its members with the interpreter's lock, and what they give
// without.
class Language {
 public:
  // It changes with this class, so that a module from another release is refused.
  static constexpr const char* capsule_name = "mentalese.Language.1";

  virtual ~Language() = default;

  [[nodiscard]] virtual const RuleTable& table() const = 0;
  [[nodiscard]] virtual bool can_fail() const = 0;
  // None where the run fails.
  virtual py::list outputs(const Expression& expression, const py::list& inputs) = 0;
  virtual AnyClassifier classifier(const py::list& inputs) = 0;
  // An output as a number, which is the output itself if that is one. NaN is a failure.
  virtual double code(py::handle output) = 0;
  virtual std::function<std::vector<double>(const Expression&)> coder(const py::list& inputs) = 0;
  virtual std::unique_ptr<SearchModel> model(const py::list& inputs, const py::list& observed,
                                             OutputNoise noise) = 0;
  virtual std::function<Table(const TableOptions&)> tabulator(const py::list& inputs) = 0;
};

template <class L, class B = NoBehaviour>
std::unique_ptr<SearchModel> erased(const RuleTable& table, L likelihood, B behaviour = {}) {
  return std::make_unique<mentalese::detail::SearchModelOf<Expression, PcfgPrior, L, B>>(
      PcfgPrior(table), std::move(likelihood), std::move(behaviour));
}

// `make(noise)` gives a likelihood.
template <bool IsNumber, class Make>
std::unique_ptr<SearchModel> under(const RuleTable& table, OutputNoise noise, const Make& make) {
  if (noise.alpha) return erased(table, make(RightOrWrong(*noise.alpha)));
  if constexpr (IsNumber) {
    if (noise.sd == 0) return erased(table, make(UnknownGaussianNoise(1e-5)));
    return erased(table, make(GaussianNoise(noise.sd)));
  }
  throw Error("normal noise needs a grammar of real numbers");
}

template <Grammar G, class Input>
class Compiled final : public Language {
  using Output = output_t<G>;

 public:
  explicit Compiled(std::function<Input(py::handle)> convert) : convert_(std::move(convert)) {}

  [[nodiscard]] const RuleTable& table() const override { return rule_table<G>; }
  [[nodiscard]] bool can_fail() const override { return mentalese::detail::may_stop<G>(); }

  py::list outputs(const Expression& expression, const py::list& inputs) override {
    py::list all;
    for (const Input& input : read(inputs))
      all.append(mentalese::detail::output_on<G>(expression, input));
    return all;
  }

  AnyClassifier classifier([[maybe_unused]] const py::list& inputs) override {
    if constexpr (BooleanGrammar<G>) return bit_sliced<G>(read(inputs));
    throw Error("this needs a grammar that gives bool");
  }

  double code(py::handle output) override { return code_of(output.cast<Output>()); }

  std::function<std::vector<double>(const Expression&)> coder(const py::list& inputs) override {
    return [all = read(inputs)](const Expression& expression) {
      std::vector<double> codes;
      codes.reserve(all.size());
      for (const Input& input : all)
        codes.push_back(code_of(mentalese::detail::output_on<G>(expression, input)));
      return codes;
    };
  }

  std::unique_ptr<SearchModel> model(const py::list& inputs, const py::list& observed,
                                     OutputNoise noise) override {
    Examples<Input, Output> data;
    for (Input& input : read(inputs))
      data.push_back({std::move(input), observed[data.size()].template cast<Output>()});
    return under<std::is_floating_point_v<Output>>(table(), noise, [&](auto kind) {
      return model_of<G>(noisy_outputs(data, kind)).likelihood;
    });
  }

  std::function<Table(const TableOptions&)> tabulator(const py::list& inputs) override {
    return [all = read(inputs)](const TableOptions& options) -> Table {
      if constexpr (!mentalese::detail::is_recursive<G>) {
        mentalese::detail::Columns<G, Input> columns(rule_table<G>, all, Execution::default_steps);
        return mentalese::detail::table_of(rule_table<G>, columns, options);
      }
      throw Error("a recursive grammar has no table of behaviours");
    };
  }

 private:
  static double code_of(const std::optional<Output>& output) {
    if constexpr (std::is_arithmetic_v<Output>) {
      return output ? static_cast<double>(*output) : NAN;
    } else {
      return output ? static_cast<double>(deep_hash(*output) >> 11U) : NAN;
    }
  }

  [[nodiscard]] std::vector<Input> read(const py::list& inputs) const {
    std::vector<Input> all;
    for (const py::handle input : inputs) all.push_back(convert_(input));
    return all;
  }

  std::function<Input(py::handle)> convert_;
};

}  // namespace detail

/// Makes `G` the attribute `name` of an extension module, as a grammar that the package takes.
/// `convert` makes an input from a Python object. The outputs must be of a type that pybind11
/// converts.
template <Grammar G, std::invocable<py::handle> Convert>
void offer(py::module_& module, const char* name, Convert convert) {
  using Input = std::invoke_result_t<Convert, py::handle>;
  // It lasts as long as the module, which Python never unloads.
  const detail::Language* language = new detail::Compiled<G, Input>(std::move(convert));
  const py::capsule held(language, detail::Language::capsule_name);
  module.attr(name) =
      py::module_::import("mentalese").attr("CompiledGrammar")(held, module.attr("__name__"), name);
}

}  // namespace mentalese::python
