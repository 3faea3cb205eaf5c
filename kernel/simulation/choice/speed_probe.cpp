#include "kernel/simulation/choice/speed_probe.h"

#include <algorithm>
#include <utility>

namespace assay::simulation {

WorkDone SpeedProbe::measure(Simulator& simulator, Seconds duration) {
  work_ = {};
  steps_.assign(watched_.size(), 0);
  duration_ = duration;
  polls_ = 0;
  is_over_ = false;
  stopwatch_ = {};
  const Seconds start = thread_time();
  simulator.simulate(*this, watched_);
  // In some sandboxes, the thread's clock moves only every 10 ms.
  const Seconds on_processor = thread_time() - start;
  work_.time =
      on_processor > Seconds{0} ? std::min(on_processor, stopwatch_.elapsed()) : stopwatch_.elapsed();
  work_.steps += work_.runs + static_cast<double>(std::ranges::max(steps_));
  return work_;
}

/// A scalar simulator asks whether it is cancelled only before a step, and runs may end without making one.
std::optional<std::uint64_t> SpeedProbe::next() {
  if (work_.runs > 0 && is_cancelled()) return std::nullopt;
  return next_run_++;
}

BulkRunFeed::RunRange SpeedProbe::claim() {
  next_run_ += 1024;
  return {next_run_ - 1024, next_run_};
}

void SpeedProbe::record_all(std::span<const std::uint64_t> runs, std::span<const RunOutcome> outcomes) {
  for (std::size_t i = 0; i < outcomes.size(); ++i) steps_[i % steps_.size()] += outcomes[i].steps;
  work_.runs += static_cast<double>(runs.size());
}

void SpeedProbe::record_sums(const CountingScope& /*scope*/, std::uint64_t runs,
                             std::span<const OutcomeSums> sums) {
  work_.runs += static_cast<double>(runs);
  for (std::size_t i = 0; i < sums.size(); ++i) steps_[i] += sums[i].steps;
}

/// A simulator may ask every few nanoseconds, and reading the clock that often would slow it down.
bool SpeedProbe::is_cancelled() const {
  ++polls_;
  if (polls_ > 1 && (polls_ < 16 || polls_ % 16 == 0)) is_over_ = stopwatch_.elapsed() > duration_;
  return is_over_;
}

}  // namespace assay::simulation
