#include "coordinator/cost_forecast.h"

#include <algorithm>

namespace assay::coordinator {
namespace {

constexpr WorkStreamId max_sampled_streams = 8;
constexpr Seconds trial_time{1};

CostForecast forecast_stream(Job& job, WorkStreamId stream, JobRunner& runner, Seconds budget) {
  std::optional<WorkEstimate> estimate = job.estimate_work(stream);
  if (!estimate) return {0, Seconds{0}};
  const bool waits_for_another_stream = estimate->unit_limit <= job.position(stream);
  if (estimate->long_units_per_thread || waits_for_another_stream) return {};
  runner.prepare(stream, job.make_payload(stream, {job.position(stream), 1}));
  ThreadTeam one_core(1);
  const std::atomic<bool> never{false};

  const Stopwatch trial;
  for (; estimate && trial.elapsed() < budget / 2; estimate = job.estimate_work(stream)) {
    const std::uint64_t first = job.position(stream);
    const UnitRange units{first, std::min({std::max(first, estimate->min_units_per_thread),
                                           estimate->unit_limit - first, estimate->max_batch_size})};
    job.merge_result(stream, units, runner.run(units, job.make_payload(stream, units), {one_core, never}));
  }
  const auto made = static_cast<double>(job.position(stream));
  if (estimate && !estimate->expected_units) return {};
  const double needed = estimate ? *estimate->expected_units : made;
  return {needed, trial.elapsed() * needed / made};
}

}  // namespace

CostForecast forecast_cost(Job& job) {
  const std::unique_ptr<JobRunner> runner = make_job_runner(job.kind(), job.description());
  const WorkStreamId streams = job.stream_count();
  const WorkStreamId samples = std::min(streams, max_sampled_streams);
  const double weight = static_cast<double>(streams) / samples;
  CostForecast all{0, Seconds{0}};
  for (WorkStreamId i = 0; i < samples; ++i) {
    const CostForecast one =
        forecast_stream(job, static_cast<WorkStreamId>((i + 0.5) * weight), *runner, trial_time / samples);
    if (!one.units) return {};
    *all.units += *one.units * weight;
    *all.core_time += *one.core_time * weight;
  }
  return all;
}

}  // namespace assay::coordinator
