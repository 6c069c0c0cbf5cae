#pragma once

// The part of resuming runs that is compiled for each grammar: its primitives, on shared values.

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include <mentalese/evaluate/chance.hpp>
#include <mentalese/evaluate/interpreter.hpp>
#include <mentalese/evaluate/recursion.hpp>
#include <mentalese/evaluate/resumption.hpp>
#include <mentalese/expression/lexicon.hpp>
#include <mentalese/grammar/lazy_if.hpp>
#include <mentalese/support/hash.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese::detail {

// Numbers, and containers that own theirs. They point to nothing, and hide nothing from `==` but
// the sign of a zero.
template <class T, bool WithReals = true>
constexpr bool is_plain_data() {
  if constexpr (requires(const T& value) { value.get_allocator(); }) {
    return !std::is_same_v<typename T::value_type, T> &&
           is_plain_data<typename T::value_type, WithReals>();
  } else {
    return std::is_integral_v<T> || std::is_enum_v<T> || (WithReals && std::is_floating_point_v<T>);
  }
}

template <class Function>
inline constexpr RuleTraits::Form form_of = RuleTraits::Form::primitive;
template <>
inline constexpr auto form_of<Choose> = RuleTraits::Form::branch;
template <Calls How>
inline constexpr auto form_of<CallWord<How>> =
    How == Calls::fresh ? RuleTraits::Form::call : RuleTraits::Form::memoised_call;
template <Calls How>
inline constexpr auto form_of<CallChosen<How>> = form_of<CallWord<How>>;

template <class R>
inline constexpr bool calls_word = form_of<typename R::function_type> >= RuleTraits::Form::call;

template <class A>
constexpr Reliance reliance_of() {
  using Passed = typename Argument<A>::passed;
  if (Argument<A>::role == Role::input) return Reliance::scope;
  return is_call<Passed> || std::is_same_v<std::remove_cvref_t<Passed>, Chance> ? Reliance::chance
                                                                                : Reliance::nothing;
}

// A paused run keeps its values, so none may point into a primitive that has since returned.
template <class R, class A>
constexpr bool can_keep() {
  constexpr Role role = Argument<A>::role;
  if constexpr (role == Role::bind && R::kind != RuleKind::let) {
    return []<class... Variables>(TypeList<Variables...>) {
      return (is_plain_data<value_t<Variables>>() && ...);
    }(typename Argument<A>::variables{});
  } else {
    return role != Role::function && role != Role::each && role != Role::index &&
           is_call<typename Argument<A>::passed> <= calls_word<R> &&
           (R::kind != RuleKind::variable || reliance_of<A>() != Reliance::chance);
  }
}

template <class R, class... Arguments>
constexpr bool can_resume_rule(TypeList<Arguments...> /*arguments*/) {
  return !is_function<typename R::result> &&
         std::is_copy_constructible_v<result_t<typename R::result>> &&
         (can_keep<R, Arguments>() && ...);
}

template <class R>
using is_resumable_rule = mp::mp_bool<can_resume_rule<R>(typename R::arguments{})>;

template <class G, std::size_t Index, class... Arguments>
constexpr RuleTraits traits_of(TypeList<Arguments...> /*arguments*/) {
  using R = rule_t<G, Index>;
  const Reliance own = R::kind == RuleKind::variable ? Reliance::scope : Reliance::nothing;
  RuleTraits traits{form_of<typename R::function_type>,
                    std::max({own, reliance_of<Arguments>()...})};
  [[maybe_unused]] unsigned bit = 1;
  ((traits.eager |= static_cast<std::uint8_t>(Argument<Arguments>::role == Role::eager ? bit : 0),
    bit <<= Argument<Arguments>::is_child ? 1U : 0U),
   ...);
  if constexpr (calls_word<R> && std::is_empty_v<typename R::function_type>) {
    using Number = value_t<mp::mp_second<TypeList<Arguments...>>>;
    traits.chosen_word = [](Shared number) {
      return static_cast<std::size_t>(*static_cast<const Number*>(number));
    };
  } else if constexpr (calls_word<R>) {
    traits.word = rule_at<G, Index>.function.word;
  }
  return traits;
}

template <class G>
inline constexpr auto rule_traits = []<std::size_t... Index>(std::index_sequence<Index...>) {
  return std::array{traits_of<G, Index>(typename rule_t<G, Index>::arguments{})...};
}
(std::make_index_sequence<rule_count<G>>{});

template <class G, class Input, class... Services>
class ResumablePrimitives final : public Primitives {
  using Calling = Recursion<Input, output_t<G>>;
  using Direct = Interpreter<G, Input, Execution, Calling, Chance, Services...>;

 public:
  using Environment = typename Direct::Environment;

  explicit ResumablePrimitives(Workbench& bench, Services&... services)
      : bench_(bench),
        chance_(bench.execution, bench.script),
        calling_({}, 0, bench.execution, {}, no_calls),
        services_(bench.execution, chance_, services...) {}

  Shared evaluate(const Node& root, Shared variables) override {
    return attempt(root, [&](auto rule) {
      return keep_value<typename rule_t<G, rule()>::result>(root, variables);
    });
  }

