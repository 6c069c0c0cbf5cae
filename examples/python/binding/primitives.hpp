#pragma once

// A grammar that was declared in Python, and its primitives. Every value is a `double`: a number, 0
// or 1, the position of an object that is kept here, or NaN for a failure.

#include <array>
#include <bit>
#include <climits>
#include <cmath>
#include <deque>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include <pybind11/numpy.h>
#include <tsl/robin_map.h>

#include <mentalese/python.hpp>

namespace mentalese::python::detail {

using Column = std::span<const double>;

// In the order of `OPERATIONS` in grammar.py.
enum class Operation {
  call,
  unit,
  variable,
  integers,
  reals,
  quantifier,
  exists,
  forall,
  both,
  either,
  implies,
  iff,
  negation,
  choice,
  plus,
  minus,
  times,
  over,
  less,
  equal,
  square,
  sqrt,
  exp,
  log,
  sin,
  cos
};

// As `Declared` in grammar.py.
struct Primitive {
  std::string name;
  Operation operation;
  py::object function;
  std::vector<int> arguments;  // for each of the function's: a child, or -1 for the input
  bool takes_arrays;
  std::optional<UniformInteger> integers{};
  std::optional<Normal> reals{};
  tsl::robin_map<std::uint64_t, double> known{};  // by a hash of the arguments
};

inline ConstantInfo constant_of(const UniformInteger& range) {
  static constexpr auto own = [](const void* state) {
    return static_cast<const UniformInteger*>(state);
  };
  const auto score = [](const void* state, double x) {
    return std::abs(x) <= INT_MAX ? own(state)->log_probability(static_cast<int>(x)) : impossible;
  };
  return {
      true,
      {[](const void* state, Random& random) -> double { return own(state)->sample(random); },
       &range},
      {score, &range},
      nullptr,
      range.value_count(),
      {[](const void* state, std::size_t i) -> double { return own(state)->value(i); }, &range}};
}

inline ConstantInfo constant_of(const Normal& normal) {
  static constexpr auto own = [](const void* state) { return static_cast<const Normal*>(state); };
  return {false,
          {[](const void* state, Random& random) { return own(state)->sample(random); }, &normal},
          {[](const void* state, double x) { return own(state)->log_probability(x); }, &normal},
          [](double x, Random& random) { return Normal(0, 1).nudge(x, random); }};
}

class Primitives {
 public:
  enum class Kind { truth, whole, real, object };

  explicit Primitives(const py::object& grammar)
      : can_fail(grammar.attr("can_fail").cast<bool>()), objects_(grammar.attr("objects")) {
    for (const py::handle symbol : grammar.attr("nonterminals")) {
      const auto [name, kind, prefix] = symbol.cast<std::tuple<std::string, int, std::string>>();
      kinds.push_back(static_cast<Kind>(kind));
      const auto type = static_cast<std::size_t>(
          std::ranges::count(symbols_, true, &NonterminalInfo::has_variables));
      symbols_.push_back({words_.emplace_back(name), kind == 0, !prefix.empty(),
                          prefix.empty() ? 0 : type, words_.emplace_back(prefix)});
    }
    for (const py::handle rule : grammar.attr("rules")) add(rule);
    table = {infos_, symbols_};
  }

  // These two need the interpreter's lock.
  [[nodiscard]] py::object object_of(double code, Kind kind) const {
    if (kind == Kind::real && !(can_fail && std::isnan(code))) return py::float_(code);
    if (std::isnan(code)) return py::none();
    if (kind == Kind::truth) return py::bool_(code == 1);
    const py::int_ whole(static_cast<std::int64_t>(code));
    return kind == Kind::whole ? py::object(whole) : py::object(objects_[whole]);
  }

  [[nodiscard]] double code_of(py::handle value, Kind kind) const {
    if (kind == Kind::object) return value.is_none() ? NAN : input_code(value);
    if (value.is_none() ||
        (py::isinstance<py::int_>(value) &&
         value.attr("bit_length")().cast<int>() > (kind == Kind::whole ? 53 : 1000)))
      return NAN;
    return py::float_(py::reinterpret_borrow<py::object>(value));
  }

  [[nodiscard]] double input_code(py::handle input) const {
    return objects_.attr("number")(input).cast<double>();
  }

  [[nodiscard]] Kind kind_of(RuleId rule, int argument) const {
    if (argument < 0) return Kind::object;
    return kinds[infos_[rule].children()[static_cast<std::size_t>(argument)].nonterminal];
  }

