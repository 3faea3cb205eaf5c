#include "coordinator/lease_manager.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernel/support/match.h"
#include "kernel/support/version.h"

namespace assay::coordinator {
namespace {

constexpr Seconds expiry_check_interval{0.1};
constexpr Seconds heartbeat_timeout = 10 * proto::heartbeat_interval;

/// The time until a lease expires. It doubles with each expiry of the same units, so that units which are
/// simply slow do not occupy one worker after another.
Seconds lease_timeout(const WorkAssignment& assignment) {
  if (!assignment.can_expire) return Seconds::max();
  return (4 * assignment.expected_time + Seconds{2}) * std::exp2(assignment.pending.expiry_count);
}

}  // namespace

LeaseManager::LeaseManager(Campaign& campaign, proto::Transport& transport, JournalCallback journal,
                           unsigned threads)
    : campaign_(campaign),
      transport_(transport),
      journal_(std::move(journal)),
      threads_(threads),
      scheduler_(campaign, transport.peer_count()),
      workers_(transport.peer_count()) {
  campaign.state = CampaignState::Running;
  if (!is_done()) campaign.workers.assign(workers_.size(), {});
}

proto::Lease LeaseManager::ActiveLease::to_message() const {
  const auto& [key, pending, expected, can_expire] = assignment;
  return {
      .id = id, .batch = {key.job, key.stream, pending.units}, .failure_count = pending.failure_count + 1};
}

std::vector<proto::Lease> LeaseManager::outstanding_leases() const {
  std::vector<proto::Lease> leases;
  for (const WorkerState& worker : workers_) {
    if (worker.lease && !worker.lease->is_lost) leases.push_back(worker.lease->to_message());
  }
  return leases;
}

void LeaseManager::handle_message(proto::Envelope envelope) {
  const proto::PeerId from = envelope.from;
  workers_.at(from).last_heard = now_;
  match(
      envelope.message, [&](proto::Hello& hello) { on_hello(from, hello); },
      [&](proto::LeaseResult& result) { on_result(from, result); },
      [&](proto::LeaseFailure& failure) { on_failure(from, failure); },
      [&](proto::Heartbeat& heartbeat) {
        if (const std::optional<ActiveLease>& lease = workers_[from].lease;
            lease && !heartbeat.progress_report.empty())
          campaign_.job(lease->assignment.key).receive_progress(heartbeat.progress_report);
        transport_.send(from, proto::Heartbeat{});
      },
      [&](proto::Interrupt& interrupt) { interruption_ = interrupt.reason; },
      [](proto::Goodbye&) { unreachable(); }, [](proto::Lease&) { unreachable(); },
      [](proto::Stop&) { unreachable(); });
  dispatch();
}

void LeaseManager::on_hello(proto::PeerId from, const proto::Hello& hello) {
  if (hello.version != program_version()) {
    throw WorkerError(
        fmt::format("rank {} runs assay {}, but rank 0 runs {}", from, hello.version, program_version()));
  }
  if (workers_[from].threads > 0) return;
  workers_[from].threads = threads_ > 0 ? threads_ : hello.cores;
  idle_.push_back(from);
}

void LeaseManager::on_result(proto::PeerId from, proto::LeaseResult& result) {
  WorkerState& worker = workers_[from];
  if (!worker.lease || worker.lease->id != result.lease) return;
  const ActiveLease lease = *std::exchange(worker.lease, std::nullopt);
  if (!lease.is_lost) --live_lease_count_;
  worker.known_jobs.insert(result.batch.job);
  idle_.push_back(from);

  result.usage.worker = from;
  result.usage.received_at = campaign_.timing.wall_seconds;
  if (campaign_.accept_result(result)) {
    journal_(result);
  } else if (!lease.is_expired) {
    // Some of these units may still be needed.
    scheduler_.reopen_units(lease.assignment.key, {result.batch.units});
  }
  scheduler_.record_result(result);
}

/// The worker's node may be the cause of the failure. So the worker gets no more work, and its units are
/// leased to another.
void LeaseManager::on_failure(proto::PeerId from, const proto::LeaseFailure& failure) {
  if (!workers_[from].lease) return;
  ActiveLease lease = *std::exchange(workers_[from].lease, std::nullopt);
  failures_.push_back(
      fmt::format("rank {} failed at {}: {}", from, describe(lease.assignment), failure.reason));
  if (lease.to_message().failure_count >= max_failures) throw WorkerError(failures_.back());
  mark_lost(lease);
  throw_if_no_worker_left();
}

/// Silent workers alone never end the campaign, because the worker on rank 0 cannot disappear without
/// reporting a failure.
void LeaseManager::throw_if_no_worker_left() const {
  if (failures_.empty()) return;
  const auto lost = std::ranges::count_if(
      workers_, [](const WorkerState& worker) { return worker.lease && worker.lease->is_lost; });
  if (std::ssize(failures_) + lost == std::ssize(workers_)) throw WorkerError(failures_.back());
}

void LeaseManager::advance_time(Seconds elapsed) {
  campaign_.timing.wall_seconds += elapsed.count();
  // The cap keeps leases from expiring because this process was blocked or suspended.
  now_ += std::min(elapsed, proto::heartbeat_interval);
  if (now_ < next_expiry_check_) return;
  next_expiry_check_ = now_ + expiry_check_interval;
  expire_leases();
  throw_if_no_worker_left();
  dispatch();
}

/// Reopens the units of each lease that has passed its deadline or whose worker is silent.
void LeaseManager::expire_leases() {
  for (WorkerState& worker : workers_) {
    if (!worker.lease) continue;
    ActiveLease& lease = *worker.lease;
    if (now_ - worker.last_heard > heartbeat_timeout) mark_lost(lease);
    if (lease.is_expired || now_ < lease.deadline) continue;
    lease.is_expired = true;
    const PendingUnits& pending = lease.assignment.pending;
    scheduler_.reopen_units(lease.assignment.key,
                            {pending.units, pending.failure_count, pending.expiry_count + 1});
  }
}

/// The worker keeps the lease, because its result is still valid if it ever arrives.
void LeaseManager::mark_lost(ActiveLease& lease) {
  if (lease.is_lost) return;
  lease.is_lost = lease.is_expired = true;
  --live_lease_count_;
  scheduler_.reopen_units(lease.assignment.key,
                          {lease.assignment.pending.units, lease.to_message().failure_count});
}

void LeaseManager::dispatch() {
  while (!idle_.empty() && (!is_isolating_ || live_lease_count_ == 0)) {
    const proto::PeerId to = idle_.front();
    const std::optional<WorkAssignment> next = scheduler_.propose(to, workers_[to].threads);
    if (!next) return;
    if (next->pending.failure_count >= max_failures) {
      throw WorkerError(fmt::format("gave up on {}: {} workers in a row died or hung there", describe(*next),
                                    max_failures));
    }
    // A rank that dies ends the whole MPI job, and every outstanding lease is lost with it. The last attempt
    // therefore runs alone, which shows whether these units are the cause.
    is_isolating_ = next->pending.failure_count == max_failures - 1;
    if (is_isolating_ && live_lease_count_ > 0) return;
    idle_.pop_front();
    grant_lease(to, *next);
  }
}

void LeaseManager::grant_lease(proto::PeerId to, const WorkAssignment& assignment) {
  WorkerState& worker = workers_[to];
  scheduler_.commit(to, assignment);
  worker.lease = ActiveLease{next_id_++, assignment, now_ + lease_timeout(assignment)};
  worker.last_heard = now_;
  ++live_lease_count_;

  proto::Lease lease = worker.lease->to_message();
  journal_(lease);
  const Job& job = campaign_.job(assignment.key);
  lease.payload = job.make_payload(assignment.key.stream, assignment.pending.units);
  if (!worker.known_jobs.contains(assignment.key.job))
    lease.setup = {job.kind(), job.description(), threads_};
  transport_.send(to, lease);
}

std::string LeaseManager::describe(const WorkAssignment& assignment) const {
  return campaign_.job(assignment.key).describe_units(assignment.key.stream, assignment.pending.units);
}

}  // namespace assay::coordinator
