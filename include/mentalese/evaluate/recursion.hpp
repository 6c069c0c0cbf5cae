#pragma once

// Programs that call themselves, or the other words of a lexicon.

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include <mentalese/evaluate/chance.hpp>
#include <mentalese/evaluate/evaluate.hpp>
#include <mentalese/evaluate/memo_key.hpp>
#include <mentalese/expression/lexicon.hpp>
#include <mentalese/support/function_ref.hpp>

namespace mentalese {

/// How deep calls may nest. Past either limit the run stops as `too_deep`.
struct CallLimits {
  /// The most calls in progress at once, not counting the program itself.
  std::size_t depth = 64;
  /// The most stack that they may use. It makes any `depth` safe, but where it is the limit that
  /// stops a run, the outcome depends on the compiler.
  std::size_t stack_bytes = std::size_t{1} << 20U;
};

/// The service through which a primitive calls a word: `service<Recursion<Input, Output>>`.
/// `execute_recursive` makes one for each run. A call that fails stops the run.
template <class Input, class Output>
class Recursion {
 public:
  /// Evaluates a word on an input, with this service among the others.
  using Evaluator = FunctionRef<std::optional<Output>(Expression, Input, Recursion*)>;

  /// Refers to the words, the run and the evaluator, which must all outlive it. `running` is the
  /// number of the word that the run starts with, and `services` are the run's others.
  template <class... Services>
  Recursion(std::span<const Expression> lexicon, std::size_t running, Execution& execution,
            const CallLimits& limits, Evaluator evaluator, Services&... services)
      : words_(lexicon),
        running_(running),
        execution_(&execution),
        limits_(limits),
        evaluator_(evaluator),
        emissions_(execution) {
    (emissions_.look_in(services), ...);
  }

  /// The word that is being evaluated.
  [[nodiscard]] std::size_t running() const { return running_; }

  /// The value of word number `word` on `input`. The run stops if there is no such word or a limit
  /// is passed, and the result is then value-initialised.
  Output call(std::size_t word, const Input& input) {
    if (word >= words_.size()) execution_->stop();
    if (depth_ == limits_.depth || stack_used() > limits_.stack_bytes) {
      execution_->stop(Execution::Status::too_deep);
    }
    if (execution_->stopped()) return {};
    ++depth_;
    const std::size_t caller = std::exchange(running_, word);
    std::optional<Output> result = evaluator_(words_[word], input, this);
    running_ = caller;
    --depth_;
    return result ? *std::move(result) : Output{};
  }

  /// Like `call`, but within one run each word is evaluated once on each input. So a stochastic
  /// word gives the same value again, and emits again what it emitted. Inputs need `==` and `<`.
  /// Beyond those, -0.0 differs from 0.0 and a NaN is the same as itself: alone, in containers,
  /// tuples, optionals and variants, and in plain structs of nothing but reals. -0.0 is also found
  /// in any other type that is trivially copyable.
  Output call_once(std::size_t word, const Input& input) {
    auto key = detail::memo_key(word, input);
    if (!key) return call(word, input);
    if (const auto found = memory_.find(*key); found != memory_.end()) {
      emissions_.repeat(found->second.first_emitted, found->second.last_emitted);
      return found->second.output;
    }
    const std::size_t first_emitted = emissions_.count();
    Memo memo{call(word, input), first_emitted, emissions_.count()};
    return memory_.emplace(*std::move(key), std::move(memo)).first->second.output;
  }

 private:
  struct Memo {
    Output output;
    std::size_t first_emitted;
    std::size_t last_emitted;
  };

  static std::uintptr_t stack_position() {
    return std::bit_cast<std::uintptr_t>(__builtin_frame_address(0));
  }

  [[nodiscard]] std::size_t stack_used() const {
    const std::uintptr_t here = stack_position();
    return std::max(here, stack_start_) - std::min(here, stack_start_);
  }

  std::span<const Expression> words_;
  std::size_t running_;
  Execution* execution_;
  CallLimits limits_;
  Evaluator evaluator_;
  std::size_t depth_ = 0;
  std::uintptr_t stack_start_ = stack_position();
  detail::Emissions emissions_;
  std::map<detail::MemoKey<Input>, Memo> memory_;
};

/// Whether a rule calls a word each time, or reuses its value on an input that it has had.
enum class Calls { fresh, memoised };

namespace detail {

template <Calls How>
struct CallWord {
  std::optional<std::size_t> word;  // by default, the one that is running

