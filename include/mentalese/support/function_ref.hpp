#pragma once

#include <type_traits>

namespace mentalese {
namespace detail {

template <class Function, class Reference, class Result, class... Arguments>
concept Referable = !std::is_same_v<Function, Reference> &&
                    std::is_invocable_r_v<Result, const Function&, const Arguments&...>;

}  // namespace detail

/// A non-owning reference to a callable. It must not outlive what it refers to.
template <class Signature>
class FunctionRef;

template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  /// Refers to `function`.
  template <detail::Referable<FunctionRef, Result, Arguments...> Function>
  constexpr FunctionRef(const Function& function)
      : function_(&function), call_([](const void* erased, const Arguments&... arguments) {
          return static_cast<Result>((*static_cast<const Function*>(erased))(arguments...));
        }) {}

  /// Calls the function.
  Result operator()(const Arguments&... arguments) const { return call_(function_, arguments...); }

 private:
  const void* function_;
  Result (*call_)(const void*, const Arguments&...);
};

}  // namespace mentalese
