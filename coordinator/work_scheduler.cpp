#include "coordinator/work_scheduler.h"

#include <algorithm>
#include <cmath>

namespace assay::coordinator {
namespace {

/// A crash loses this much work per worker. It is about 1000 times the overhead of a lease.
constexpr Seconds default_lease_time{0.5};
/// Near the end of a stream, leases shrink to this duration, so that the workers finish together.
constexpr Seconds min_lease_time{0.05};
/// A batch is at most this many times as large as the last measured one, which may have missed the slow
/// units.
constexpr double max_batch_growth = 64;
/// A worker stays on a stream for up to this many times as long as it took to prepare the stream.
constexpr double work_per_preparation = 20;
/// With more workers, leases grow in proportion, so that the coordinator grants no more leases per second.
constexpr double max_workers_at_default_lease_time = 1000;

}  // namespace

WorkScheduler::WorkScheduler(Campaign& campaign, unsigned worker_count)
    : campaign_(campaign),
      admitted_stream_counts_(campaign.jobs.size()),
      affinities_(worker_count),
      lease_time_scale_(std::max(1.0, worker_count / max_workers_at_default_lease_time)) {
  for (std::uint32_t job = 0; job < admitted_stream_counts_.size(); ++job) admit_new_streams(job);
}

std::size_t WorkScheduler::unfinished_job_count() const {
  std::size_t count = 0;
  for (auto stream = streams_.begin(); stream != streams_.end();
       stream = streams_.lower_bound({stream->first.job + 1}))
    ++count;
  return count;
}

void WorkScheduler::admit_new_streams(std::uint32_t job) {
  const Job& owner = campaign_.job({job});
  for (WorkStreamId& stream = admitted_stream_counts_[job]; stream < owner.stream_count(); ++stream) {
    if (owner.is_finished(stream)) continue;
    // The service before a restart is not known. Streams with fewer merged units should go first.
    streams_[{job, stream}] = {.service_time = Seconds{1e-6} * std::log1p(owner.position(stream))};
    requeue({job, stream}, {});
  }
}

void WorkScheduler::requeue(WorkStreamKey key, Seconds more_service) {
  const auto state = streams_.find(key);
  if (state == streams_.end()) return;
  Seconds& service = state->second.service_time;
  likely_.erase({service, key});
  speculative_.erase({service, key});
  service += more_service;
  if (campaign_.job(key).is_finished(key.stream)) {
    streams_.erase(state);
  } else {
    likely_.emplace(service, key);
  }
}

std::optional<WorkAssignment> WorkScheduler::propose(proto::PeerId worker, unsigned threads) {
  const WorkerAffinity& affinity = affinities_[worker];
  if (affinity.remaining_time > Seconds{0} && streams_.contains(*affinity.key)) {
    if (auto assignment = make_assignment(*affinity.key, Demand::Likely, affinity, threads))
      return assignment;
  }
  while (!likely_.empty()) {
    if (auto assignment = make_assignment(likely_.begin()->second, Demand::Likely, affinity, threads))
      return assignment;
    speculative_.insert(likely_.extract(likely_.begin()));
  }
  while (!speculative_.empty()) {
    const WorkStreamKey key = speculative_.begin()->second;
    if (auto assignment = make_assignment(key, Demand::Speculative, affinity, threads)) return assignment;
    speculative_.erase(speculative_.begin());
    if (campaign_.job(key).is_finished(key.stream)) streams_.erase(key);
  }
  return std::nullopt;
}

std::optional<WorkAssignment> WorkScheduler::make_assignment(WorkStreamKey key, Demand demand,
                                                             const WorkerAffinity& affinity,
                                                             unsigned threads) {
  Job& job = campaign_.job(key);
  const std::optional<WorkEstimate> estimate = job.estimate_work(key.stream);
  if (!estimate) return std::nullopt;
  PendingUnits pending = campaign_.unit_tracker(key).first_open();
  const auto first = static_cast<double>(pending.units.first);
  const double likely_end =
      std::max(estimate->expected_units.value_or(static_cast<double>(estimate->unit_limit)),
               static_cast<double>(job.position(key.stream) + 1));
  if (pending.units.first >= estimate->unit_limit || (demand == Demand::Likely && first >= likely_end))
    return std::nullopt;

  const StreamState& state = streams_.at(key);
  const bool is_prepared = affinity.key == key;
  const Throughput throughput =
      is_prepared ? affinity.throughput
                  : Throughput{state.per_thread.units_per_second * threads, state.per_thread.units * threads};
  const auto units_in = [&](Seconds time) {
    return throughput.units_per_second * lease_time_scale_ * time.count();
  };
  const double workers_per_stream =
      std::max(1.0, static_cast<double>(affinities_.size()) / static_cast<double>(streams_.size()));
  const double fair_share = (likely_end - first) / workers_per_stream;
  const double wanted =
      std::min(std::clamp(fair_share, units_in(min_lease_time),
                          units_in(std::clamp(state.service_time, min_lease_time, default_lease_time))),
               max_batch_growth * static_cast<double>(throughput.units));
  pending.units.count =
      std::min({std::max(static_cast<std::uint64_t>(wanted), estimate->min_units_per_thread * threads),
                pending.units.count, estimate->unit_limit - pending.units.first, estimate->max_batch_size});
  if (estimate->long_units_per_thread)
    pending.units.count = std::min(pending.units.count, *estimate->long_units_per_thread * threads);

  const Seconds work = throughput.units > 0
                           ? Seconds{static_cast<double>(pending.units.count) / throughput.units_per_second}
                           : default_lease_time;
  return WorkAssignment{key, pending, work + (is_prepared ? Seconds{0} : state.preparation_time),
                        !estimate->long_units_per_thread, estimate->group_demand};
}

void WorkScheduler::commit(proto::PeerId worker, const WorkAssignment& assignment) {
  campaign_.unit_tracker(assignment.key).mark_leased(assignment.pending.units);
  if (affinities_[worker].key != assignment.key) affinities_[worker] = {assignment.key};
  affinities_[worker].charged_time = assignment.expected_time;
  requeue(assignment.key, assignment.expected_time);
}

void WorkScheduler::record_result(const proto::LeaseResult& result) {
  const WorkStreamKey key = WorkStreamKey::of(result.batch);
  const proto::ResourceUsage& usage = result.usage;
  const std::uint64_t units = result.batch.units.count;
  const Throughput throughput{static_cast<double>(units) / std::max(usage.work_seconds, 1e-6), units};
  const Seconds preparation{usage.compile_seconds};

  WorkerAffinity& affinity = affinities_[usage.worker];
  requeue(key, Seconds{usage.work_seconds} - affinity.charged_time);
  if (const auto found = streams_.find(key); found != streams_.end()) {
    StreamState& state = found->second;
    state.per_thread = {throughput.units_per_second / usage.threads, units / usage.threads + 1};
    if (affinity.throughput.units == 0) {
      state.preparation_time = preparation;
      affinity.remaining_time =
          std::max(min_lease_time, std::min(2 * state.service_time, work_per_preparation * preparation));
    }
  }
  affinity.remaining_time -= Seconds{usage.work_seconds};
  affinity.throughput = throughput;
  for (const WorkStreamId dependent : campaign_.job(key).dependents_of(key.stream))
    requeue({key.job, dependent}, {});
  admit_new_streams(key.job);
}

void WorkScheduler::reopen_units(WorkStreamKey key, const PendingUnits& pending) {
  if (!campaign_.job(key).is_finished(key.stream)) campaign_.unit_tracker(key).reopen(pending);
  requeue(key, {});
}

}  // namespace assay::coordinator
