#pragma once

// A grammar that was declared in Python, as the library's algorithms take one.

#include <memory>
#include <mutex>
#include <vector>

#include "evaluator.hpp"

namespace mentalese::python::detail {

using mentalese::detail::BehaviourId;
using mentalese::detail::Behaviours;

// What a table of behaviours is made from.
class ValueTables final : public Behaviours {
 public:
  explicit ValueTables(const Evaluator& evaluator)
      : Behaviours(evaluator.size(), 1), evaluator_(evaluator) {}

  [[nodiscard]] bool compares(NonterminalId /*symbol*/) const override { return true; }
  [[nodiscard]] bool has_bits(NonterminalId symbol) const override {
    return !evaluator_.primitives()->can_fail &&
           evaluator_.primitives()->table.nonterminals[symbol].is_boolean;
  }

  BehaviourId of(const mentalese::detail::Recipe& recipe, Spelling spell) override {
    stored_bytes_ += pool_.reserve(numbers_[0].next());
    const std::span out(pool_.values(numbers_[0].next()), inputs);
    const std::size_t arity = evaluator_.primitives()->table.rules[recipe.node.rule].arity;
    if (recipe.compared + 1 == 1U << arity) {
      const auto [all, count] = evaluator_.arguments(
          recipe.node.rule, [&](std::size_t i) { return values(recipe.children[i]); },
          evaluator_.root());
      try {
        evaluator_.apply(recipe.node, {all.data(), count}, out);
      } catch (const py::error_already_set& error) {
        add_note(error, spell());
        throw;
      }
    } else {
      std::ranges::copy(evaluator_(spell()).values, out.begin());
    }
    for (double& value : out) value = std::isnan(value) ? NAN : value;
    return pool_.settle(numbers_[0], stored_bytes_);
  }

  void extension(BehaviourId id, Bits& bits) const override { write_bits(values(id), bits); }

  [[nodiscard]] Evaluator::Outputs outputs(BehaviourId id) {
    const bool fails = evaluator_.primitives()->can_fail && mentalese::detail::has_nan(values(id));
    return {0, values(id), std::span(&failed_, fails ? 1 : 0)};
  }
  static BehaviourId observe(const std::vector<double>& /*observed*/) {
    return mentalese::detail::no_behaviour;
  }

  static void write_bits(Column values, Bits& bits) {
    if (bits.size() != values.size()) bits = Bits(values.size());
    for (std::size_t first = 0; first < values.size(); first += 64) {
      std::uint64_t word = 0;
      for (std::size_t i = std::min<std::size_t>(64, values.size() - first); i-- > 0;)
        word = 2 * word +
               (std::bit_cast<std::uint64_t>(values[first + i]) == std::bit_cast<std::uint64_t>(1.0)
                    ? 1
                    : 0);
      bits.words()[first / 64] = word;
    }
  }

 private:
  [[nodiscard]] Column values(BehaviourId id) const { return {pool_.values(id), inputs}; }

  Evaluator evaluator_;
  mentalese::detail::ColumnPool<double> pool_{inputs, false};
  std::uint8_t failed_ = 1;
};

inline std::unique_ptr<ValueTables> behaviours_of(const Evaluator& evaluator,
                                                  const RuleTable& /*table*/) {
  return std::make_unique<ValueTables>(evaluator);
}

// Threads may share it: each call borrows an evaluator.
class SharedEvaluator {
 public:
  explicit SharedEvaluator(const Evaluator& first) : state_(std::make_shared<State>(first)) {}

  void with(const Expression& expression, const auto& use) const {
    std::unique_lock lock(state_->guard);
    if (state_->idle.empty()) state_->idle.push_back(std::make_unique<Evaluator>(state_->first));
    std::unique_ptr<Evaluator> own = std::move(state_->idle.back());
    state_->idle.pop_back();
    lock.unlock();
    use((*own)(expression).values);
    lock.lock();
    state_->idle.push_back(std::move(own));
  }

  void operator()(const Expression& expression, Bits& bits) const {
    with(expression, [&](Column values) { ValueTables::write_bits(values, bits); });
  }

  // Truth tables are quicker, but do not show a failure.
  [[nodiscard]] std::unique_ptr<Behaviours> behaviours(const RuleTable& table) const {
    if (state_->first.primitives()->can_fail) return behaviours_of(state_->first, table);
    return mentalese::detail::truth_tables(table, *this, state_->first.size());
  }

 private:
  struct State {
    explicit State(Evaluator given) : first(std::move(given)) {}

    Evaluator first;
    std::mutex guard;
    std::vector<std::unique_ptr<Evaluator>> idle;
  };

  std::shared_ptr<State> state_;
};

class Declared final : public Language {
 public:
  explicit Declared(const py::object& grammar)
      : primitives_(new Primitives(grammar), [](Primitives* owned) {
          const py::gil_scoped_acquire interpreter;
          delete owned;
        }) {}

  [[nodiscard]] const RuleTable& table() const override { return primitives_->table; }
  [[nodiscard]] bool can_fail() const override { return primitives_->can_fail; }

  py::list outputs(const Expression& expression, const py::list& inputs) override {
    py::list all;
    Evaluator evaluator = on(inputs);
    for (const double code : evaluator(expression).values)
      all.append(primitives_->object_of(code, primitives_->kinds[0]));
    return all;
  }

  AnyClassifier classifier(const py::list& inputs) override {
    if (!table().nonterminals[0].is_boolean) throw Error("this needs a grammar that gives bool");
    return SharedEvaluator(on(inputs));
  }

  double code(py::handle output) override {
    return primitives_->code_of(output, primitives_->kinds[0]);
  }

  std::function<std::vector<double>(const Expression&)> coder(const py::list& inputs) override {
    return [shared = SharedEvaluator(on(inputs))](const Expression& expression) {
      std::vector<double> codes;
      shared.with(expression, [&](Column values) { codes.assign(values.begin(), values.end()); });
      return codes;
    };
  }

  std::unique_ptr<SearchModel> model(const py::list& inputs, const py::list& observed,
                                     OutputNoise noise) override {
    std::vector<double> codes;
    for (const py::handle output : observed) codes.push_back(code(output));
    const auto make = [&]<class Noise>(Noise kind) {
      return ColumnLikelihood<Evaluator, double, Noise>(on(inputs, true), codes, kind);
    };
    return primitives_->kinds[0] == Primitives::Kind::object ? under<false>(table(), noise, make)
                                                             : under<true>(table(), noise, make);
  }

  std::function<Table(const TableOptions&)> tabulator(const py::list& inputs) override {
    return [this, evaluator = on(inputs)](const TableOptions& options) {
      return mentalese::detail::table_of(table(), *behaviours_of(evaluator, table()), options);
    };
  }

 private:
  [[nodiscard]] Evaluator on(const py::list& inputs, bool caches = false) const {
    Rows rows;
    for (const py::handle input : inputs) rows.inputs.push_back(primitives_->input_code(input));
    return {primitives_, std::move(rows), caches};
  }

  std::shared_ptr<Primitives> primitives_;
};

}  // namespace mentalese::python::detail