  Shared apply(const NodeTask& task) override {
    return attempt(*task.site->node, [&](auto rule) -> Shared {
      using R = rule_t<G, rule()>;
      if constexpr (calls_word<R> ||
                    (R::arity == 0 && rule_traits<G>[rule()].reliance != Reliance::chance)) {
        return nullptr;
      } else if constexpr (form_of<typename R::function_type> == RuleTraits::Form::branch) {
        using Condition = value_t<mp::mp_front<typename R::arguments>>;
        bench_.wanted_child = *static_cast<const Condition*>(task.values[0]) ? 1 : 2;
        return nullptr;
      } else {
        return call<rule()>(task, typename R::arguments{},
                            std::make_index_sequence<mp::mp_size<typename R::arguments>::value>{});
      }
    });
  }

  [[nodiscard]] std::optional<std::uint64_t> hash_input(Shared input) const override {
    if constexpr (std::is_empty_v<Input>) {
      return 0;
    } else if constexpr (has_calls && is_plain_data<Input>()) {
      return deep_hash(*static_cast<const Input*>(input));
    } else {
      return std::nullopt;
    }
  }

  [[nodiscard]] bool same_input(Shared a, Shared b) const override {
    [[maybe_unused]] const Input& first = *static_cast<const Input*>(a);
    [[maybe_unused]] const Input& second = *static_cast<const Input*>(b);
    if constexpr (is_plain_data<Input, false>()) {
      return first == second;
    } else if constexpr (has_memos || is_plain_data<Input>()) {
      const auto key = memo_key(0, first);
      const auto other = memo_key(0, second);
      return key && other && !(*key < *other) && !(*other < *key);
    } else {
      return std::is_empty_v<Input>;
    }
  }

 private:
  static constexpr bool has_memos =
      std::ranges::count(rule_traits<G>, RuleTraits::Form::memoised_call, &RuleTraits::form) > 0;
  static constexpr bool has_calls =
      has_memos ||
      std::ranges::count(rule_traits<G>, RuleTraits::Form::call, &RuleTraits::form) > 0;
  // The interpreter asks for the means to call, but is given no subtree that has a call.
  static constexpr auto no_calls = [](const auto&...) { return std::optional<output_t<G>>(); };

  template <class Visit>
  Shared attempt(const Node& node, const Visit& visit) {
    try {
      const auto value =
          dispatch<Shared>(std::make_index_sequence<rule_count<G>>{}, node.rule, visit);
      if (!bench_.execution.stopped()) return value;
    } catch (const Abandoned&) {
      bench_.execution.stop();
    }
    return nullptr;
  }

  [[nodiscard]] const Input& input() const { return *static_cast<const Input*>(bench_.input); }

  template <class N>
  result_t<N> value(const Node& root, Shared variables) {
    const auto direct = [&](Execution& execution, auto&... others) {
      return Direct(input(), execution, calling_, others...);
    };
    return std::apply(direct, services_)
        .template value<N>(Cursor<G>{&root}, *static_cast<const Environment*>(variables));
  }

  template <class N>
  [[gnu::noinline]] Shared keep_value(const Node& root, Shared variables) {
    return bench_.arena.keep_result([&] { return value<N>(root, variables); });
  }

  template <std::size_t Index, class... Arguments, std::size_t... Position>
  Shared call(const NodeTask& task, TypeList<Arguments...> /*arguments*/,
              std::index_sequence<Position...> /*order*/) {
    using R = rule_t<G, Index>;
    using Result = result_t<typename R::result>;
    using Function = typename R::function_type;
    // A generic function may assume that its arguments are its own, so it gets copies.
    constexpr bool borrows = [] {
      if constexpr (std::is_pointer_v<Function> || requires { &Function::operator(); }) {
        return std::is_invocable_v<const Function&, const typename Argument<Arguments>::passed&...>;
      }
      return false;
    }();
    const auto primitive = [&] {
      return rule_at<G, Index>.function(argument<Arguments, children_before<Arguments...>(Position),
                                                 borrows, unwinds<R, Arguments>()>(task)...);
    };
    if constexpr (can_fail<R>) {
      auto returned = primitive();
      if (!returned) bench_.execution.stop();
      if (bench_.execution.stopped()) return nullptr;
      return bench_.arena.keep_result([&] { return static_cast<Result>(*std::move(returned)); });
    } else {
      return bench_.arena.keep_result([&] { return static_cast<Result>(primitive()); });
    }
  }

  template <class A, std::uint32_t Child, bool Borrows, bool Unwinds>
  decltype(auto) argument(const NodeTask& task) {
    using Traits = Argument<A>;
    using Passed = typename Traits::passed;
    if constexpr (Unwinds) {
      return guarded(bench_.execution, argument<A, Child, Borrows, false>(task));
    } else if constexpr (Traits::role == Role::input) {
      return input();
    } else if constexpr (Traits::role == Role::service) {
      using Fits = TypeList<mp::mp_bool<std::is_convertible_v<Execution&, Passed>>,
                            mp::mp_bool<std::is_convertible_v<Chance&, Passed>>,
                            mp::mp_bool<std::is_convertible_v<Services&, Passed>>...>;
      return static_cast<Passed>(std::get<mp::mp_find<Fits, mp::mp_true>::value>(services_));
    } else if constexpr (Traits::role == Role::eager) {
      using Given = std::conditional_t<Borrows, const Passed&, Passed>;
      return static_cast<Given>(*static_cast<const Passed*>(task.values[Child]));
    } else {
      return deferred<typename Traits::subject>(typename Traits::variables{}, task, Child);
    }
  }

