#pragma once

// The behaviours of a grammar's subtrees of any type, made by its compiled primitives.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <mentalese/evaluate/batch.hpp>
#include <mentalese/evaluate/behaviours.hpp>
#include <mentalese/support/hash.hpp>

namespace mentalese::detail {

// Bytes also tell -0.0 from 0.0, and find a NaN equal to itself.
template <class T>
inline constexpr bool is_known_by_bytes = (std::is_scalar_v<T> && sizeof(T) <= 8) ||
                                          (std::has_unique_object_representations_v<T> &&
                                           !std::equality_comparable<T>);

// Whether `==` and `deep_hash` serve every part of a T, which its own declarations do not show.
template <class T>
constexpr bool is_deeply_hashable() {
  if constexpr (!std::equality_comparable<T> || !DeepHashable<T>) {
    return false;
  } else if constexpr (is_optional<T>) {
    return is_deeply_hashable<typename T::value_type>();
  } else if constexpr (HasHash<T>) {
    return true;
  } else if constexpr (Iterable<T>) {
    using Element = std::iter_value_t<decltype(std::begin(std::declval<const T&>()))>;
    return is_deeply_hashable<std::conditional_t<std::is_same_v<Element, T>, NoInput, Element>>();
  } else {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return (is_deeply_hashable<std::remove_cv_t<std::tuple_element_t<I, T>>>() && ...);
    }
    (std::make_index_sequence<std::tuple_size_v<T>>{});
  }
}

template <class T>
using is_tabulable =
    mp::mp_bool<std::semiregular<T> && (is_known_by_bytes<T> || is_deeply_hashable<T>())>;

template <class T>
concept NumberSequence = requires(const T& value) {
  std::size(value);
  requires std::is_arithmetic_v<std::remove_pointer_t<decltype(std::data(value))>>;
};

// What a value holds on the heap, roughly.
template <class T>
std::size_t heap_bytes(const T& value) {
  std::size_t bytes = 0;
  if constexpr (requires { value.get_allocator(); }) {
    bytes = std::size(value) * sizeof(typename T::value_type);
    if constexpr (requires { value.capacity(); }) {
      bytes = value.capacity() > T().capacity() ? value.capacity() * sizeof(value[0]) + 16 : 0;
    } else {
      bytes += 48 * std::size(value);  // a node for each
    }
    if constexpr (!NumberSequence<T>) {
      for (const auto& part : value) bytes += heap_bytes(part);
    }
  }
  return bytes;
}

// The columns of one type, in blocks that never move.
template <class T>
class ColumnPool {
 public:
  ColumnPool(std::size_t rows, bool can_fail) : rows_(rows), flags_(can_fail ? rows : 0) {}

  [[nodiscard]] T* values(BehaviourId id) const {
    return &blocks_[id >> shift_].values[within(id) * rows_];
  }

  [[nodiscard]] std::uint8_t* failures(BehaviourId id) const {
    return &blocks_[id >> shift_].failures[within(id) * flags_];
  }

  // Makes room for one more, and gives the bytes that this took.
  std::size_t reserve(BehaviourId id) {
    if (id >> shift_ < blocks_.size()) return 0;
    // NOLINTBEGIN(modernize-avoid-c-arrays): a vector would pack bools
    blocks_.push_back({std::make_unique<T[]>((rows_ << shift_) + 1),
                       std::make_unique<std::uint8_t[]>((flags_ << shift_) + 1)});
    // NOLINTEND(modernize-avoid-c-arrays)
    return (rows_ * sizeof(T) + flags_) << shift_;
  }

