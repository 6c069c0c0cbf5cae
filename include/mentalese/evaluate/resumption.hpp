#pragma once

// Summing over the runs of an expression by resuming them. This is what the part that is compiled
// once (in `impl/`) shares with the part that is compiled for each grammar.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <mentalese/evaluate/execution.hpp>
#include <mentalese/evaluate/traces.hpp>
#include <mentalese/expression/expression.hpp>
#include <mentalese/support/function_ref.hpp>

namespace mentalese::detail {

// Holds many small objects of any types, which stay in place until all are destroyed together.
class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() {
    for (const Disposal* next = last_; next != nullptr; next = next->earlier) {
      next->destroy(next->object);
    }
  }

  // Keeps what `make()` returns, without moving it.
  template <class Make, class T = std::invoke_result_t<Make>>
  [[gnu::always_inline]] T* keep_result(const Make& make) {
    T* object = ::new (allocate<T>()) T(make());
    if constexpr (!std::is_trivially_destructible_v<T>) {
      const auto destroy = [](void* erased) { std::destroy_at(static_cast<T*>(erased)); };
      last_ = keep(Disposal{last_, object, destroy});
    }
    return object;
  }

  template <class T>
  [[gnu::always_inline]] T* keep(const T& value) {
    return keep_result([&]() -> T { return value; });
  }

  // Destroys an object now if it is the last but one that needs that, and so frees what it holds
  // while the allocator can soon use it again.
  void release(const void* object) {
    if (last_ == nullptr || last_->earlier == nullptr || last_->earlier->object != object) return;
    last_->earlier->destroy(last_->earlier->object);
    last_->earlier = last_->earlier->earlier;
  }

 private:
  struct Disposal {
    Disposal* earlier;
    void* object;
    void (*destroy)(void*);
  };

  // Large, since the allocator hands a heap of small blocks back to the system each time.
  static constexpr std::size_t block_size = std::size_t{1} << 20U;

  // `std::pmr` would cost a virtual call for each object.
  template <class T>
  void* allocate() {
    constexpr std::size_t size = (sizeof(T) + 7) / 8 * 8;
    constexpr std::size_t room = size + (alignof(T) > 8 ? alignof(T) : 0);
    if (left_ < room) grow(room);
    if constexpr (alignof(T) > 8) std::align(alignof(T), size, next_, left_);
    left_ -= size;
    return std::exchange(next_, static_cast<std::byte*>(next_) + size);
  }

  [[gnu::noinline]] void grow(std::size_t room) {
    left_ = std::max(room, block_size);
    next_ = blocks_.emplace_back(new std::byte[left_]).get();
  }

  std::vector<std::unique_ptr<std::byte[]>> blocks_;  // NOLINT(modernize-avoid-c-arrays)
  void* next_ = nullptr;
  std::size_t left_ = 0;
  Disposal* last_ = nullptr;
};

// A value of any type, which never changes, so that all the runs that have it can share it.
using Shared = const void*;

// What a value can vary with. `chance` includes calls, and `scope` the input.
enum class Reliance : std::uint8_t { nothing, scope, chance };

struct RuleTraits {
  enum class Form : std::uint8_t { primitive, branch, call, memoised_call };

  Form form = Form::primitive;
  Reliance reliance = Reliance::nothing;
  std::uint8_t eager = 0;             // a bit for each child that is evaluated beforehand
  std::optional<std::size_t> word{};  // that a call names
  std::size_t (*chosen_word)(Shared) = nullptr;  // or that its first child gives
};

// A node, with what is known of its subtree. Sites lie in the same order as their nodes.
struct Site {
  const Node* node;
  const RuleTraits* rule;
  Reliance reliance;
  Shared constant = nullptr;  // its value once known, if it relies on nothing
  std::size_t steps = 0;      // that this took

  [[nodiscard]] Site* child(std::size_t index) {
    Site* next = this + 1;
    for (; index > 0; --index) next += next->node->size;
    return next;
  }
};

// The evaluation of a node, part done. With its parents, it is all that remains to do in a call.
struct NodeTask {
  Site* site;
  Shared variables;
  const NodeTask* parent;
  const Reply* replies;
  std::uint32_t missing;  // a bit for each eager child that has no value yet
  std::uint32_t awaited;  // the child that is being evaluated
  std::array<Shared, max_arity> values;
};

// Where a primitive runs, and leaves word of what it needs if it cannot finish.
struct Workbench {
  Arena arena;
  Execution execution;
  Script script;
  Shared input = nullptr;
  std::optional<std::uint32_t> wanted_child;
  Shared wanted_variables = nullptr;
};

// A grammar's primitives, on the workbench that they were made with. Null is no value.
class Primitives {
 public:
  virtual ~Primitives() = default;

  // The value of a subtree that does not rely on chance.
  virtual Shared evaluate(const Node& root, Shared variables) = 0;
  // The value of a node whose eager children have theirs.
  virtual Shared apply(const NodeTask& task) = 0;
  // Nothing if equal inputs might yet be told apart by a primitive.
  [[nodiscard]] virtual std::optional<std::uint64_t> hash_input(Shared input) const = 0;
  [[nodiscard]] virtual bool same_input(Shared a, Shared b) const = 0;
};

struct ResumableProgram {
  std::span<const RuleTraits> rules;
  Primitives& primitives;
  Workbench& bench;  // which has the input
  Shared no_variables;
  std::span<const Expression> words;
  std::size_t word;
  std::size_t max_depth;
};

// Takes a run's output and probability, and gives the probability below which no run is wanted.
using RunRecorder = FunctionRef<double(Shared, double)>;

}  // namespace mentalese::detail
