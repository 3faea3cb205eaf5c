#include "kernel/tesl/cancellation.h"

#include <utility>

namespace assay::tesl {
namespace {

StopCondition& condition_of_thread() {
  thread_local StopCondition condition;
  return condition;
}

}  // namespace

StopScope::StopScope(StopCondition condition)
    : outer_(std::exchange(condition_of_thread(), std::move(condition))) {}
StopScope::~StopScope() { condition_of_thread() = std::move(outer_); }

StopCondition stop_condition() {
  return [&condition = condition_of_thread()] { return condition && condition(); };
}

void check_for_stop() {
  if (condition_of_thread() && condition_of_thread()()) throw SolverStopped{};
}

}  // namespace assay::tesl
