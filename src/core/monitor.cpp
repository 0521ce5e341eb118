#include "core/monitor.hpp"

#include <limits>
#include <utility>

namespace sfumato {

std::string_view to_string(StopReason reason) {
  switch (reason) {
    case StopReason::converged: return "converged";
    case StopReason::max_iterations: return "max_iterations";
    case StopReason::stalled: return "stalled";
    case StopReason::cancelled: break;
  }
  return "cancelled";
}

Monitor::Monitor(int max_iterations, ProgressCallback progress)
    : max_iterations_(max_iterations), progress_(std::move(progress)) {}

void Monitor::record(double energy) {
  summary_.energy = energy + offset_;
  summary_.energies.push_back(summary_.energy);
  ++summary_.iterations;
  report();
}

void Monitor::stop(StopReason reason) {
  if (!reason_) reason_ = reason;
  cancelled_ = reason_ == StopReason::cancelled;
}

bool Monitor::cancelled() {
  if (progress_ && std::this_thread::get_id() == owner_ && Clock::now() - reported_ >= std::chrono::milliseconds(50))
    report();
  return cancelled_;
}

void Monitor::report() {
  if (!progress_ || reason_) return;
  const double energy = summary_.iterations > 0 ? summary_.energy : std::numeric_limits<double>::quiet_NaN();
  try {
    if (!progress_({summary_.iterations, max_iterations_, energy})) stop(StopReason::cancelled);
  } catch (...) {
    // The exception can't leave a pass until the other threads have, so they must stop too.
    stop(StopReason::cancelled);
    throw;
  }
  reported_ = Clock::now();
}

Summary Monitor::summary() const {
  Summary summary = summary_;
  summary.stop_reason = reason_.value_or(StopReason::max_iterations);
  summary.seconds = std::chrono::duration<double>(Clock::now() - started_).count();
  return summary;
}

}  // namespace sfumato