  // A child that relies on chance pauses the primitive, which is called again with its value.
  template <class N, class... Variables>
  auto deferred(TypeList<Variables...> /*variables*/, const NodeTask& task, std::uint32_t child) {
    return [this, &task, child](const value_t<Variables>&... bound) -> result_t<N> {
      const Site& site = *task.site->child(child);
      if (site.reliance != Reliance::chance || bench_.execution.stopped()) {
        return this->template value<N>(*site.node, bind<Variables...>(task.variables, bound...));
      }
      if (const Shared known = bench_.script.child_value(child)) {
        return *static_cast<const result_t<N>*>(known);
      }
      bench_.wanted_child = child;
      bench_.wanted_variables = bind<Variables...>(task.variables, bound...);
      bench_.execution.stop();
      return {};
    };
  }

  template <class... Variables>
  Shared bind(Shared outer, const value_t<Variables>&... bound) {
    if constexpr (sizeof...(Variables) == 0) {
      return outer;
    } else {
      Environment* inner = bench_.arena.keep(*static_cast<const Environment*>(outer));
      const auto add = [&](std::size_t type, Shared value) {
        (*inner)[type] = bench_.arena.keep(Binding{value, (*inner)[type]});
      };
      (add(table_storage<G>.nonterminals[id_of<G, Variables>].variable_type,
           bench_.arena.keep(bound)),
       ...);
      return inner;
    }
  }

  Workbench& bench_;
  Chance chance_;
  Calling calling_;
  std::tuple<Execution&, Chance&, Services&...> services_;
};

LostMass resume_runs(const ResumableProgram& program, const RunLimits& limits, RunRecorder record);

// What `stochastic` makes: a word of a lexicon on an input. It can be run once, or resumed.
template <class G, class Given, class... Services>
class WordProgram {
  using Input = call_input_t<G, Given>;
  using Output = output_t<G>;

  static constexpr bool can_resume() {
    if constexpr (!meets_requirements<G, typename G::start, Input, Execution,
                                      Recursion<Input, Output>, Chance, Services...>()) {
      return false;
    } else {
      return std::is_convertible_v<const Given&, Input> &&
             mp::mp_all_of<rules_t<G>, is_resumable_rule>::value &&
             mp::mp_all_of<all_arguments_t<G>, is_served>::value;
    }
  }

  // A rule that the start symbol cannot lead to may ask for anything.
  template <class A>
  using is_served = mp::mp_bool<Offer<Output, Input, Execution, Recursion<Input, Output>, Chance,
                                      Services...>::template lack_of<A>() == Lack::none>;

 public:
  WordProgram(Lexicon lexicon, std::size_t word, Given input, const CallLimits& limits,
              Services&... services)
      : lexicon_(std::move(lexicon)),
        word_(word),
        input_(std::move(input)),
        limits_(limits),
        services_(services...) {}

  std::optional<Output> operator()(Execution& execution, Chance& chance) const {
    const auto run = [&](Services&... services) {
      return execute_recursive<G>(lexicon_, word_, input_, execution, limits_, chance, services...);
    };
    return std::apply(run, services_);
  }

  // `record(output, probability)` gives the probability below which no run is wanted.
  template <class Record>
  requires(can_resume()) [[nodiscard]] LostMass
      resume(const RunLimits& limits, const Record& record) const {
    check_word(lexicon_.words, word_);
    for (const Expression& word : lexicon_.words) check_grammar(word, rule_table<G>);
    using Rules = ResumablePrimitives<G, Input, Services...>;
    const Input& input = input_;
    const typename Rules::Environment no_variables{};
    Workbench bench;
    bench.input = &input;
    auto primitives = std::make_from_tuple<Rules>(std::tuple_cat(std::tie(bench), services_));
    double nan_mass = 0;
    double least = 0;
    const auto record_shared = [&](Shared shared, double probability) {
      const Output& output = *static_cast<const Output*>(shared);
      if (std::equal_to<>()(output, output)) return least = record(output, probability);
      nan_mass += probability;
      return least;
    };
    const LostMass lost = resume_runs(
        {rule_traits<G>, primitives, bench, &no_variables, lexicon_.words, word_, limits_.depth},
        limits, record_shared);
    return {lost.failed + nan_mass, lost.cut_off, lost.is_out_of_choices};
  }

 private:
  Lexicon lexicon_;
  std::size_t word_;
  Given input_;
  CallLimits limits_;
  std::tuple<Services&...> services_;
};

}  // namespace mentalese::detail

#if MENTALESE_DEFINES(evaluate)
#include <mentalese/evaluate/impl/resumption.hpp>
#endif
