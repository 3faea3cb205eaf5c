#include "coordinator/campaign.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/base/checksum.h"

namespace assay::coordinator {
namespace {

void credit(WorkerRecord& worker, Timing& timing, const proto::Result& result) {
  const proto::Effort& effort = result.effort;
  const double cpu_seconds = std::max(worker.cpu_seconds, effort.cpu_seconds);
  timing = {std::max(timing.wall_seconds, effort.received_at),
            timing.compile_seconds + effort.compile_seconds,
            timing.cpu_seconds + (cpu_seconds - worker.cpu_seconds)};
  worker = {effort.threads,
            worker.units + result.batch.units.count,
            worker.work_seconds + effort.work_seconds,
            worker.compile_seconds + effort.compile_seconds,
            cpu_seconds,
            effort.received_at};
}

}  // namespace

std::string_view name_of(State state) {
  switch (state) {
    case State::Running: return "running";
    case State::Complete: return "complete";
    case State::Stopped: return "stopped";
    case State::Paused: return "paused";
    case State::Terminated: return "terminated";
    case State::Failed: return "failed";
  }
  unreachable();
}

Ledger& Campaign::ledger(StrandKey key) {
  return ledgers.try_emplace(key, job(key).position(key.strand)).first->second;
}

bool Campaign::accept(const proto::Result& result) {
  const StrandKey key = StrandKey::of(result.batch);
  jobs::Job& owner = job(key);
  if (owner.is_finished(key.strand) || !ledger(key).file(result)) return false;
  workers.resize(std::max<std::size_t>(workers.size(), result.effort.worker + 1));
  credit(workers[result.effort.worker], timing, result);

  while (const std::optional<proto::Result> next = ledger(key).pop()) {
    owner.absorb(key.strand, next->batch.units, next->payload);
    if (!owner.is_finished(key.strand)) continue;
    ledgers.erase(key);
    break;
  }
  return true;
}

void Campaign::close_ledgers(std::uint32_t number) {
  for (const auto& [key, ledger] : ledgers) {
    if (key.job != number) continue;
    for (const auto& [first, result] : ledger.waiting()) job(key).hear(result.payload);
  }
  std::erase_if(ledgers, [&](const auto& entry) { return entry.first.job == number; });
}

std::vector<std::string> Campaign::outdated() const {
  std::vector<std::string> reasons;
  for (const auto& [name, job] : jobs) {
    for (const std::string& reason : job->outdated())
      reasons.push_back(name.empty() ? reason : fmt::format("job {}: {}", name, reason));
  }
  return reasons;
}

void Campaign::upgrade() {
  if (format == storage::format_version) return;
  format = storage::format_version;
  for (std::uint32_t number = 0; number < jobs.size(); ++number) {
    close_ledgers(number);  // The buffered results are as outdated as the merged ones.
    jobs[number].job->discard_outdated();
    jobs[number].job->set_format(format);
  }
}

std::uint64_t Campaign::fingerprint() const {
  std::string essence;
  for (const auto& [name, job] : jobs)
    essence += name + ' ' + job->kind() + ' ' + std::to_string(checksum(job->identity())) + ' ';
  return checksum(Bytes(essence.begin(), essence.end()));
}

jobs::Progress Campaign::progress() const {
  jobs::Progress all{.expected = 0};
  for (const NamedJob& named : jobs) {
    const jobs::Progress one = named.job->progress();
    all.done += one.done;
    all.expected = all.expected && one.expected ? std::optional(*all.expected + *one.expected) : std::nullopt;
  }
  return all;
}

State Campaign::final_state() const {
  const auto count = [&](jobs::Ending ending) {
    return std::ranges::count(jobs, ending, [](const NamedJob& named) { return named.job->ending(); });
  };
  if (count(jobs::Ending::Failed) == std::ssize(jobs)) return State::Failed;
  return count(jobs::Ending::OutOfBudget) > 0 ? State::Stopped : State::Complete;
}

}  // namespace assay::coordinator
