#pragma once

// Evaluates a grammar that was declared in Python, a column at a time.

#include <deque>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "primitives.hpp"

namespace mentalese::python::detail {

// Some inputs, with the values of the variables in scope. A quantifier's body has a row for each
// member.
struct Rows {
  std::vector<double> inputs{};
  std::array<std::vector<std::vector<double>>, Scope::max_types> variables{};  // by type and depth
  std::vector<std::size_t> ends{};  // of the members, by row of the outer ones
  std::unique_ptr<mentalese::detail::ColumnCache<double>>
      cache{};  // none if they are used just once
  std::deque<std::vector<double>> uncached{};
  std::map<std::uint64_t, std::unique_ptr<Rows>> inner{};  // by a hash of the domain

  [[nodiscard]] Rows picked(const std::vector<std::size_t>& rows) const {
    const auto pick = [&](const std::vector<double>& all, std::vector<double>& some) {
      for (const std::size_t row : rows) some.push_back(all[row]);
    };
    Rows made;
    pick(inputs, made.inputs);
    for (std::size_t type = 0; type < variables.size(); ++type) {
      for (const auto& variable : variables[type])
        pick(variable, made.variables[type].emplace_back());
    }
    return made;
  }
};

inline void add_note(const py::error_already_set& error, const Expression& expression) {
  const py::gil_scoped_acquire interpreter;
  error.value().attr("add_note")("while evaluating " + to_string(expression));
}

// An object serves one thread at a time. It is what a `ColumnLikelihood` takes.
class Evaluator {
 public:
  using Outputs = BatchOutputs<double>;

  Evaluator(std::shared_ptr<Primitives> primitives, Rows rows, bool caches)
      : primitives_(std::move(primitives)), root_(std::move(rows)) {
    if (caches) root_.cache = std::make_unique<mentalese::detail::ColumnCache<double>>();
  }
  Evaluator(const Evaluator& other) : Evaluator(other.primitives_, {other.root_.inputs}, true) {}
  Evaluator(Evaluator&&) = default;

  [[nodiscard]] std::size_t size() const { return root_.inputs.size(); }
  [[nodiscard]] const std::shared_ptr<Primitives>& primitives() const { return primitives_; }

  Outputs operator()(const Expression& expression) try {
    check_grammar(expression, primitives_->table);
    const Column values = run(expression.nodes());
    failures_.clear();
    for (std::size_t i = 0; primitives_->can_fail && i < size(); ++i)
      failures_.push_back(std::isnan(values[i]) ? 1 : 0);
    return {0, values, failures_};
  } catch (const py::error_already_set& error) {
    add_note(error, expression);
    throw;
  }

  void scan(const Expression& expression, const auto& visit) { visit((*this)(expression)); }

  // Any rule that binds no variable, given its arguments.
  void apply(const Node& node, std::span<const Column> given, std::span<double> out) const {
    const auto each = [&](const auto& function) {
      const auto loop = [&](double* __restrict to, const double* a, const double* b) {
        for (std::size_t i = 0, count = out.size(); i < count; ++i) to[i] = function(a[i], b[i]);
      };
      mentalese::detail::with_wide_vectors(
          [&] { loop(out.data(), given.front().data(), given.back().data()); });
    };
    const auto test = [&, failure = primitives_->failure(node.rule)](auto holds) {
      each([=](double a, double b) { return std::isunordered(a, b) ? failure : holds(a, b); });
    };
    switch (primitives_->rules[node.rule].operation) {
      using enum Operation;
      case integers:
      case reals:
        return std::fill(out.begin(), out.end(), node.number());
      case unit:
        return each([](double a, double) { return a; });
      case both:
        return each([](double a, double b) { return a == 1 ? b : a; });
      case either:
        return each([](double a, double b) { return a == 0 ? b : a; });
      case implies:
        return each([](double a, double b) {
          const double other = 1 - a;
          return a == 1 ? b : other;
        });
      case iff:
        return each([](double a, double b) { return 1 - (a - b) * (a - b); });
      case negation:
        return each([](double a, double) { return 1 - a; });
      case less:
        return test(std::less());
      case equal:
        return test(std::equal_to());
      case exp:
        return maths::exp.on_columns(out, given[0]);
      case log:
        return maths::log.on_columns(out, given[0]);
      case sin:
        return maths::sin.on_columns(out, given[0]);
      case cos:
        return maths::cos.on_columns(out, given[0]);
      case sqrt:
        return each([](double a, double) { return a < 0 ? NAN : std::sqrt(a); });
      case over:
        return each(std::divides());
      case plus:
        each(std::plus());
        break;
      case minus:
        each(std::minus());
        break;
      case times:
      case square:
        each(std::multiplies());
        break;
      case choice:
        return choose(given, out);
      default:
        return primitives_->call(node.rule, given, out);
    }
    if (primitives_->kind_of(node.rule, 0) != Primitives::Kind::whole) return;
    for (double& value : out) value = std::abs(value) < 0x1p53 ? value + 0.0 : NAN;
  }