  // The number of the column that has just been written.
  BehaviourId settle(Numbering& numbers, std::size_t& bytes) const {
    const BehaviourId next = numbers.next();
    const std::span<const T> own(values(next), rows_);
    const auto hash = [&] {
      std::uint64_t sum = hash_bytes(failures(next), flags_);
      if constexpr (is_known_by_bytes<T>) {
        return sum + hash_bytes(own.data(), own.size_bytes());
      } else {
        for (const T& value : own) sum = (sum + hash_one(value)) * 0x9e3779b97f4a7c15U;
        return sum;
      }
    };
    const BehaviourId id = numbers.settle(hash, [&](BehaviourId other) {
      if (std::memcmp(failures(next), failures(other), flags_) != 0) return false;
      if constexpr (is_known_by_bytes<T>) {
        return std::memcmp(own.data(), values(other), own.size_bytes()) == 0;
      } else {
        return std::equal(own.begin(), own.end(), values(other));
      }
    });
    for (std::size_t i = 0; id == next && i < rows_; ++i) bytes += heap_bytes(own[i]);
    return id;
  }

 private:
  struct Block {
    std::unique_ptr<T[]> values;               // NOLINT(modernize-avoid-c-arrays)
    std::unique_ptr<std::uint8_t[]> failures;  // NOLINT(modernize-avoid-c-arrays)
  };

  static std::uint64_t hash_one(const T& value) {
    if constexpr (requires {
                    requires std::integral<std::remove_cvref_t<decltype(*std::data(value))>>;
                  }) {
      return hash_bytes(std::data(value), std::size(value) * sizeof(*std::data(value))) +
             std::size(value);
    } else {
      return deep_hash(value);
    }
  }

  [[nodiscard]] std::size_t within(BehaviourId id) const { return id & ((1U << shift_) - 1); }

  std::size_t rows_;
  std::size_t flags_;
  std::size_t shift_ = std::bit_width(32768 / (rows_ * sizeof(T) + 1));
  std::vector<Block> blocks_;
};

// Whether a nonterminal has values that can be compared, and needs nothing but the input.
template <class G, class Input, class N>
constexpr bool has_column() {
  if constexpr (is_function<N>) {
    return false;
  } else {
    constexpr auto lacks = Offer<output_t<G>, Input, Execution>::lacks(rules_t<G>{});
    constexpr auto symbols = table_storage<G>.nonterminals.size();
    return is_tabulable<value_t<N>>::value &&
           first_lack<symbols>(rule_table<G>, id_of<G, N>, lacks).second == Lack::none;
  }
}

template <class G, class Input>
class Columns final : public Behaviours {
  using Types = mp::mp_copy_if<column_types_t<G>, is_tabulable>;
  using Output = output_t<G>;

 public:
  // Both arguments must outlive it. `steps` is as for `Batch`.
  Columns(const RuleTable& table, const std::vector<Input>& all, std::size_t steps)
      : Behaviours(all.size(), mp::mp_size<Types>::value),
        table_(table),
        inputs_(all),
        steps_(steps),
        pools_(make_pools(Types{})) {
    // A nonterminal that only lazy children lead to may count on a guard above it.
    compares_[0] = true;
    for (bool changed = true; std::exchange(changed, false);) {
      mp::mp_for_each<mp::mp_iota_c<rule_count<G>>>([&](auto id) {
        using R = rule_t<G, id()>;
        if (compares_[id_of<G, typename R::result>])
          changed = mark_eager(typename R::arguments{}) || changed;
      });
    }
  }

  [[nodiscard]] bool compares(NonterminalId symbol) const override { return compares_[symbol]; }

  [[nodiscard]] bool has_bits(NonterminalId symbol) const override {
    return !can_fail && table_.nonterminals[symbol].is_boolean;
  }

  BehaviourId of(const Recipe& recipe, Spelling spell) override {
    return dispatch<BehaviourId>(
        rules_where<G, mp::mp_quote<gives_column>>{}, table_.rules[recipe.node.rule].origin,
        [&](auto rule) { return this->template make<rule()>(recipe, spell); });
  }

  void extension([[maybe_unused]] BehaviourId id, [[maybe_unused]] Bits& bits) const override {
    if constexpr (std::is_same_v<Output, bool>) {
      if (bits.size() != inputs) bits = Bits(inputs);
      for (std::size_t i = 0; const bool value : outputs(id).values) bits.set(i++, value);
    }
  }

  [[nodiscard]] bool has_outputs(NonterminalId symbol) const override {
    return with_type(
        symbol, []<class N>(mp::mp_identity<N>) { return std::is_same_v<value_t<N>, Output>; });
  }

