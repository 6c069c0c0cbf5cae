#pragma once

// Turning a rule number that is known at run time into one that is known at compile time.

#include <array>
#include <cstddef>
#include <cstdlib>
#include <type_traits>
#include <utility>

#include <mentalese/grammar/compile.hpp>

namespace mentalese::detail {

template <auto Flags>
constexpr auto flagged_indices() {
  constexpr auto found = [] {
    std::pair<std::array<std::size_t, Flags.size()>, std::size_t> result{};
    for (std::size_t i = 0; i < Flags.size(); ++i) {
      if (Flags[i]) result.first[result.second++] = i;
    }
    return result;
  }();
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return std::index_sequence<found.first[I]...>{};
  }
  (std::make_index_sequence<found.second>{});
}

// The indices at which an array of flags is true, as an index sequence.
template <auto Flags>
using flagged_t = decltype(flagged_indices<Flags>());

template <class G>
constexpr auto flag_rules(NonterminalId symbol) {
  std::array<bool, rule_count<G>> flags{};
  for (std::size_t i = 0; i < flags.size(); ++i) {
    flags[i] = table_storage<G>.rules[i].nonterminal == symbol;
  }
  return flags;
}

template <class G, class N>
using rules_of_t = flagged_t<flag_rules<G>(id_of<G, N>)>;

// A nonterminal with no rule has been reported already. This keeps it to one error.
template <class Result, class Visit>
Result dispatch(std::index_sequence<> /*rules*/, std::size_t /*rule*/, const Visit& /*visit*/) {
  std::abort();
}

// Calls `visit` with `rule` as an integral constant. Compilers turn the chain into a jump table.
template <class Result, std::size_t First, std::size_t... Rest, class Visit>
[[gnu::always_inline]] inline Result dispatch(std::index_sequence<First, Rest...> /*rules*/,
                                              std::size_t rule, const Visit& visit) {
  if constexpr (sizeof...(Rest) > 0) {
    if (rule != First) return dispatch<Result>(std::index_sequence<Rest...>{}, rule, visit);
  }
  return visit(std::integral_constant<std::size_t, First>{});
}

template <class R, class N>
inline constexpr bool is_terminal_of =
    R::kind == RuleKind::primitive&& std::is_same_v<typename R::result, N>&&
                   mp::mp_empty<typename R::arguments>::value;

template <class N, class... Rules>
constexpr auto flag_terminals(const boost::hana::basic_tuple<Rules...>& /*rules*/) {
  return std::array<bool, sizeof...(Rules)>{is_terminal_of<Rules, N>...};
}

// The rules that `each<N>` ranges over.
template <class G, class N>
using terminals_of_t = flagged_t<flag_terminals<N>(G::rules)>;

}  // namespace mentalese::detail
