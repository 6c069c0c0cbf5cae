#pragma once

#include <cstddef>
#include <memory>
#include <memory_resource>
#include <new>
#include <type_traits>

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
    T* object = ::new (memory_.allocate(sizeof(T), alignof(T))) T(make());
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

  // One large block, since the allocator hands a heap of small ones back to the system each time.
  std::pmr::monotonic_buffer_resource memory_{std::size_t{1} << 20U,
                                              std::pmr::new_delete_resource()};
  const Disposal* last_ = nullptr;
};

}  // namespace mentalese::detail
