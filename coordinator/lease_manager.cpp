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
/// Moving a lease to a larger group restarts it. A lease without a checkpoint is moved only if it has run for
/// at most this long.
constexpr Seconds max_time_to_redo{10};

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
  return {.id = id,
          .batch = {assignment.key.job, assignment.key.stream, assignment.pending.units},
          .failure_count = assignment.pending.failure_count + 1};
}

std::vector<proto::Lease> LeaseManager::outstanding_leases() const {
  std::vector<proto::Lease> leases;
  for (proto::PeerId peer = 0; peer < workers_.size(); ++peer) {
    const std::shared_ptr<ActiveLease>& lease = workers_[peer].lease;
    if (lease && lease->is_live && lease->group.front() == peer) leases.push_back(lease->to_message());
  }
  return leases;
}

void LeaseManager::announce(const proto::CheckpointLocation& location) {
  for (proto::PeerId peer = 0; peer < workers_.size(); ++peer) transport_.send(peer, location);
}

void LeaseManager::handle_message(proto::Envelope envelope) {
  const proto::PeerId from = envelope.from;
  workers_.at(from).last_heard = now_;
  match(
      envelope.message, [&](proto::Hello& hello) { on_hello(from, hello); },
      [&](proto::LeaseResult& result) { on_result(from, result); },
      [&](proto::LeaseFailure& failure) { on_failure(from, failure); },
      [&](proto::Heartbeat& heartbeat) {
        if (const std::shared_ptr<ActiveLease>& lease = workers_[from].lease;
            lease && !heartbeat.progress_report.empty())
          campaign_.job(lease->assignment.key).receive_progress(heartbeat.progress_report);
        transport_.send(from, proto::Heartbeat{});
      },
      [&](proto::Interrupt& interrupt) { interruption_ = interrupt.reason; },
      [&](KeptWork& kept) { on_checkpoint(from, kept); },
      [&](proto::WorkerRequest&) { on_worker_request(from); },
      [&](proto::CheckpointFailure& failure) {
        warnings_.push_back(
            fmt::format("rank {} keeps no more checkpoints of its searches: {}", from, failure.reason));
      },
      [](proto::Cancel&) { unreachable(); }, [](proto::CheckpointLocation&) { unreachable(); },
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
  const std::shared_ptr<ActiveLease> lease = std::exchange(worker.lease, nullptr);
  worker.known_jobs.insert(result.batch.job);
  idle_.push_back(from);

  result.usage.worker = from;
  result.usage.received_at = campaign_.timing.wall_seconds;
  if (from != lease->group.front()) {
    campaign_.add_usage(result);
    return;
  }
  if (std::exchange(lease->is_live, false)) --live_lease_count_;
  // The result of a cancelled lease is never used. Another member may have stopped early, and the sender
  // cannot tell whether that has made its result incomplete.
  const bool was_cancelled = lease->is_cancelled;
  cancel(*lease);  // The other members may have work left that only repeats this member's.
  if (!was_cancelled && campaign_.accept_result(result)) {
    journal_(result);
  } else if (!lease->is_expired) {
    // Some of these units may still be needed.
    scheduler_.reopen_units(
        lease->assignment.key,
        {result.batch.units, was_cancelled ? lease->assignment.pending.failure_count : 0});
  }
  scheduler_.record_result(result);
}

/// The worker's node may be the cause of the failure. So the worker gets no more work, and its units are
/// leased to another.
void LeaseManager::on_failure(proto::PeerId from, const proto::LeaseFailure& failure) {
  const std::shared_ptr<ActiveLease> lease = std::exchange(workers_[from].lease, nullptr);
  if (!lease) return;
  workers_[from].has_failed = true;
  last_failure_ = fmt::format("rank {} failed at {}: {}", from, describe(lease->assignment), failure.reason);
  if (lease->to_message().failure_count >= max_failures) throw WorkerError(*last_failure_);
  warnings_.push_back(*last_failure_ + "; it gets no more work");
  mark_lost(*lease);
  throw_if_no_worker_left();
}

/// A checkpoint with more progress than any before it resets the failure count: it shows that these units did
/// not cause the earlier crashes.
void LeaseManager::on_checkpoint(proto::PeerId from, const KeptWork& kept) {
  const std::shared_ptr<ActiveLease>& lease = workers_[from].lease;
  if (lease) lease->has_checkpoint = true;
  if (!campaign_.accept_checkpoint(kept)) return;
  journal_(kept);
  if (lease && lease->is_live && std::exchange(lease->assignment.pending.failure_count, 0) > 0)
    journal_(lease->to_message());
}

void LeaseManager::on_worker_request(proto::PeerId from) {
  const std::shared_ptr<ActiveLease>& lease = workers_[from].lease;
  if (!lease || !lease->is_live || lease->is_cancelled || idle_.empty() ||
      lease->assignment.pending.units.count > 1)
    return;
  if (!lease->has_checkpoint && now_ - lease->granted_at > max_time_to_redo) return;
  if (grouping_.plan_larger_group(lease->assignment, lease->group.size(), live_lease_count_,
                                  availabilities()))
    cancel(*lease);
}

bool LeaseManager::is_silent(const WorkerState& worker) const {
  return now_ - worker.last_heard > heartbeat_timeout;
}

std::vector<Availability> LeaseManager::availabilities() const {
  std::vector<Availability> all(workers_.size());
  std::ranges::transform(workers_, all.begin(), [&](const WorkerState& worker) {
    if (worker.has_failed || is_silent(worker)) return Availability::Gone;
    if (!worker.lease) return worker.threads > 0 ? Availability::Idle : Availability::Soon;
    const bool is_short = worker.lease->assignment.can_expire && !worker.lease->is_expired;
    return is_short || worker.lease->is_cancelled ? Availability::Soon : Availability::Busy;
  });
  return all;
}

/// Silent workers alone never end the campaign, because the worker on rank 0 cannot disappear without
/// reporting a failure.
void LeaseManager::throw_if_no_worker_left() const {
  const auto is_gone = [&](const WorkerState& worker) {
    return worker.has_failed || (worker.lease && is_silent(worker));
  };
  if (last_failure_ && std::ranges::all_of(workers_, is_gone)) throw WorkerError(*last_failure_);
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
    if (is_silent(worker)) mark_lost(lease);
    if (lease.is_expired || !lease.is_live || now_ - lease.granted_at < lease_timeout(lease.assignment))
      continue;
    lease.is_expired = true;
    const PendingUnits& pending = lease.assignment.pending;
    scheduler_.reopen_units(lease.assignment.key,
                            {pending.units, pending.failure_count, pending.expiry_count + 1});
  }
}

