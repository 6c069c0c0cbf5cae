#pragma once

// The single-input evaluator. It is instantiated for each grammar, with every primitive inlined.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include <mentalese/evaluate/execution.hpp>
#include <mentalese/evaluate/requirements.hpp>
#include <mentalese/expression/expression.hpp>
#include <mentalese/grammar/grammar.hpp>
#include <mentalese/grammar/lazy_if.hpp>

namespace mentalese::detail {

struct NoFamilies {};

// A place in an expression that is known at run time. `FixedCursor` is its compile-time twin. Only
// a grammar with families needs its table, to find the function of a repeated rule.
template <bool HasFamilies>
struct BasicCursor {
  const Node* at;
  [[no_unique_address]] std::conditional_t<HasFamilies, const RuleInfo*, NoFamilies> rules{};

  [[nodiscard]] const Node& node() const { return *at; }
  [[nodiscard]] std::size_t index() const { return rules[at->rule].index; }

  [[nodiscard]] std::size_t origin() const {
    if constexpr (HasFamilies) return rules[at->rule].origin;
    return at->rule;
  }

  template <std::size_t Index>
  [[nodiscard]] BasicCursor child() const {
    const Node* next = at + 1;
    for (std::size_t i = 0; i < Index; ++i) next += next->size;
    return {next, rules};
  }

  template <class Result, class Rules, class Visit>
  [[nodiscard, gnu::always_inline]] Result visit(const Visit& visit) const {
    return dispatch<Result>(Rules{}, origin(), visit);
  }
};

template <class G>
inline constexpr bool has_families = mp::mp_contains<all_arguments_t<G>, family_index>::value;

template <class G>
using Cursor = BasicCursor<has_families<G>>;

// Throws unless the expression is of `G`.
template <class G>
Cursor<G> root_of(const Expression& expression) {
  if constexpr (has_families<G>) {
    if (expression.size() == 0 || !same_identity(&expression.table(), &rule_table<G>))
      refuse_grammar();
    return {expression.nodes().data(), expression.table().rules.data()};
  } else {
    check_grammar(expression, rule_table<G>);
    return {expression.nodes().data()};
  }
}

// Whether a place already has the values of a child, as in a `Batch`.
template <class Place, std::size_t Child>
concept KnowsChild = requires(const Place& place) {
  *std::get<Child>(place.columns);
};

// Bindings live on the stack, in a list for each type, so a lazy child keeps those of its own
// place wherever it is called.
struct Binding {
  const void* value;
  const Binding* outer;
};

template <class R>
inline constexpr bool can_fail =
    signals_failure<returned_t<R, typename R::function_type>, result_t<typename R::result>>;

template <class Function, class... Arguments, class... Parameters>
constexpr bool is_noexcept(TypeList<Arguments...> /*arguments*/, TypeList<Parameters...> /*more*/) {
  return std::is_nothrow_invocable_v<const Function&, typename Argument<Arguments>::passed...,
                                     const value_t<Parameters>&...>;
}

// Whether rule R is unwound when its child A stops, since a made-up value might make it divide by
// zero. Unwinding is slow, so it is spared where any value is safe: for a bool, and for the
// library's own rules.
template <class R, class A>
constexpr bool unwinds() {
  using Function = typename R::function_type;
  constexpr Role role = Argument<A>::role;
  if constexpr (R::kind != RuleKind::primitive || std::is_same_v<Function, Choose> ||
                (role != Role::lazy && role != Role::bind && role != Role::function)) {
    return false;
  } else {
    return !std::is_same_v<result_t<typename Argument<A>::subject>, bool> &&
           !is_noexcept<Function>(typename R::arguments{}, parameters_t<typename R::result>{});
  }
}

template <class... Arguments>
constexpr std::uint32_t children_before(std::size_t position) {
  const std::array is_child{Argument<Arguments>::is_child...};
  return static_cast<std::uint32_t>(std::count(is_child.data(), is_child.data() + position, true));
}

// A child that unwinds its caller, rather than give it a value after the run has stopped.
template <class Child>
auto guarded(const Execution& execution, Child child) {
  return [&execution, child](const auto&... parameters) -> decltype(child(parameters...)) {
    auto value = child(parameters...);
    if (execution.stopped()) throw Abandoned{};
    return value;
  };
}

// Calls a function with arguments evaluated left to right, which braces promise and calls do not.
template <class Result>
struct OrderedCall {
  template <class Function, class... Arguments>
  [[gnu::always_inline]] explicit OrderedCall(const Function& function, Arguments&&... arguments)
      : result(function(std::forward<Arguments>(arguments)...)) {}

  Result result;
};

// With no services nothing can fail or be cut short, and nothing is checked. Otherwise the first
// service is the `Execution`.
template <class G, class Input, class... Services>
class Interpreter {
 public:
  using Environment = std::array<const Binding*, table_storage<G>.variable_types>;