  // The columns that a rule's function takes, of which `child(i)` gives the children's.
  template <class Child>
  [[nodiscard]] auto arguments(RuleId rule, const Child& child, const Rows& rows) const {
    std::pair<std::array<Column, 2 * max_arity>, std::size_t> all;
    for (const int argument : primitives_->rules[rule].arguments)
      all.first[all.second++] =
          argument < 0 ? rows.inputs : child(static_cast<std::size_t>(argument));
    return all;
  }
  [[nodiscard]] const Rows& root() const { return root_; }

 private:
  static void choose(std::span<const Column> given, std::span<double> out) {
    for (std::size_t i = 0; i < out.size(); ++i)
      out[i] = std::isnan(given[0][i]) ? NAN : given[given[0][i] == 1 ? 1 : 2][i];
  }

  Column run(Subtree nodes) {
    if (contexts_ > 100) root_.inner.clear();
    if (root_.inner.empty()) contexts_ = 0;
    nodes_ = nodes;
    mentalese::detail::hash_subtrees(nodes, 0, uses_);
    ++evaluation_;
    return column(0, root_);
  }

  [[nodiscard]] std::size_t child_of(std::size_t at, std::size_t index) const {
    for (++at; index > 0; --index) at += nodes_[at].size;
    return at;
  }

  Column column(std::size_t at, Rows& rows) {
    const Node& node = nodes_[at];
    const std::size_t count = rows.inputs.size();
    if (primitives_->table.rules[node.rule].kind == RuleKind::variable)
      return rows.variables[primitives_->table.variable_type(node.rule)][node.payload];
    if (!rows.cache) return compute(at, rows, rows.uncached.emplace_back(count));
    auto* kept = rows.cache->find(uses_[at].hash, evaluation_);
    if (kept == nullptr)
      kept = &rows.cache->keep(uses_[at].hash, {count, nodes_.size(), evaluation_, false});
    if (kept->filled < count) compute(at, rows, {kept->values, count});
    return {kept->values, kept->filled = count};
  }

  Column compute(std::size_t at, Rows& rows, std::span<double> out) {
    const RuleInfo& rule = primitives_->table.rules[nodes_[at].rule];
    if (rule.kind == RuleKind::quantifier) return quantify(at, rows, out);
    const auto [all, count] = arguments(
        nodes_[at].rule,
        [&](std::size_t i) {
          return rule.children()[i].is_binder() ? Column() : column(child_of(at, i), rows);
        },
        rows);
    if (std::ranges::any_of(rule.children(), &Child::is_binder))
      return call_with_functions(at, rows, all.data(), out);
    apply(nodes_[at], {all.data(), count}, out);
    return out;
  }

  Rows& members_of(std::size_t domain, NonterminalId variable, Rows& rows) {
    std::unique_ptr<Rows>& known = rows.inner[mix(uses_[domain].hash, variable)];
    if (known) return *known;
    const Column sets = column(domain, rows);
    std::vector<std::size_t> owners;
    std::vector<std::size_t> ends;
    std::vector<double> members;
    for (const py::gil_scoped_acquire interpreter; const double set : sets) {
      for (const py::handle member :
           std::isnan(set) ? py::tuple() : primitives_->object_of(set, Primitives::Kind::object))
        members.push_back(primitives_->code_of(member, primitives_->kinds[variable]));
      owners.resize(members.size(), ends.size());
      ends.push_back(members.size());
    }
    known = std::make_unique<Rows>(rows.picked(owners));
    known->variables[primitives_->table.nonterminals[variable].variable_type].push_back(
        std::move(members));
    known->ends = std::move(ends);
    if (rows.cache) known->cache = std::make_unique<mentalese::detail::ColumnCache<double>>();
    ++contexts_;
    return *known;
  }

