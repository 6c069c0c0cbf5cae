#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <memory_resource>
#include <new>
#include <type_traits>
#include <utility>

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
  T* keep_result(const Make& make) {
    T* object = ::new (allocate<T>()) T(make());
    if constexpr (!std::is_trivially_destructible_v<T>) {
      const auto destroy = [](void* erased) { std::destroy_at(static_cast<T*>(erased)); };
      last_ = keep(Disposal{last_, object, destroy});
    }
    return object;
  }

  template <class T>
  T* keep(const T& value) {
    return keep_result([&]() -> T { return value; });
  }

 private:
  struct Disposal {
    const Disposal* earlier;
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
    next_ = blocks_.allocate(left_);
  }

  std::pmr::monotonic_buffer_resource blocks_{std::pmr::new_delete_resource()};
  void* next_ = nullptr;
  std::size_t left_ = 0;
  const Disposal* last_ = nullptr;
};

}  // namespace mentalese::detail
