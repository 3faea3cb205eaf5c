#include "coordinator/campaign.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "kernel/support/checksum.h"

namespace assay::coordinator {

std::string_view name_of(CampaignState state) {
  switch (state) {
    case CampaignState::Running: return "running";
    case CampaignState::Complete: return "complete";
    case CampaignState::Stopped: return "stopped";
    case CampaignState::Paused: return "paused";
    case CampaignState::Terminated: return "terminated";
    case CampaignState::Failed: return "failed";
  }
  unreachable();
}

UnitTracker& Campaign::unit_tracker(WorkStreamKey key) {
  return unit_trackers.try_emplace(key, job(key).position(key.stream)).first->second;
}

bool Campaign::accept_result(const proto::LeaseResult& result) {
  const WorkStreamKey key = WorkStreamKey::of(result.batch);
  Job& owner = job(key);
  if (owner.is_finished(key.stream) || !unit_tracker(key).add_result(result)) return false;
  add_usage(result);

  while (const std::optional<proto::LeaseResult> next = unit_tracker(key).pop_in_order()) {
    owner.merge_result(key.stream, next->batch.units, next->payload);
    if (!owner.is_finished(key.stream)) continue;
    unit_trackers.erase(key);
    break;
  }
  return true;
}

void Campaign::add_usage(const proto::LeaseResult& result) {
  const proto::ResourceUsage& usage = result.usage;
  workers.resize(std::max<std::size_t>(workers.size(), usage.worker + 1));
  WorkerRecord& worker = workers[usage.worker];
  const double cpu_seconds = std::max(worker.cpu_seconds, usage.cpu_seconds);
  timing.wall_seconds = std::max(timing.wall_seconds, usage.received_at);
  timing.compile_seconds += usage.compile_seconds;
  timing.cpu_seconds += cpu_seconds - worker.cpu_seconds;
  if (!usage.simulator.name.empty()) timing.simulator_seconds[usage.simulator.name] += usage.work_seconds;
  timing.was_compilation_denied = timing.was_compilation_denied || usage.simulator.was_compilation_denied;
  worker = {usage.threads,
            worker.units + result.batch.units.count,
            worker.work_seconds + usage.work_seconds,
            worker.compile_seconds + usage.compile_seconds,
            cpu_seconds,
            usage.received_at};
}

bool Campaign::accept_checkpoint(const KeptWork& kept) {
  std::uint64_t& furthest = kept_work[kept.name];
  return std::exchange(furthest, std::max(furthest, kept.amount)) < kept.amount;
}

void Campaign::flush_unit_trackers(std::uint32_t number) {
  for (const auto& [key, tracker] : unit_trackers) {
    if (key.job != number) continue;
    for (const auto& [first, result] : tracker.buffered_results()) job(key).salvage_result(result.payload);
  }
  std::erase_if(unit_trackers, [&](const auto& entry) { return entry.first.job == number; });
}

std::vector<std::string> Campaign::outdated_reasons() const {
  std::vector<std::string> reasons;
  for (const NamedJob& named : jobs) {
    for (const std::string& reason : outdated_reasons(named))
      reasons.push_back(named.name.empty() ? reason : fmt::format("job {}: {}", named.name, reason));
  }
  return reasons;
}

std::vector<std::string> Campaign::outdated_reasons(const NamedJob& named) const {
  const auto found = migrations.find(named.name);
  return found != migrations.end() ? found->second->outdated_reasons() : std::vector<std::string>{};
}

void Campaign::upgrade() {
  if (format == storage::format_version) return;
  format = storage::format_version;
  // The buffered results are as outdated as the merged ones.
  for (std::uint32_t number = 0; number < jobs.size(); ++number) flush_unit_trackers(number);
  for (const auto& [name, migration] : migrations) migration->finish();
  migrations.clear();
}

std::uint64_t Campaign::fingerprint() const {
  std::string canonical;
  for (const auto& [name, job] : jobs)
    canonical += name + ' ' + job->kind() + ' ' + std::to_string(checksum(job->identity())) + ' ';
  return checksum(Bytes(canonical.begin(), canonical.end()));
}

JobProgress Campaign::progress() const {
  JobProgress all{.expected = 0};
  for (const NamedJob& named : jobs) {
    const JobProgress one = named.job->progress();
    all.done += one.done;
    all.expected = all.expected && one.expected ? std::optional(*all.expected + *one.expected) : std::nullopt;
  }
  return all;
}

std::uint64_t Campaign::total_kept_work() const {
  std::uint64_t total = 0;
  for (const NamedJob& named : jobs) total += named.job->merged_work();
  for (const auto& [name, amount] : kept_work) total += amount;
  return total;
}

ProgressUnit Campaign::progress_unit() const {
  const ProgressUnit unit = jobs.front().job->traits().progress_unit;
  const auto agrees = [&](const NamedJob& named) { return named.job->traits().progress_unit == unit; };
  return std::ranges::all_of(jobs, agrees) ? unit : ProgressUnit{};
}

CampaignState Campaign::final_state() const {
  const auto count = [&](JobStatus status) {
    return std::ranges::count(jobs, status, [](const NamedJob& named) { return named.job->status(); });
  };
  if (count(JobStatus::Failed) == std::ssize(jobs)) return CampaignState::Failed;
  return count(JobStatus::OutOfBudget) > 0 ? CampaignState::Stopped : CampaignState::Complete;
}

}  // namespace assay::coordinator
