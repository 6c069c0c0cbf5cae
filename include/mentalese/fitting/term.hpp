#pragma once

// Models of people's answers are formulas in parameters, and carry their own exact gradient.

#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include <mentalese/fitting/parameter.hpp>
#include <mentalese/support/check.hpp>
#include <mentalese/support/prebuilt.hpp>
#include <mentalese/support/series.hpp>

namespace mentalese {

/// One number for each trial or hypothesis, or a single number that stands for all.
using Numbers = std::vector<double>;

/// What an operation computed, and how to differentiate it.
struct Computed {
  Numbers values;
  /// Given the slope of some total with respect to each value, gives its slopes with respect to
  /// each input's values. The inputs are still alive when it is called.
  std::function<std::vector<Numbers>(const Numbers& slopes)> pull_back;
};

/// One step of a formula: a function of the values of some terms.
using Operation = std::function<Computed(const std::vector<std::span<const double>>& inputs)>;

/// The number of an operation's input that must have just one. Throws otherwise, calling it `name`.
inline double single_number(std::string_view name, std::span<const double> input) {
  if (input.size() != 1) {
    throw Error(name, " must be a term of one number, but has ", input.size());
  }
  return input.front();
}

/// A differentiable function from parameters to numbers. Copies are cheap, a term that is used
/// twice in a formula is computed once, and any number of threads may use one term.
class Term {
 public:
  /// A fixed number.
  Term(double constant);
  /// Fixed numbers, such as one for each trial.
  explicit Term(Numbers constants);
  /// A parameter. Throws unless its lower bound is below its upper one.
  Term(Parameter parameter);
  /// An operation on other terms: the way to add a part of your own. Throws if it is empty.
  Term(std::vector<Term> inputs, Operation operation);

  /// The parameters that it depends on, each name once, with the first start given for it. Throws
  /// if two of one name differ in their bounds or their prior.
  [[nodiscard]] std::vector<Parameter> parameters() const;

  /// Its numbers at the given parameter values. Values of other names are ignored. Throws if one
  /// is missing or not finite, and whatever its operations throw.
  Numbers operator()(const Values& values) const;

  /// The sum of its numbers. `gradient` becomes the slope of that sum for each parameter. Throws as
  /// above, and if an operation pulls back the wrong number of slopes.
  double total(const Values& values, Values& gradient) const;

 private:
  struct Node;
  class Graph;

  std::shared_ptr<const Node> node_;
};

}  // namespace mentalese

#if MENTALESE_DEFINES(fitting)

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <unordered_map>
#include <utility>

// Reverse-mode differentiation of a term.

namespace mentalese {
namespace detail {

// Priors are known up to a constant, so it is their slopes that are compared, at a few points.
inline void check_same_parameter(const Parameter& a, const Parameter& b) {
  if (a.lower != b.lower || a.upper != b.upper) {
    throw Error("two parameters are named '", a.name, "', one between ", a.lower, " and ", a.upper,
                " and one between ", b.lower, " and ", b.upper);
  }
  const double pace = std::isfinite(a.upper - a.lower) ? pace_of(a) : 1;
  for (const double x : {-2.3, 0.1, 1.7}) {
    const double value = constrain(a, x / pace).parameter.value;
    const double first = a.log_prior ? a.log_prior(value).slope : 0;
    const double second = b.log_prior ? b.log_prior(value).slope : 0;
    if (std::abs(first - second) > 1e-9 * std::abs(first)) {
      throw Error("two parameters are named '", a.name, "', but have different priors");
    }
  }
}

}  // namespace detail

struct Term::Node {
  Numbers constants;
  std::optional<Parameter> parameter{};
  std::vector<Term> inputs{};
  Operation operation{};
};

// A term's nodes, each once and after its inputs.
class Term::Graph {
 public:
  explicit Graph(const Term& root) { add(root); }

  [[nodiscard]] std::size_t place(const Term& term) const { return places_.at(term.node_.get()); }

