#pragma once

#include <cstdint>
#include <functional>

/// Cooperative cancellation. Some input can make almost any loop of the solver run for hours, so each loop
/// calls `report_work`, which throws once the thread has been asked to stop.
namespace assay::tesl {

/// Thrown when the thread's stop condition holds. The interrupted solver may be left in an inconsistent
/// state, but the instants that it has finished can still be read.
struct SolverStopped {};

using StopCondition = std::function<bool()>;

/// Sets the stop condition of this thread for its lifetime, in place of any outer one. An empty condition
/// never holds.
class StopScope {
 public:
  explicit StopScope(StopCondition condition);
  StopScope(const StopScope&) = delete;
  StopScope& operator=(const StopScope&) = delete;
  ~StopScope();

 private:
  StopCondition outer_;
};

/// Returns this thread's condition, so that another thread can poll it during a call into a library.
StopCondition stop_condition();

/// Throws SolverStopped if the condition holds.
void check_for_stop();

/// Calls `check_for_stop` once in every 1024 units of work. One unit takes up to about a microsecond.
inline void report_work(std::uint64_t units = 1) {
  constexpr std::uint64_t units_between_checks = 1024;
  thread_local std::uint64_t unchecked = 0;
  unchecked += units;
  if (unchecked < units_between_checks) return;
  unchecked = 0;
  check_for_stop();
}

}  // namespace assay::tesl