  [[nodiscard]] bool fails(NonterminalId symbol, BehaviourId id) const override {
    return with_type(symbol, [&]<class N>(mp::mp_identity<N>) {
      if constexpr (has_column<G, Input, N>()) return fails<N>(id);
      return false;
    });
  }

  void show(BehaviourId id, std::vector<std::string_view>& values) const override {
    const BatchOutputs<Output> all = outputs(id);
    values.resize(inputs);
    for (std::size_t i = 0; i < inputs; ++i)
      values[i] = all.failed(i) ? std::string_view() : bytes_of(all.values[i]);
  }

  [[nodiscard]] BatchOutputs<Output> outputs(BehaviourId id) const {
    const auto& pool = std::get<ColumnPool<Output>>(pools_);
    return {0, {pool.values(id), inputs}, {pool.failures(id), can_fail ? inputs : 0}};
  }

  // The behaviour that has these values, if `show` serves them.
  template <class Observed>
  BehaviourId observe(const std::vector<Observed>& values) {
    if constexpr ((std::is_same_v<Observed, Output> && NumberSequence<Output>) ||
                  (std::is_integral_v<Observed> && std::is_integral_v<Output>)) {
      return fill<Output>(
          [&](std::size_t row) { return std::optional(static_cast<Output>(values[row])); });
    }
    return no_behaviour;
  }

 private:
  static constexpr bool can_fail = may_stop<G>();

  template <class Id>
  using gives_column = mp::mp_bool<has_column<G, Input, typename rule_t<G, Id::value>::result>()>;

  template <class A>
  static constexpr bool may_be_column() {
    if constexpr (Argument<A>::role == Role::eager || Argument<A>::role == Role::lazy) {
      return has_column<G, Input, typename Argument<A>::subject>();
    }
    return false;
  }

  template <class Test>
  static bool with_type(NonterminalId symbol, const Test& test) {
    using All = nonterminals_t<G>;
    return mp::mp_with_index<mp::mp_size<All>>(
        symbol, [&](auto id) { return test(mp::mp_identity<mp::mp_at_c<All, id()>>{}); });
  }

  static std::string_view bytes_of(const Output& value) {
    if constexpr (NumberSequence<Output>) {
      if (std::size(value) == 0) return "";
      return {reinterpret_cast<const char*>(std::data(value)),
              std::size(value) * sizeof(*std::data(value))};
    }
    return {reinterpret_cast<const char*>(&value), sizeof value};
  }

  template <class... T>
  [[nodiscard]] std::tuple<ColumnPool<T>...> make_pools(TypeList<T...> /*types*/) const {
    return {ColumnPool<T>(inputs, can_fail)...};
  }

  template <class... A>
  bool mark_eager(TypeList<A...> /*arguments*/) {
    const std::array before = compares_;
    [[maybe_unused]] const auto mark = [&](bool is_eager, std::size_t id) {
      if (is_eager) compares_[id] = true;
    };
    (mark(Argument<A>::role == Role::eager && may_be_column<A>(),
          id_of<G, typename Argument<A>::subject>),
     ...);
    return compares_ != before;
  }

  // Has `write(values, failures)` make a column, and gives its number.
  template <class T, class Write>
  BehaviourId add(const Write& write) {
    auto& pool = std::get<ColumnPool<T>>(pools_);
    Numbering& numbers = numbers_[mp::mp_find<Types, T>::value];
    stored_bytes_ += pool.reserve(numbers.next());
    write(pool.values(numbers.next()), pool.failures(numbers.next()));
    return pool.settle(numbers, stored_bytes_);
  }

  // The same for a column of `value(row)`.
  template <class T, class Value>
  BehaviourId fill(const Value& value) {
    return add<T>([&](T* __restrict out, [[maybe_unused]] std::uint8_t* failed) {
      for (std::size_t row = 0, rows = inputs; row < rows; ++row) {
        auto made = value(row);
        if constexpr (can_fail) failed[row] = made ? 0 : 1;
        out[row] = made ? *std::move(made) : T{};
      }
    });
  }