  template <class Input, class Output>
  Output operator()(Recursion<Input, Output>& recursion,
                    const std::type_identity_t<Input>& input = {}) const {
    const std::size_t callee = word.value_or(recursion.running());
    if constexpr (How == Calls::memoised) {
      return recursion.call_once(callee, input);
    } else {
      return recursion.call(callee, input);
    }
  }
};

template <Calls How>
struct CallChosen {
  template <class Input, class Output, class Number>
  Output operator()(Recursion<Input, Output>& recursion, Number word,
                    const std::type_identity_t<Input>& input = {}) const {
    return CallWord<How>{static_cast<std::size_t>(word)}(recursion, input);
  }
};

template <class Signature>
struct WithRecursion {
  using type = void;  // which `rule` reports as a bad signature
};
template <Nonterminal Result>
struct WithRecursion<Result()> {
  using type = Result(service<Recursion<NoInput, value_t<Result>>>);
};
template <Nonterminal Result, class A>
struct WithRecursion<Result(A)> {
  using Input = std::remove_cvref_t<typename Argument<A>::passed>;
  using type = Result(service<Recursion<Input, value_t<Result>>>, A);
};

template <class Signature>
struct WithChosenWord {
  using type = void;
};
template <Nonterminal Result, Nonterminal Word, class... A>
requires(std::integral<value_t<Word>> &&
         sizeof...(A) <= 1) struct WithChosenWord<Result(Word, A...)> {
  using Input =
      mp::mp_front<TypeList<std::remove_cvref_t<typename Argument<A>::passed>..., NoInput>>;
  using type = Result(service<Recursion<Input, value_t<Result>>>, Word, A...);
};

template <class A>
using called_on = typename Call<typename Argument<A>::passed>::input;

// The type of input that a grammar's calls pass; if it makes none, the one that was given.
template <class G, class Given>
using call_input_t = mp::mp_front<
    mp::mp_push_back<mp::mp_remove<mp::mp_transform<called_on, all_arguments_t<G>>, void>, Given>>;

inline void check_word(std::span<const Expression> words, std::size_t word) {
  if (word >= words.size()) {
    throw Error("the lexicon has ", words.size(), " words, so there is no word number ", word);
  }
}

template <class G, class Given, class... Services>
std::optional<output_t<G>> execute_word(std::span<const Expression> words, std::size_t word,
                                        const Given& input, Execution& execution,
                                        const CallLimits& limits, Services&... services) {
  using Input = call_input_t<G, Given>;
  using Service = Recursion<Input, output_t<G>>;
  check_word(words, word);
  if constexpr (!meets_requirements<G, typename G::start, Input, Execution, Service,
                                    Services...>()) {
    return std::nullopt;
  } else if constexpr (!std::is_convertible_v<const Given&, Input>) {
    static_assert(std::is_convertible_v<const Given&, Input>,
                  "the input does not have the type that this grammar's recursive calls pass");
    return std::nullopt;
  } else {
    const auto evaluator = [&](const Expression& callee, const Input& argument, Service* self) {
      return execute<G>(callee, argument, execution, *self, services...);
    };
    Service recursion(words, word, execution, limits, evaluator, services...);
    return evaluator(words[word], input, &recursion);
  }
}

}  // namespace detail

/// A call of the running expression on a new input: `recurse<"F", Number(Set)>()` prints as
/// `(F SET)`. The child's value type is that of the input, and the result's that of the start
/// symbol. A program with no input uses `Result()`. `How` says whether a value is reused, as by
/// `Recursion::call_once`. Evaluating a grammar whose types do not fit stops the compilation.
template <FixedString Name, class Signature, Calls How = Calls::fresh>
constexpr auto recurse(weight weight = {}) {
  return rule<Name, typename detail::WithRecursion<Signature>::type>(detail::CallWord<How>{},
                                                                     weight);
}

/// Like `recurse`, but calls the word of a lexicon that has the given number, from 0.
template <FixedString Name, class Signature, Calls How = Calls::fresh>
constexpr auto call_word(std::size_t word, weight weight = {}) {
  return rule<Name, typename detail::WithRecursion<Signature>::type>(detail::CallWord<How>{word},
                                                                     weight);
}

/// Like `call_word`, but a first child, whose values are integers, gives the word's number:
/// `call_chosen<"F", Text(Word, Text)>()`. With `terminals`, one grammar serves any number of
/// words.
template <FixedString Name, class Signature, Calls How = Calls::fresh>
constexpr auto call_chosen(weight weight = {}) {
  return rule<Name, typename detail::WithChosenWord<Signature>::type>(detail::CallChosen<How>{},
                                                                      weight);
}

/// `execute` for a grammar that has `recurse` rules. All calls share the step budget of
/// `execution`, and `services`, and nest within `limits`. Throws if the expression is not of `G`.
template <Grammar G, class Input, class... Services>
std::optional<output_t<G>> execute_recursive(const Expression& expression, const Input& input,
                                             Execution& execution, const CallLimits& limits = {},
                                             Services&... services) {
  return detail::execute_word<G>({&expression, 1}, 0, input, execution, limits, services...);
}

/// The same for word number `word` of a lexicon, whose grammar may also have `call_word` rules.
/// Also throws if there is no such word.
template <Grammar G, class Input, class... Services>
std::optional<output_t<G>> execute_recursive(const Lexicon& lexicon, std::size_t word,
                                             const Input& input, Execution& execution,
                                             const CallLimits& limits = {}, Services&... services) {
  return detail::execute_word<G>(lexicon.words, word, input, execution, limits, services...);
}

}  // namespace mentalese
