#include "coordinator/cost_forecast.h"

#include <algorithm>
#include <future>
#include <map>

namespace assay::coordinator {
namespace {

constexpr WorkStreamId max_sampled_streams = 8;
constexpr Seconds trial_time{1};

/// Tries the streams that expect to need one long unit in all, such as a turn of solving, which is often
/// quick. A search or a pilot cannot say how many units it needs, because their results lead to further ones.
class LongUnitTrials {
 public:
  LongUnitTrials(Job& job, JobRunner& runner, Seconds budget) : job_(job), runner_(runner), budget_(budget) {}

  bool has_tried(WorkStreamId stream) const { return forecasts_.contains(stream); }

  /// The cost is known if the stream finishes within the budget.
  CostForecast forecast(WorkStreamId stream) {
    if (!has_tried(stream)) forecasts_[stream] = run(stream);
    return forecasts_[stream];
  }

  /// Tries the streams that this one waits for.
  void finish_predecessors_of(WorkStreamId stream) {
    for (WorkStreamId other = 0; other < job_.stream_count(); ++other) {
      if (std::ranges::count(job_.dependents_of(other), stream) > 0) forecast(other);
    }
  }

 private:
  CostForecast run(WorkStreamId stream) {
    const std::optional<WorkEstimate> estimate = job_.estimate_work(stream);
    if (!estimate) return {0, Seconds{0}};
    if (estimate->expected_units != 1) return {};
    const Bytes payload = job_.make_payload(stream, {0, 1});
    std::atomic<bool> is_late{false};
    const Stopwatch trial;
    std::future<Bytes> result = std::async(std::launch::async, [&] {
      ThreadTeam one_core(1);
      runner_.prepare(stream, payload);
      return runner_.run({0, 1}, payload, {one_core, is_late});
    });
    is_late = result.wait_for(budget_) != std::future_status::ready;
    if (is_late) return {};
    job_.merge_result(stream, {0, 1}, result.get());
    return job_.is_finished(stream) ? CostForecast{0, trial.elapsed()} : CostForecast{};
  }

  Job& job_;
  JobRunner& runner_;
  Seconds budget_;
  std::map<WorkStreamId, CostForecast> forecasts_;
};

CostForecast forecast_stream(Job& job, WorkStreamId stream, JobRunner& runner, Seconds budget,
                             LongUnitTrials& long_units) {
  if (long_units.has_tried(stream)) return long_units.forecast(stream);
  long_units.finish_predecessors_of(stream);
  std::optional<WorkEstimate> estimate = job.estimate_work(stream);
  if (!estimate) return {0, Seconds{0}};
  if (estimate->long_units_per_thread) return long_units.forecast(stream);
  const bool waits_for_another_stream = estimate->unit_limit <= job.position(stream);
  if (waits_for_another_stream) return {};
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
  LongUnitTrials long_units(job, *runner, trial_time / samples);
  CostForecast all{0, Seconds{0}};
  for (WorkStreamId i = 0; i < samples; ++i) {
    const CostForecast one = forecast_stream(job, static_cast<WorkStreamId>((i + 0.5) * weight), *runner,
                                             trial_time / samples, long_units);
    if (!one.units) return {};
    *all.units += *one.units * weight;
    *all.core_time += *one.core_time * weight;
  }
  return all;
}

}  // namespace assay::coordinator