  Column quantify(std::size_t at, Rows& rows, std::span<double> out) {
    const RuleId rule = nodes_[at].rule;
    Rows& inner = members_of(child_of(at, 1),
                             primitives_->table.rules[rule].children()[0].variables[0], rows);
    const Column passes = column(at + 1, inner);
    const Column sets = column(child_of(at, 1), rows);
    const Operation operation = primitives_->rules[rule].operation;
    const bool is_stock = operation != Operation::quantifier;
    std::vector<double> counts(is_stock ? 0 : 2 * out.size());
    for (std::size_t row = 0, i = 0; row < out.size(); ++row) {
      const auto all = static_cast<double>(inner.ends[row] - i);
      double passing = 0 * sets[row];
      while (i < inner.ends[row]) passing += passes[i++];
      const bool holds = operation == Operation::exists ? passing > 0 : passing == all;
      out[row] = std::isnan(passing) ? primitives_->failure(rule) : static_cast<double>(holds);
      if (!is_stock) std::tie(counts[row], counts[out.size() + row]) = std::pair(passing, all);
    }
    if (is_stock) return out;
    const std::array given{Column(counts).first(out.size()), Column(counts).last(out.size())};
    primitives_->recall(rule, given, out, [&](std::size_t row) {
      return primitives_->result_of(
          rule, py::make_tuple(std::lround(given[0][row]), std::lround(given[1][row])));
    });
    return out;
  }

  // It owns all that it needs, since a primitive may keep it.
  [[nodiscard]] py::cpp_function function_of(std::size_t body, const Child& child, Rows row) const {
    return [primitives = primitives_, child, outer = std::make_shared<Rows>(std::move(row)),
            nodes = std::vector(&nodes_[body], &nodes_[body] + nodes_[body].size)](
               const py::args& given) {
      if (given.size() != child.binds.total())
        throw py::type_error("a lambda got the wrong number of arguments");
      Rows own = outer->picked({0});
      for (std::size_t i = 0; i < given.size(); ++i) {
        own.variables[primitives->table.nonterminals[child.variables[i]].variable_type].push_back(
            {primitives->code_of(given[i], primitives->kinds[child.variables[i]])});
      }
      return primitives->object_of(Evaluator(primitives, std::move(own), false).run(nodes)[0],
                                   primitives->kinds[child.nonterminal]);
    };
  }

  Column call_with_functions(std::size_t at, const Rows& rows, const Column* given,
                             std::span<double> out) {
    const RuleId rule = nodes_[at].rule;
    const py::gil_scoped_acquire interpreter;
    for (std::size_t row = 0; row < out.size(); ++row) {
      py::list values;
      bool has_failed = false;
      for (std::size_t i = 0; const int argument : primitives_->rules[rule].arguments) {
        const auto place = static_cast<std::size_t>(argument);
        const Column own = given[i++];
        has_failed = has_failed || (!own.empty() && std::isnan(own[row]));
        values.append(own.empty()
                          ? function_of(child_of(at, place),
                                        primitives_->table.rules[rule].children()[place],
                                        rows.picked({row}))
                          : primitives_->object_of(own[row], primitives_->kind_of(rule, argument)));
      }
      out[row] = has_failed ? primitives_->failure(rule) : primitives_->result_of(rule, values);
    }
    return out;
  }

  std::shared_ptr<Primitives> primitives_;
  Rows root_;
  Subtree nodes_;
  std::vector<mentalese::detail::ColumnUse> uses_;
  std::vector<std::uint8_t> failures_;
  std::uint64_t evaluation_ = 0;
  std::size_t contexts_ = 0;
};

}  // namespace mentalese::python::detail
