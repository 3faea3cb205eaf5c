#include "worker/lease_executor.h"

#include <algorithm>
#include <ctime>
#include <utility>

#include "kernel/support/parallel/process_limits.h"
#include "kernel/support/stopwatch.h"

namespace assay::worker {
namespace {

/// A runner holds compiled machine code, so a campaign of a thousand models cannot keep all runners.
constexpr std::size_t max_cached_runners = 16;

/// The rest of the memory is left for code, buffers and other programs.
constexpr double usable_memory_fraction = 0.8;
constexpr double bytes_for_code = 100e6;

}  // namespace

LeaseExecutor::LeaseExecutor(unsigned ranks_on_node, GroupConnector connect_group)
    : default_threads_(available_threads(ranks_on_node)),
      connect_group_(std::move(connect_group)),
      checkpoints_({[this](const KeptWork& kept) { post(kept); },
                    [this](const std::string& reason) { post(proto::CheckpointFailure{reason}); }}),
      runners_(max_cached_runners) {
  const double share = static_cast<double>(available_memory()) / ranks_on_node;
  memory_ = static_cast<std::uint64_t>(std::max(usable_memory_fraction * share - bytes_for_code, share / 10));
}

Bytes LeaseExecutor::take_progress_report() {
  const std::scoped_lock lock(report_mutex_);
  return std::exchange(report_, {});
}

std::vector<proto::Message> LeaseExecutor::take_messages() {
  const std::scoped_lock lock(report_mutex_);
  return std::exchange(messages_, {});
}

void LeaseExecutor::post(proto::Message message) {
  const std::scoped_lock lock(report_mutex_);
  messages_.push_back(std::move(message));
}

JobRunner& LeaseExecutor::runner_for(std::uint32_t job) {
  return *runners_.find_or_add(job, [&] {
    const proto::JobSetup& setup = setups_.at(job);
    return make_job_runner(setup.kind, setup.description);
  });
}

proto::LeaseResult LeaseExecutor::execute(const proto::Lease& lease, const std::atomic<bool>& cancelled) {
  const Stopwatch stopwatch;
  if (lease.setup) setups_.try_emplace(lease.batch.job, *lease.setup);
  if (const unsigned threads = setups_.at(lease.batch.job).threads; !team_)
    team_.emplace(threads > 0 ? threads : default_threads_);
  JobRunner& runner = runner_for(lease.batch.job);
  runner.prepare(lease.batch.stream, lease.payload);
  const Seconds preparing = stopwatch.elapsed();

  const auto report_progress = [&](Bytes report) {
    const std::scoped_lock lock(report_mutex_);
    if (lease.member == 0) report_ = std::move(report);
  };
  const std::unique_ptr<Communicator> communicator =
      lease.group.empty() ? nullptr : connect_group_(lease, cancelled);
  WorkerGroup group{communicator.get(), &checkpoints_, setups_.at(lease.batch.job).has_other_workers};
  Seconds next_request_time{0};
  // A lease of several units is not regrouped, because its finished units would be lost.
  if (group.has_other_workers && lease.member == 0 && lease.batch.units.count == 1) {
    group.request_workers = [&] {
      if (stopwatch.elapsed() < next_request_time) return;
      next_request_time = stopwatch.elapsed() + std::min(stopwatch.elapsed(), proto::heartbeat_interval);
      post(proto::WorkerRequest{});
    };
  }
  Bytes payload =
      runner.run(lease.batch.units, lease.payload, {*team_, cancelled, memory_, report_progress, group});
  take_progress_report();
  return {lease.id,
          lease.batch,
          std::move(payload),
          {.threads = team_->size(),
           .work_seconds = (stopwatch.elapsed() - preparing).count(),
           .compile_seconds = preparing.count(),
           .cpu_seconds = static_cast<double>(std::clock()) / CLOCKS_PER_SEC,
           .simulator = runner.simulator_used()}};
}

}  // namespace assay::worker
