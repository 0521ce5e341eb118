// Keeps a solver's `Summary`, and talks to the progress callback.
#pragma once

#include <atomic>
#include <chrono>
#include <optional>
#include <thread>

#include "sfumato/summary.hpp"

namespace sfumato {

class Monitor {
 public:
  explicit Monitor(int max_iterations, ProgressCallback progress = {});

  /// Adds `offset` to every energy reported, for solvers that work in other units than their caller.
  void set_energy_offset(double offset) { offset_ = offset; }
  /// The energy before the first iteration.
  void start(double energy) {
    if (!cancelled_) summary_.energy = energy + offset_;
  }
  /// Ends an iteration.
  void record(double energy);
  /// The first reason given stands.
  void stop(StopReason reason);

  [[nodiscard]] bool done() const { return reason_ || summary_.iterations >= max_iterations_; }
  [[nodiscard]] int iterations() const { return summary_.iterations; }
  [[nodiscard]] int max_iterations() const { return max_iterations_; }
  /// For inner loops, which may ask as often as they like and from any thread: the callback runs only if it is due, and
  /// only on the thread that made the monitor.
  [[nodiscard]] bool cancelled();

  [[nodiscard]] Summary summary() const;

 private:
  using Clock = std::chrono::steady_clock;

  void report();

  int max_iterations_;
  ProgressCallback progress_;
  double offset_ = 0;
  Summary summary_;
  std::optional<StopReason> reason_;
  std::atomic<bool> cancelled_ = false;
  std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point started_ = Clock::now();
  Clock::time_point reported_ = started_;
};

}  // namespace sfumato