  explicit Interpreter(const Input& input, Services&... services)
      : input_(input), services_(services...) {}

  template <class N, class Place, class... Parameters>
  [[nodiscard]] result_t<N> value(Place place, const Environment& environment,
                                  const Parameters&... parameters) const {
    if constexpr (checked) {
      if (!execution().step()) return {};
    }
    return place.template visit<result_t<N>, rules_of_t<G, N>>([&](auto rule) -> result_t<N> {
      if constexpr (nests<rule()> && !checked && std::is_same_v<Place, Cursor<G>>) {
        return this->template expand_apart<N, rule()>(place, environment, parameters...);
      } else {
        return this->template expand<N, rule()>(place, environment, parameters...);
      }
    });
  }

 private:
  static constexpr bool checked = sizeof...(Services) > 0;

  template <class N>
  static constexpr std::size_t type_of = table_storage<G>.nonterminals[id_of<G, N>].variable_type;

  // Without a binder, the only variable of a type is its `argument`.
  template <class N>
  static constexpr bool has_binder =
      std::ranges::any_of(table_storage<G>.rules, [](const RuleInfo& rule) {
        return std::ranges::any_of(
            rule.children(), [](const Child& child) { return child.has_variable(id_of<G, N>); });
      });

  template <std::size_t Index>
  static constexpr bool nests =
      rule_t<G, Index>::kind == RuleKind::quantifier ||
      std::ranges::any_of(table_storage<G>.rules[Index].children(), [](const Child& child) {
        return child.is_binder() || child.nonterminal == table_storage<G>.rules[Index].nonterminal;
      });

  [[nodiscard]] Execution& execution() const { return std::get<0>(services_); }

  // With the rules that nest in functions of their own, a leaf has no registers to save.
  template <class N, std::size_t Index, class... Parameters>
  [[nodiscard, gnu::noinline]] result_t<N> expand_apart(Cursor<G> place,
                                                        const Environment& environment,
                                                        const Parameters&... parameters) const {
    return expand<N, Index>(place, environment, parameters...);
  }

  template <class N, std::size_t Index, class Place, class... Parameters>
  [[nodiscard, gnu::always_inline]] result_t<N> expand(Place place, const Environment& environment,
                                                       const Parameters&... parameters) const {
    using R = rule_t<G, Index>;
    if constexpr (R::kind == RuleKind::constant) {
      return static_cast<result_t<N>>(place.node().number());
    } else if constexpr (R::kind == RuleKind::variable && !is_prebound<R>) {
      return look_up<N>(place.node(), environment, parameters...);
    } else {
      if constexpr (R::kind == RuleKind::variable && has_binder<N>) {
        if (place.node().payload > 0) return look_up<N>(place.node(), environment, parameters...);
      }
      using Arguments = typename R::arguments;
      return call<N, Index>(Arguments{}, std::make_index_sequence<mp::mp_size<Arguments>::value>{},
                            place, environment, parameters...);
    }
  }

  template <class N, class... Parameters>
  static result_t<N> look_up(const Node& node, const Environment& environment,
                             const Parameters&... parameters) {
    const Binding* binding = environment[type_of<N>];
    for (std::size_t depth = node.scope.count(type_of<N>) - 1; depth > node.payload; --depth) {
      binding = binding->outer;
    }
    const auto& bound = *static_cast<const value_t<N>*>(binding->value);
    if constexpr (is_function<N>) {
      return bound(parameters...);
    } else {
      return bound;
    }
  }

  template <class N, std::size_t Index, class... Arguments, std::size_t... Position, class Place,
            class... Parameters>
  [[nodiscard]] result_t<N> call(TypeList<Arguments...> /*arguments*/,
                                 std::index_sequence<Position...> /*order*/,
                                 [[maybe_unused]] Place place,
                                 [[maybe_unused]] const Environment& environment,
                                 const Parameters&... parameters) const {
    const auto primitive = [&](auto&&... values) -> result_t<N> {
      if constexpr (checked) {
        if (execution().stopped()) return {};
      }
      auto returned =
          rule_at<G, Index>.function(std::forward<decltype(values)>(values)..., parameters...);
      if constexpr (can_fail<rule_t<G, Index>>) {
        if (returned) return static_cast<result_t<N>>(*std::move(returned));
        execution().stop();
        return {};
      } else {
        return static_cast<result_t<N>>(std::move(returned));
      }
    };
    [[maybe_unused]] constexpr bool binds = checked && (may_bind<Arguments> || ...);
    return OrderedCall<result_t<N>>{
        primitive,
        argument<Arguments, children_before<Arguments...>(Position), binds,
                 (checked && unwinds<rule_t<G, Index>, Arguments>())>(place, environment)...}
        .result;
  }