/// Reopens the units of a lost lease. A group is told to cancel it. A single worker keeps it, because its
/// result is still valid if it ever arrives.
void LeaseManager::mark_lost(ActiveLease& lease) {
  if (!std::exchange(lease.is_live, false)) return;
  lease.is_expired = true;
  if (lease.group.size() > 1) cancel(lease);
  --live_lease_count_;
  scheduler_.reopen_units(lease.assignment.key,
                          {lease.assignment.pending.units, lease.to_message().failure_count});
}

void LeaseManager::cancel(ActiveLease& lease) {
  if (std::exchange(lease.is_cancelled, true)) return;
  for (const proto::PeerId member : lease.group) {
    if (workers_[member].lease.get() == &lease) transport_.send(member, proto::Cancel{lease.id});
  }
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
    if (!grouping_.needs_group(*next)) {
      idle_.pop_front();
      grant_lease({to}, *next);
      continue;
    }
    // No other lease is granted while the members gather, or they might never be idle at once.
    const Group group = grouping_.form_group(*next, scheduler_.unfinished_job_count(), availabilities());
    if (group.empty()) return;
    std::erase_if(idle_, [&](proto::PeerId peer) { return std::ranges::binary_search(group, peer); });
    grant_lease(group, *next);
  }
}

void LeaseManager::grant_lease(const Group& group, const WorkAssignment& assignment) {
  scheduler_.commit(group.front(), assignment);
  const auto active = std::make_shared<ActiveLease>(ActiveLease{next_id_++, assignment, group, now_});
  ++live_lease_count_;

  proto::Lease lease = active->to_message();
  journal_(lease);
  const Job& job = campaign_.job(assignment.key);
  lease.payload = job.make_payload(assignment.key.stream, assignment.pending.units);
  if (group.size() > 1) lease.group = group;
  for (const proto::PeerId to : group) {
    WorkerState& worker = workers_[to];
    worker.lease = active;
    worker.last_heard = now_;
    lease.setup.reset();
    if (!worker.known_jobs.contains(assignment.key.job))
      lease.setup = {job.kind(), job.description(), threads_, workers_.size() > 1};
    transport_.send(to, lease);
    ++lease.member;
  }
}

std::string LeaseManager::describe(const WorkAssignment& assignment) const {
  return campaign_.job(assignment.key).describe_units(assignment.key.stream, assignment.pending.units);
}

}  // namespace assay::coordinator
