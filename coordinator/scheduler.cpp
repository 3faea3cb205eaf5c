#include "coordinator/scheduler.h"

#include <algorithm>
#include <cmath>

namespace assay::coordinator {
namespace {

/// A crash loses this much work per worker. It is about 1000 times the overhead of a lease.
constexpr Seconds usual_lease{0.5};
/// Near the end of a stream, leases shrink to this duration, so that the workers finish together.
constexpr Seconds shortest_lease{0.05};
/// A batch is at most this many times as large as the last measured one, which may have missed the slow
/// units.
constexpr double max_growth = 64;
constexpr double work_per_preparation = 20;
/// With more workers, leases grow in proportion, so that the coordinator grants no more leases per second.
constexpr double most_workers_at_usual_pace = 1000;

}  // namespace

Scheduler::Scheduler(Campaign& campaign, unsigned worker_count)
    : campaign_(campaign),
      admitted_(campaign.jobs.size()),
      habits_(worker_count),
      stretch_(std::max(1.0, worker_count / most_workers_at_usual_pace)) {
  for (std::uint32_t job = 0; job < admitted_.size(); ++job) admit_new_strands(job);
}

void Scheduler::admit_new_strands(std::uint32_t job) {
  const jobs::Job& owner = campaign_.job({job});
  for (jobs::StrandId& strand = admitted_[job]; strand < owner.strand_count(); ++strand) {
    if (owner.is_finished(strand)) continue;
    // The service before a restart is not known. Streams with fewer merged units should go first.
    lines_[{job, strand}] = {.service = Seconds{1e-6} * std::log1p(owner.position(strand))};
    requeue({job, strand}, {});
  }
}

void Scheduler::requeue(StrandKey key, Seconds more_service) {
  const auto line = lines_.find(key);
  if (line == lines_.end()) return;
  Seconds& service = line->second.service;
  likely_.erase({service, key});
  possible_.erase({service, key});
  service += more_service;
  if (campaign_.job(key).is_finished(key.strand)) {
    lines_.erase(line);
  } else {
    likely_.emplace(service, key);
  }
}

std::optional<Assignment> Scheduler::propose(proto::Peer worker, unsigned threads) {
  const Habit& habit = habits_[worker];
  if (habit.credit > Seconds{0} && lines_.contains(*habit.key)) {
    if (auto assignment = cut(*habit.key, Need::Likely, habit, threads)) return assignment;
  }
  while (!likely_.empty()) {
    if (auto assignment = cut(likely_.begin()->second, Need::Likely, habit, threads)) return assignment;
    possible_.insert(likely_.extract(likely_.begin()));
  }
  while (!possible_.empty()) {
    const StrandKey key = possible_.begin()->second;
    if (auto assignment = cut(key, Need::Possible, habit, threads)) return assignment;
    possible_.erase(possible_.begin());
    if (campaign_.job(key).is_finished(key.strand)) lines_.erase(key);
  }
  return std::nullopt;
}

std::optional<Assignment> Scheduler::cut(StrandKey key, Need need, const Habit& habit, unsigned threads) {
  jobs::Job& job = campaign_.job(key);
  const std::optional<jobs::Outlook> outlook = job.outlook(key.strand);
  if (!outlook) return std::nullopt;
  Claim claim = campaign_.ledger(key).first_open();
  const auto first = static_cast<double>(claim.units.first);
  const double likely_end = std::max(outlook->expected.value_or(static_cast<double>(outlook->limit)),
                                     static_cast<double>(job.position(key.strand) + 1));
  if (claim.units.first >= outlook->limit || (need == Need::Likely && first >= likely_end))
    return std::nullopt;

  const Line& line = lines_.at(key);
  const bool is_prepared = habit.key == key;
  const Pace pace = is_prepared
                        ? habit.pace
                        : Pace{line.per_thread.units_per_second * threads, line.per_thread.units * threads};
  const auto units_in = [&](Seconds time) { return pace.units_per_second * stretch_ * time.count(); };
  const double sharers =
      std::max(1.0, static_cast<double>(habits_.size()) / static_cast<double>(lines_.size()));
  const double fair_share = (likely_end - first) / sharers;
  const double wanted = std::min(std::clamp(fair_share, units_in(shortest_lease),
                                            units_in(std::clamp(line.service, shortest_lease, usual_lease))),
                                 max_growth * static_cast<double>(pace.units));
  claim.units.count =
      std::min({std::max(static_cast<std::uint64_t>(wanted), outlook->grain * threads), claim.units.count,
                outlook->limit - claim.units.first, outlook->largest_batch});
  if (outlook->long_units_per_thread)
    claim.units.count = std::min(claim.units.count, *outlook->long_units_per_thread * threads);

  const Seconds work =
      pace.units > 0 ? Seconds{static_cast<double>(claim.units.count) / pace.units_per_second} : usual_lease;
  return Assignment{key, claim, work + (is_prepared ? Seconds{0} : line.preparation),
                    !outlook->long_units_per_thread};
}

void Scheduler::commit(proto::Peer worker, const Assignment& assignment) {
  campaign_.ledger(assignment.key).lease(assignment.claim.units);
  if (habits_[worker].key != assignment.key) habits_[worker] = {assignment.key};
  habits_[worker].charged = assignment.expected;
  requeue(assignment.key, assignment.expected);
}

void Scheduler::learn(const proto::Result& result) {
  const StrandKey key = StrandKey::of(result.batch);
  const proto::Effort& effort = result.effort;
  const std::uint64_t units = result.batch.units.count;
  const Pace pace{static_cast<double>(units) / std::max(effort.work_seconds, 1e-6), units};
  const Seconds preparation{effort.compile_seconds};

  Habit& habit = habits_[effort.worker];
  requeue(key, Seconds{effort.work_seconds} - habit.charged);
  if (const auto found = lines_.find(key); found != lines_.end()) {
    Line& line = found->second;
    line.per_thread = {pace.units_per_second / effort.threads, units / effort.threads + 1};
    if (habit.pace.units == 0) {
      line.preparation = preparation;
      habit.credit = std::max(shortest_lease, std::min(2 * line.service, work_per_preparation * preparation));
    }
  }
  habit.credit -= Seconds{effort.work_seconds};
  habit.pace = pace;
  admit_new_strands(key.job);
}

void Scheduler::give_back(StrandKey key, const Claim& claim) {
  if (!campaign_.job(key).is_finished(key.strand)) campaign_.ledger(key).give_back(claim);
  requeue(key, {});
}

}  // namespace assay::coordinator