  // Whether a rule with this argument can make a variable, or a word's input, of its others.
  template <class A>
  static constexpr bool may_bind = Argument<A>::role == Role::bind ||
                                   is_call<typename Argument<A>::passed> ||
                                   (Argument<A>::role == Role::function &&
                                    table_storage<G>.variable_types > 0);

  void count_unpromised(int change) const {
    std::apply([=](auto&... all) { (Unpromised::count(all, change), ...); }, services_);
  }

  template <class A, std::size_t ChildIndex, bool MayBeBound, bool Unwinds, class Place>
  [[nodiscard, gnu::always_inline]] decltype(auto) argument(Place place,
                                                            const Environment& environment) const {
    using Traits = Argument<A>;
    using Subject = typename Traits::subject;
    if constexpr (Unwinds) {
      return guarded(execution(), argument<A, ChildIndex, MayBeBound, false>(place, environment));
    } else if constexpr (Traits::role == Role::input) {
      static_assert(std::is_convertible_v<const Input&, typename Traits::passed>,
                    "the input does not have the type that this grammar's input<> names");
      return static_cast<const Input&>(input_);
    } else if constexpr (Traits::role == Role::service) {
      constexpr std::size_t found = mp::mp_find<
          TypeList<mp::mp_bool<std::is_convertible_v<Services&, typename Traits::passed>>...>,
          mp::mp_true>::value;
      static_assert(found < sizeof...(Services),
                    "a rule takes a service<> that was not given: pass it to execute()");
      return static_cast<typename Traits::passed>(std::get<found>(services_));
    } else if constexpr (Traits::role == Role::index) {
      return place.index();
    } else if constexpr (Traits::role == Role::each) {
      return terminals<Subject>(terminals_of_t<G, Subject>{});
    } else if constexpr (Traits::role == Role::eager && KnowsChild<Place, ChildIndex>) {
      return place.template known<ChildIndex>();
    } else if constexpr (Traits::role == Role::lazy && KnowsChild<Place, ChildIndex>) {
      return [place]() -> value_t<Subject> { return place.template known<ChildIndex>(); };
    } else if constexpr (Traits::role == Role::eager && MayBeBound) {
      count_unpromised(1);
      auto made = value<Subject>(place.template child<ChildIndex>(), environment);
      count_unpromised(-1);
      return made;
    } else if constexpr (Traits::role == Role::eager) {
      return child_value<Subject>(rules_of_t<G, Subject>{}, place.template child<ChildIndex>(),
                                  environment);
    } else if constexpr (Traits::role == Role::bind) {
      return body<Subject>(typename Traits::variables{}, place.template child<ChildIndex>(),
                           environment);
    } else {
      return deferred<Subject>(parameters_t<Subject>{}, place.template child<ChildIndex>(),
                               environment);
    }
  }

  // A nonterminal with one rule, such as a variable, needs no dispatch and no call.
  template <class N, std::size_t... Rules, class Place>
  [[nodiscard, gnu::always_inline]] result_t<N> child_value(std::index_sequence<Rules...> /*rules*/,
                                                            Place place,
                                                            const Environment& environment) const {
    if constexpr (sizeof...(Rules) == 1 && !checked) {
      return expand<N, Rules...>(place, environment);
    } else {
      return value<N>(place, environment);
    }
  }

  template <class N, class... Parameters, class Place>
  [[nodiscard]] auto deferred(TypeList<Parameters...> /*parameters*/, Place place,
                              const Environment& environment) const {
    return [this, place, &environment](const value_t<Parameters>&... parameters) -> result_t<N> {
      return this->template value<N>(place, environment, parameters...);
    };
  }

  template <class N, class... Variables, class Place>
  [[nodiscard]] auto body(TypeList<Variables...> /*variables*/, Place place,
                          const Environment& environment) const {
    return [this, place, &environment](const value_t<Variables>&... bound) -> result_t<N> {
      std::array<Binding, sizeof...(Variables)> bindings{Binding{&bound, nullptr}...};
      Environment inner = environment;
      Binding* next = bindings.data();
      ((next->outer = inner[type_of<Variables>], inner[type_of<Variables>] = next++), ...);
      return this->template value<N>(place, inner);
    };
  }

  template <class N, std::size_t... Index>
  static std::array<value_t<N>, sizeof...(Index)> terminals(
      std::index_sequence<Index...> /*rules*/) {
    if constexpr (is_function<N>) {
      return {value_t<N>(rule_at<G, Index>.function)...};
    } else {
      return {static_cast<value_t<N>>(rule_at<G, Index>.function())...};
    }
  }

  const Input& input_;
  std::tuple<Services&...> services_;
};

}  // namespace mentalese::detail
