#pragma once

#include <cstdint>
#include <functional>

/// Cooperative cancellation. Almost any loop of the solver can be made to take hours by some input, so each
/// of them reports its work here, and this throws once the thread has been asked to stop.
namespace assay::tesl {

/// Whatever was at work may be left half changed. Its finished instants can still be read.
struct Stopped {};

using StopCondition = std::function<bool()>;

/// While it lives, its thread obeys that condition, and no outer one. An empty condition never holds.
class StopScope {
 public:
  explicit StopScope(StopCondition condition);
  StopScope(const StopScope&) = delete;
  StopScope& operator=(const StopScope&) = delete;
  ~StopScope();

 private:
  StopCondition outer_;
};

/// That of this thread, for another thread that watches over a call into a library.
StopCondition stop_condition();

/// Throws Stopped if the condition holds.
void check_for_stop();

/// The same, but it looks only once in a while. A unit of work takes up to about a microsecond.
inline void report_work(std::uint64_t units = 1) {
  constexpr std::uint64_t units_between_looks = 1024;
  thread_local std::uint64_t unchecked = 0;
  unchecked += units;
  if (unchecked < units_between_looks) return;
  unchecked = 0;
  check_for_stop();
}

}  // namespace assay::tesl