  // What a primitive gives where an argument has failed.
  [[nodiscard]] double failure(RuleId rule) const {
    return !can_fail && symbols_[infos_[rule].nonterminal].is_boolean ? 0 : NAN;
  }

  double result_of(RuleId rule, const py::sequence& arguments) {
    return code_of(rules[rule].function(*arguments), kinds[infos_[rule].nonterminal]);
  }

  // Writes `compute(row)` for each row, unless that is known for those arguments.
  template <class Compute>
  void recall(RuleId rule, std::span<const Column> arguments, std::span<double> out,
              const Compute& compute) {
    auto& known = rules[rule].known;
    std::optional<py::gil_scoped_acquire> interpreter;
    std::unique_lock lock(guard_);
    for (std::size_t row = 0; row < out.size(); ++row) {
      std::uint64_t key = 0;
      bool has_failed = false;
      for (const Column column : arguments) {
        key = mix(key, std::bit_cast<std::uint64_t>(column[row]));
        has_failed = has_failed || std::isnan(column[row]);
      }
      const auto found = known.find(key);
      out[row] = found == known.end() ? failure(rule) : found->second;
      if (has_failed || found != known.end()) continue;
      lock.unlock();  // no thread waits for the interpreter while it holds this
      if (!interpreter) interpreter.emplace();
      out[row] = compute(row);
      lock.lock();
      known.emplace(key, out[row]);
    }
  }

  void call(RuleId rule, std::span<const Column> arguments, std::span<double> out) {
    if (rules[rule].takes_arrays) return call_on_arrays(rule, arguments, out);
    recall(rule, arguments, out, [&](std::size_t row) {
      py::list values;
      for (std::size_t i = 0; i < arguments.size(); ++i)
        values.append(object_of(arguments[i][row], kind_of(rule, rules[rule].arguments[i])));
      return result_of(rule, values);
    });
  }

  RuleTable table;
  std::deque<Primitive> rules;
  std::vector<Kind> kinds;  // by nonterminal
  bool can_fail;

 private:
  void call_on_arrays(RuleId rule, std::span<const Column> arguments, std::span<double> out) {
    const py::gil_scoped_acquire interpreter;
    py::list columns;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const py::array_t<double> codes(static_cast<py::ssize_t>(out.size()), arguments[i].data());
      columns.append(
          py::make_tuple(codes, static_cast<int>(kind_of(rule, rules[rule].arguments[i]))));
    }
    const auto values = rules[rule]
                            .function(columns, out.size(), failure(rule))
                            .cast<py::array_t<double, py::array::c_style | py::array::forcecast>>();
    check_same_size("values", static_cast<std::size_t>(values.size()), "inputs", out.size());
    std::copy_n(values.data(), out.size(), out.begin());
  }

  void add(py::handle declared) {
    Primitive& rule = rules.emplace_back(
        Primitive{declared.attr("name").cast<std::string>(),
                  static_cast<Operation>(declared.attr("operation").cast<int>()),
                  declared.attr("function"), declared.attr("arguments").cast<std::vector<int>>(),
                  declared.attr("takes_arrays").cast<bool>()});
    using enum RuleKind;
    constexpr std::array special{primitive, unit,       variable,   constant,
                                 constant,  quantifier, quantifier, quantifier};
    const auto at = static_cast<std::size_t>(rule.operation);
    RuleInfo& info = infos_.emplace_back(RuleInfo{rule.name, special[at < special.size() ? at : 0],
                                                  declared.attr("result").cast<NonterminalId>(),
                                                  declared.attr("weight").cast<double>()});
    for (const auto& [symbol, variables] :
         declared.attr("children")
             .cast<std::vector<std::pair<NonterminalId, std::vector<NonterminalId>>>>()) {
      Child& child = info.child_storage.at(info.arity++) = {symbol};
      for (const NonterminalId variable : variables) {
        child.variables.at(child.binds.total()) = variable;
        child.binds = child.binds + Scope::one(symbols_.at(variable).variable_type);
      }
    }
    if (info.kind != constant) return;
    const auto [first, second] = rule.function.cast<std::pair<double, double>>();
    info.constant =
        rule.operation == Operation::reals
            ? constant_of(rule.reals.emplace(first, second))
            : constant_of(rule.integers.emplace(static_cast<int>(first), static_cast<int>(second)));
  }

  py::object objects_;
  std::deque<std::string> words_;
  std::vector<NonterminalInfo> symbols_;
  std::vector<RuleInfo> infos_;
  std::mutex guard_;
};

}  // namespace mentalese::python::detail