  // Computes every node. The last is the term itself.
  void forward(const Values& given) {
    for (const Node* node : nodes) {
      Computed& own = computed.emplace_back();
      bool varies = node->parameter.has_value();
      if (node->operation) {
        std::vector<std::span<const double>> inputs;
        for (const Term& input : node->inputs) {
          inputs.push_back(values(place(input)));
          varies = varies || has_slopes[place(input)];
        }
        own = node->operation(inputs);
      } else if (node->parameter) {
        const auto found = given.find(node->parameter->name);
        if (found == given.end())
          throw Error("no value was given for the parameter '", node->parameter->name, "'");
        check_finite(found->first, found->second);
        own.values = {found->second};
      }
      has_slopes.push_back(varies);
    }
  }

  [[nodiscard]] std::span<const double> values(std::size_t i) const {
    return nodes[i]->constants.empty() ? computed[i].values : nodes[i]->constants;
  }

  std::vector<const Node*> nodes;
  std::deque<Computed> computed;  // by node, as is the next
  std::vector<bool> has_slopes;   // whether a parameter leads to it

 private:
  void add(const Term& term) {
    if (places_.contains(term.node_.get())) return;
    for (const Term& input : term.node_->inputs) add(input);
    places_.emplace(term.node_.get(), nodes.size());
    nodes.push_back(term.node_.get());
  }

  std::unordered_map<const Node*, std::size_t> places_;
};

MENTALESE_INLINE Term::Term(double constant) : Term(Numbers{constant}) {}

MENTALESE_INLINE Term::Term(Numbers constants)
    : node_(std::make_shared<Node>(Node{std::move(constants)})) {}

MENTALESE_INLINE Term::Term(Parameter parameter) {
  if (!(parameter.lower < parameter.upper)) {
    throw Error("the parameter '", parameter.name, "' has no value between its bounds, ",
                parameter.lower, " and ", parameter.upper);
  }
  node_ = std::make_shared<Node>(Node{{}, std::move(parameter)});
}

MENTALESE_INLINE Term::Term(std::vector<Term> inputs, Operation operation)
    : node_(std::make_shared<Node>(Node{{}, {}, std::move(inputs), std::move(operation)})) {
  if (!node_->operation) throw Error("a term's operation is empty");
}

MENTALESE_INLINE std::vector<Parameter> Term::parameters() const {
  std::vector<Parameter> found;
  const Graph graph(*this);
  for (const Node* node : graph.nodes) {
    if (!node->parameter) continue;
    const auto namesake = std::ranges::find(found, node->parameter->name, &Parameter::name);
    if (namesake == found.end()) {
      found.push_back(*node->parameter);
    } else {
      detail::check_same_parameter(*namesake, *node->parameter);
    }
  }
  return found;
}

MENTALESE_INLINE Numbers Term::operator()(const Values& values) const {
  Graph graph(*this);
  graph.forward(values);
  const std::span<const double> result = graph.values(graph.nodes.size() - 1);
  return {result.begin(), result.end()};
}

MENTALESE_INLINE double Term::total(const Values& values, Values& gradient) const {
  Graph graph(*this);
  graph.forward(values);
  const std::span<const double> result = graph.values(graph.nodes.size() - 1);
  std::vector<Numbers> slopes(graph.nodes.size());
  slopes.back().assign(result.size(), 1);
  gradient.clear();
  for (std::size_t i = graph.nodes.size(); i-- > 0;) {
    const Node& node = *graph.nodes[i];
    if (node.parameter) gradient[node.parameter->name] += slopes[i].front();
    if (!node.operation || !graph.has_slopes[i]) continue;
    const auto& pull_back = graph.computed[i].pull_back;
    std::vector<Numbers> pulled =
        pull_back ? pull_back(std::exchange(slopes[i], {})) : std::vector<Numbers>();
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
      const std::size_t at = graph.place(node.inputs[input]);
      if (input >= pulled.size() || pulled[input].size() != graph.values(at).size()) {
        throw Error("an operation must give one slope for each number of each input");
      }
      const Numbers earlier = std::exchange(slopes[at], std::move(pulled[input]));
      for (std::size_t k = 0; k < earlier.size(); ++k) slopes[at][k] += earlier[k];
    }
  }
  return detail::total_of(result);
}

}  // namespace mentalese

#endif
