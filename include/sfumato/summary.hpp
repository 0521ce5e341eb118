// What a solver reports while it runs and when it ends.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

namespace sfumato {

enum class StopReason {
  converged,       ///< An iteration gained less than the tolerance.
  max_iterations,  ///< The iteration limit came first.
  stalled,         ///< No step lowered the energy, however tightly it was solved.
  cancelled,       ///< The progress callback returned false. The result is that of the last whole iteration.
};

[[nodiscard]] std::string_view to_string(StopReason reason);

struct Summary {
  /// The energy of the result. Lower is better.
  double energy = 0;
  /// The energy after each iteration.
  std::vector<double> energies;
  /// No answer has a lower energy than this. Only solvers that can prove a bound set it.
  std::optional<double> lower_bound;
  int iterations = 0;
  StopReason stop_reason = StopReason::converged;
  /// Wall-clock time in the solver.
  double seconds = 0;
};

struct Progress {
  /// Iterations finished so far.
  int iteration = 0;
  int max_iterations = 0;
  /// The energy after the last of them; NaN before the first.
  double energy = 0;
};

/// Called on the caller's thread after each iteration, and about every 50 ms within a long one. Return false to
/// cancel. An exception thrown here reaches the caller.
using ProgressCallback = std::function<bool(const Progress&)>;

}  // namespace sfumato
