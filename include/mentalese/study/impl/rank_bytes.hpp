// Fits and spaces as bytes, to pass between the ranks of one program. They are never stored.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <mentalese/expression/pack.hpp>
#include <mentalese/study/impl/comparison_plan.hpp>

namespace mentalese::detail {

// One walk both writes and reads, since `copy(data, size)` may do either.
template <class Value, class Copy>
void transfer(Value& value, const Copy& copy) {
  const auto each = [&](auto&... members) { (transfer(members, copy), ...); };
  if constexpr (std::is_trivially_copyable_v<Value>) {
    copy(reinterpret_cast<char*>(&value), sizeof value);
  } else if constexpr (std::is_same_v<Value, ParameterEstimate>) {
    each(value.name, value.map, value.posterior, value.interval);
  } else if constexpr (std::is_same_v<Value, PersonFit>) {
    each(value.participant, value.log_likelihood, value.log_evidence, value.converged,
         value.parameters);
  } else if constexpr (std::is_same_v<Value, HypothesisCurve>) {
    each(value.expression, value.posterior);
  } else if constexpr (std::is_same_v<Value, HeldRule>) {
    each(value.expression, value.probability);
  } else if constexpr (std::is_same_v<Value, PersonPredictions>) {
    each(value.held_out, value.rules, value.train_log_likelihood);
  } else if constexpr (std::is_same_v<Value, CandidateFit>) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m] =
        value;  // so that a new member cannot be forgotten
    each(a, b, c, d, e, f, g, h, i, j, k, l, m);
  } else {
    std::size_t size = value.size();
    each(size);
    value.resize(size);
    for (auto& item : value) each(item);
  }
}

template <class Value>
std::string to_bytes(Value value) {
  std::string bytes;
  transfer(value, [&](const char* data, std::size_t size) { bytes.append(data, size); });
  return bytes;
}

template <class Value>
Value from_bytes(std::string_view bytes) {
  Value value;
  transfer(value,
           [&](char* data, std::size_t size) { bytes.remove_prefix(bytes.copy(data, size)); });
  return value;
}

// A space as bytes: its shared expressions first, as if they were one more list's.
inline std::string pack_space(const FoundSpace& space) {
  std::vector<std::vector<std::string>> lists{{pack(space.shared)}};
  for (const Discoveries& discoveries : space.by_list) {
    lists.emplace_back();
    for (const std::vector<Expression>& some : discoveries) lists.back().push_back(pack(some));
  }
  return to_bytes(std::move(lists));
}

inline FoundSpace unpack_space(const RuleTable& table, std::string_view bytes) {
  const auto lists = from_bytes<std::vector<std::vector<std::string>>>(bytes);
  FoundSpace space{unpack(table, lists.front().front())};
  for (const std::vector<std::string>& list : std::span(lists).subspan(1)) {
    space.by_list.emplace_back();
    for (const std::string& some : list) space.by_list.back().push_back(unpack(table, some));
  }
  return space;
}

}  // namespace mentalese::detail