  template <class N, class Place>
  [[nodiscard, gnu::always_inline]] std::optional<value_t<N>> run(Place place,
                                                                  std::size_t row) const {
    if constexpr (can_fail) {
      Execution execution(steps_);
      return execute_at<G, N>(place, static_cast<const Input&>(inputs_[row]), execution);
    } else {
      return evaluate_at<G, N>(place, static_cast<const Input&>(inputs_[row]));
    }
  }

  template <class N>
  [[gnu::noinline]] BehaviourId interpret(const Expression& subtree) {
    return fill<value_t<N>>(
        [&, root = root_of<G>(subtree)](std::size_t row) { return run<N>(root, row); });
  }

  template <std::size_t Rule>
  BehaviourId make(const Recipe& recipe, Spelling spell) {
    using Children = mp::mp_copy_if<typename rule_t<G, Rule>::arguments, is_child_argument>;
    return make<Rule>(recipe, spell, Children{},
                      std::make_index_sequence<mp::mp_size<Children>::value>{});
  }

  template <std::size_t Rule, class... A, std::size_t... I>
  [[gnu::noinline]] BehaviourId make(const Recipe& recipe, [[maybe_unused]] Spelling spell,
                                     TypeList<A...> /*children*/,
                                     std::index_sequence<I...> /*order*/) {
    using R = rule_t<G, Rule>;
    using N = typename R::result;
    if constexpr (!(may_be_column<A>() && ...)) {
      return interpret<N>(spell());
    } else if constexpr (R::kind == RuleKind::unit &&
                         (std::is_same_v<value_t<N>, value_t<typename Argument<A>::subject>> &&
                          ...)) {
      return recipe.children[0];
    } else if constexpr (!can_fail && takes_columns<R>(typename R::arguments{})) {
      return add<value_t<N>>([&](value_t<N>* out, std::uint8_t* /*failed*/) {
        rule_at<G, Rule>.function.on_columns(
            std::span(out, inputs),
            std::span<const value_t<A>>(pool_of<A>().values(recipe.children[I]), inputs)...);
      });
    } else {
      // Only the primitive knows whether it would call a lazy child that fails.
      if constexpr (((Argument<A>::role == Role::lazy) || ...)) {
        if (recipe.compared != (1U << sizeof...(A)) - 1 ||
            ((Argument<A>::role == Role::lazy && fails<A>(recipe.children[I])) || ...))
          return interpret<N>(spell());
      }
      const std::tuple columns{static_cast<const value_t<typename Argument<A>::subject>*>(
          pool_of<A>().values(recipe.children[I]))...};
      [[maybe_unused]] const std::array<const std::uint8_t*, sizeof...(A)> failures{
          pool_of<A>().failures(recipe.children[I])...};
      Cursor<G> node{&recipe.node};
      if constexpr (has_families<G>) node.rules = table_.rules.data();
      using Row = RowCursor<Cursor<G>, Rule, consumes_children<R>(typename R::arguments{}),
                            std::remove_const_t<decltype(columns)>>;
      return fill<value_t<N>>([&](std::size_t row) -> std::optional<value_t<N>> {
        if (can_fail && ((failures[I][row] != 0) || ...)) return std::nullopt;
        return run<N>(Row{node, columns, row}, row);
      });
    }
  }

  template <class A>
  [[nodiscard]] const auto& pool_of() const {
    return std::get<ColumnPool<value_t<typename Argument<A>::subject>>>(pools_);
  }

  template <class A>
  [[nodiscard]] bool fails(BehaviourId id) const {
    return can_fail && std::memchr(pool_of<A>().failures(id), 1, inputs) != nullptr;
  }

  const RuleTable& table_;
  const std::vector<Input>& inputs_;
  std::size_t steps_;
  mp::mp_rename<mp::mp_transform<ColumnPool, Types>, std::tuple> pools_;
  std::array<bool, table_storage<G>.nonterminals.size()> compares_{};
};

}  // namespace mentalese::detail
