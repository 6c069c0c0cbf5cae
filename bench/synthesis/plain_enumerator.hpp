#pragma once

// The textbook method, as a peer: expressions by size, one for each vector of values.

#include <chrono>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <unordered_set>
#include <utility>
#include <vector>

#include <boost/container_hash/hash.hpp>

#include "grammars.hpp"

namespace synthesis {

template <class G>
class PlainEnumerator {
 public:
  using Output = mentalese::output_t<G>;

  PlainEnumerator(const mentalese::RuleTable& table,
                  const mentalese::Examples<Leaves, Output>& examples)
      : table_(table), examples_(examples) {
    for (const auto& example : examples) wanted_.push_back(example.output);
  }

  /// The size of the smallest expression that fits, or 0 if time runs out.
  std::size_t operator()(double seconds) {
    end_ = Clock::now() + std::chrono::duration<double>(seconds);
    for (size_ = 1; !is_done_ && size_ < 100; ++size_) {
      std::apply([&](auto&... banks) { (banks.by_size.resize(size_ + 1), ...); }, banks_);
      for (const mentalese::RuleInfo& rule : table_.rules) {
        if (rule.weight == 0) continue;
        boost::mp11::mp_with_index<mentalese::rule_table<G>.rules.size()>(
            rule.origin, [&](auto id) {
              const auto& declared = boost::hana::at_c<id()>(G::rules);
              this->apply(declared.function, rule.index,
                          typename std::remove_cvref_t<decltype(declared)>::arguments{});
            });
      }
    }
    return found_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  template <class T>
  using Column = std::vector<std::conditional_t<std::is_same_v<T, bool>, char, T>>;

  template <class T>
  struct Bank {
    std::unordered_set<Column<T>, boost::hash<Column<T>>> seen;
    std::vector<std::vector<const Column<T>*>> by_size;
  };

  template <class F, template <class...> class List>
  void apply(const F& leaf, std::size_t index, List<input<Leaves>, family_index> /*arguments*/) {
    if (size_ == 1) add([&](std::size_t row) { return leaf(examples_[row].input, index); });
  }

  template <class F, template <class...> class List, class... Children>
  void apply(const F& function, std::size_t /*index*/, List<Children...> /*arguments*/) {
    choose<Children...>(function, size_ - 1);
  }

  template <class Child, class... Later, class F, class... Chosen>
  void choose(const F& function, std::size_t room, const Chosen&... chosen) {
    for (std::size_t size = sizeof...(Later) == 0 ? room : 1; size <= room; ++size) {
      for (const auto* column : std::get<Bank<Child>>(banks_).by_size[size]) {
        if (is_done_) return;
        if constexpr (sizeof...(Later) == 0) {
          add([&](std::size_t row) { return function(chosen[row]..., (*column)[row]); });
        } else {
          choose<Later...>(function, room - size, chosen..., *column);
        }
      }
    }
  }

  template <class Value>
  void add(const Value& value) {
    using T = decltype(value(0));
    Column<T> column(examples_.size());
    for (std::size_t row = 0; row < column.size(); ++row) column[row] = value(row);
    if constexpr (std::is_same_v<T, Output>) found_ = column == wanted_ ? size_ : found_;
    auto& bank = std::get<Bank<T>>(banks_);
    const auto [kept, is_new] = bank.seen.insert(std::move(column));
    if (is_new) bank.by_size[size_].push_back(&*kept);
    is_done_ = found_ > 0 || (++tried_ % 256 == 0 && Clock::now() > end_);
  }

  const mentalese::RuleTable& table_;
  const mentalese::Examples<Leaves, Output>& examples_;
  Column<Output> wanted_;
  std::tuple<Bank<Word>, Bank<String>, Bank<Int>, Bank<bool>> banks_;
  std::chrono::time_point<Clock, std::chrono::duration<double>> end_;
  std::size_t size_ = 0;
  std::size_t found_ = 0;
  std::size_t tried_ = 0;
  bool is_done_ = false;
};

}  // namespace synthesis
