#include "coordinator/coordinator.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernel/base/match.h"
#include "kernel/base/version.h"

namespace assay::coordinator {
namespace {

constexpr Seconds check_interval{0.1};
constexpr Seconds silence_of_the_lost = 10 * proto::heartbeat;

/// The time until a lease expires. It doubles with each expiry of the same units, so that units which are
/// simply slow do not occupy one worker after another.
Seconds allowance(const Assignment& assignment) {
  if (!assignment.may_be_overdue) return Seconds::max();
  return (4 * assignment.expected + Seconds{2}) * std::exp2(assignment.claim.delays);
}

}  // namespace

Coordinator::Coordinator(Campaign& campaign, proto::Transport& transport, Journal journal, unsigned threads)
    : campaign_(campaign),
      transport_(transport),
      journal_(std::move(journal)),
      threads_(threads),
      scheduler_(campaign, transport.peer_count()),
      workers_(transport.peer_count()) {
  campaign.state = State::Running;
  if (!is_done()) campaign.workers.assign(workers_.size(), {});
}

proto::Lease Coordinator::Loan::entry() const {
  const auto& [key, claim, expected, may_be_overdue] = assignment;
  return {.id = id, .batch = {key.job, key.strand, claim.units}, .strikes = claim.strikes + 1};
}

std::vector<proto::Lease> Coordinator::unanswered() const {
  std::vector<proto::Lease> leases;
  for (const Worker& worker : workers_) {
    if (worker.loan && !worker.loan->is_lost) leases.push_back(worker.loan->entry());
  }
  return leases;
}

void Coordinator::handle(proto::Envelope envelope) {
  const proto::Peer from = envelope.from;
  workers_.at(from).last_heard = now_;
  match(
      envelope.message, [&](proto::Hello& hello) { welcome(from, hello); },
      [&](proto::Result& result) { take(from, result); },
      [&](proto::Failure& failure) { retire(from, failure); },
      [&](proto::Alive& alive) {
        if (const std::optional<Loan>& loan = workers_[from].loan; loan && !alive.news.empty())
          campaign_.job(loan->assignment.key).hear(alive.news);
        transport_.send(from, proto::Alive{});
      },
      [&](proto::Interrupt& interrupt) { interruption_ = interrupt.reason; },
      [](proto::Goodbye&) { unreachable(); }, [](proto::Lease&) { unreachable(); },
      [](proto::Stop&) { unreachable(); });
  dispatch();
}

void Coordinator::welcome(proto::Peer from, const proto::Hello& hello) {
  if (hello.version != program_version()) {
    throw WorkerError(
        fmt::format("rank {} runs assay {}, but rank 0 runs {}", from, hello.version, program_version()));
  }
  if (workers_[from].threads > 0) return;
  workers_[from].threads = threads_ > 0 ? threads_ : hello.cores;
  idle_.push_back(from);
}

void Coordinator::take(proto::Peer from, proto::Result& result) {
  Worker& worker = workers_[from];
  if (!worker.loan || worker.loan->id != result.lease) return;
  const Loan loan = *std::exchange(worker.loan, std::nullopt);
  if (!loan.is_lost) --loans_;
  worker.known_jobs.insert(result.batch.job);
  idle_.push_back(from);

  result.effort.worker = from;
  result.effort.received_at = campaign_.timing.wall_seconds;
  if (campaign_.accept(result)) {
    journal_(result);
  } else if (!loan.is_overdue) {
    // Some of these units may still be needed.
    scheduler_.give_back(loan.assignment.key, {result.batch.units});
  }
  scheduler_.learn(result);
}

/// The worker's node may be the cause of the failure. So the worker gets no more work, and its units are
/// leased to another.
void Coordinator::retire(proto::Peer from, const proto::Failure& failure) {
  if (!workers_[from].loan) return;
  Loan loan = *std::exchange(workers_[from].loan, std::nullopt);
  failures_.push_back(
      fmt::format("rank {} failed at {}: {}", from, describe(loan.assignment), failure.reason));
  if (loan.entry().strikes >= max_strikes) throw WorkerError(failures_.back());
  write_off(loan);
  require_a_worker();
}

/// Silent workers alone never end the campaign, because the worker on rank 0 cannot disappear without
/// reporting a failure.
void Coordinator::require_a_worker() const {
  if (failures_.empty()) return;
  const auto lost = std::ranges::count_if(
      workers_, [](const Worker& worker) { return worker.loan && worker.loan->is_lost; });
  if (std::ssize(failures_) + lost == std::ssize(workers_)) throw WorkerError(failures_.back());
}

void Coordinator::advance(Seconds elapsed) {
  campaign_.timing.wall_seconds += elapsed.count();
  // The cap keeps leases from expiring because this process was blocked or suspended.
  now_ += std::min(elapsed, proto::heartbeat);
  if (now_ < next_check_) return;
  next_check_ = now_ + check_interval;
  check_deadlines();
  require_a_worker();
  dispatch();
}

/// Reopens the units of each lease that has passed its deadline or whose worker is silent.
void Coordinator::check_deadlines() {
  for (Worker& worker : workers_) {
    if (!worker.loan) continue;
    Loan& loan = *worker.loan;
    if (now_ - worker.last_heard > silence_of_the_lost) write_off(loan);
    if (loan.is_overdue || now_ < loan.due) continue;
    loan.is_overdue = true;
    const Claim& claim = loan.assignment.claim;
    scheduler_.give_back(loan.assignment.key, {claim.units, claim.strikes, claim.delays + 1});
  }
}

/// The worker keeps the lease, because its result is still valid if it ever arrives.
void Coordinator::write_off(Loan& loan) {
  if (loan.is_lost) return;
  loan.is_lost = loan.is_overdue = true;
  --loans_;
  scheduler_.give_back(loan.assignment.key, {loan.assignment.claim.units, loan.entry().strikes});
}

void Coordinator::dispatch() {
  while (!idle_.empty() && (!is_trial_ || loans_ == 0)) {
    const proto::Peer to = idle_.front();
    const std::optional<Assignment> next = scheduler_.propose(to, workers_[to].threads);
    if (!next) return;
    if (next->claim.strikes >= max_strikes) {
      throw WorkerError(
          fmt::format("gave up on {}: {} workers in a row died or hung there", describe(*next), max_strikes));
    }
    // A rank that dies ends the whole MPI job, and every outstanding lease is lost with it. The last attempt
    // therefore runs alone, which shows whether these units are the cause.
    is_trial_ = next->claim.strikes == max_strikes - 1;
    if (is_trial_ && loans_ > 0) return;
    idle_.pop_front();
    lend(to, *next);
  }
}

void Coordinator::lend(proto::Peer to, const Assignment& assignment) {
  Worker& worker = workers_[to];
  scheduler_.commit(to, assignment);
  worker.loan = Loan{next_id_++, assignment, now_ + allowance(assignment)};
  worker.last_heard = now_;
  ++loans_;

  proto::Lease lease = worker.loan->entry();
  journal_(lease);
  const jobs::Job& job = campaign_.job(assignment.key);
  lease.payload = job.payload(assignment.key.strand, assignment.claim.units);
  if (!worker.known_jobs.contains(assignment.key.job))
    lease.setup = {job.kind(), job.description(), threads_};
  transport_.send(to, lease);
}

std::string Coordinator::describe(const Assignment& assignment) const {
  return campaign_.job(assignment.key).describe(assignment.key.strand, assignment.claim.units);
}

}  // namespace assay::coordinator
