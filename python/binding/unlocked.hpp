// Runs the library without the GIL, taking it back only to report progress and to look for signals.
#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <thread>

#include "sfumato/summary.hpp"

namespace sfumato::python {

/// Releases the GIL for its lifetime.
class Unlocked {
 public:
  Unlocked() : state_(PyEval_SaveThread()) {}
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() { lock(); }

  /// `report` is None, or takes the three numbers of a `Progress` and returns whether to go on. What it or a signal
  /// handler raises ends the call.
  [[nodiscard]] ProgressCallback callback(nanobind::handle report) {
    return [this, report](const Progress& progress) {
      // Getting the GIL from a busy thread takes 5 ms, which is many iterations on a small image.
      if (report.is_none() && Clock::now() - polled_ < std::chrono::milliseconds(40)) return true;
      lock();
      const Release release{*this};
      PyObject* answer = enter_python([&]() -> PyObject* {
        if (PyErr_CheckSignals() != 0) return nullptr;
        if (report.is_none()) return Py_NewRef(Py_True);
        return PyObject_CallFunction(report.ptr(), "iid", progress.iteration, progress.max_iterations, progress.energy);
      });
      if (answer == nullptr) throw nanobind::python_error();
      return nanobind::steal(answer).is(Py_True);
    };
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct Release {
    Unlocked& owner;
    ~Release() {
      owner.state_ = PyEval_SaveThread();
      owner.polled_ = Clock::now();
    }
  };

  // On shutdown, Python before 3.14 ends a daemon thread that asks for the GIL by unwinding its stack, which aborts the
  // process at the first destructor. Nothing else unwinds out of Python, so such a thread waits here for the exit.
  template <class Call>
  static auto enter_python(const Call& call) -> decltype(call()) {
    try {
      return call();
    } catch (...) {
      while (true) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  }

  void lock() {
    enter_python([this] { PyEval_RestoreThread(state_); });
  }

  PyThreadState* state_;
  Clock::time_point polled_ = Clock::now();
};

/// Returns `work(callback)`, run without the GIL. See `Unlocked::callback` for `report`.
template <class Work>
auto run_unlocked(nanobind::handle report, const Work& work) {
  Unlocked unlocked;
  return work(unlocked.callback(report));
}

/// Returns `work()`, run without the GIL.
template <class Work>
auto run_unlocked(const Work& work) {
  const Unlocked unlocked;
  return work();
}

}  // namespace sfumato::python
