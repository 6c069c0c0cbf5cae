#pragma once

// Long work runs on a thread of its own, while the caller's shows progress and hears Ctrl-C.

#include <atomic>
#include <chrono>
#include <future>
#include <optional>

#include <mentalese/python.hpp>

namespace mentalese::python::detail {

struct Watch {
  std::atomic<bool> stop = false;
  std::atomic<double> share = 0;

  // For work that has nothing to show until it ends.
  void check() const {
    if (stop) throw Error("interrupted");
  }
};

// A Python error that the library has wrapped reaches the caller as it was raised.
inline void rethrow_python_cause(const std::exception& error) try {
  std::rethrow_if_nested(error);
} catch (const py::error_already_set&) {
  throw;
} catch (const std::exception& cause) {
  rethrow_python_cause(cause);
}

// `progress(share)` is called now and then. After Ctrl-C, work that can stop gives what it has.
template <class Work>
auto watched(const py::object& progress, const Work& work) {
  Watch watch;
  auto result = std::async(std::launch::async, [&] {
    const py::gil_scoped_acquire lasting_state;
    const py::gil_scoped_release unlocked;
    return work(watch);
  });
  const auto is_ready = [&] {
    const py::gil_scoped_release unlocked;
    return result.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
  };
  std::optional<py::error_already_set> raised;
  while (!is_ready()) {
    try {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      progress(watch.share.load());
    } catch (const py::error_already_set& error) {
      raised = error;
      watch.stop = true;
    }
  }
  if (raised && !raised->matches(PyExc_KeyboardInterrupt)) throw py::error_already_set(*raised);
  try {
    if (raised) progress.attr("interrupted") = true;
    return result.get();
  } catch (const Error& error) {
    if (raised) throw py::error_already_set(*raised);
    rethrow_python_cause(error);
    throw;
  }
}

}  // namespace mentalese::python::detail
