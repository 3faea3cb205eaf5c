#include "coordinator/campaign_snapshot.h"

#include <fmt/format.h>

#include <functional>
#include <map>
#include <ranges>

#include "coordinator/resume_state.h"
#include "kernel/support/errors.h"
#include "kernel/support/version.h"

namespace assay::coordinator {
namespace {

constexpr std::string_view jobs_group = "jobs/";

std::string table_prefix(const std::string& job_name) {
  return job_name.empty() ? "" : std::string(jobs_group) + job_name + "/";
}

std::vector<Bytes> pending_entries(const Campaign& campaign, std::span<const proto::Lease> outstanding) {
  std::vector<Bytes> entries;
  for (const auto& [key, tracker] : campaign.unit_trackers) {
    for (const auto& [first, result] : tracker.buffered_results()) entries.push_back(proto::encode(result));
    // A failure count is of consecutive losses, so it is reset when a campaign ends normally.
    if (campaign.state != CampaignState::Running) continue;
    for (const PendingUnits& pending : tracker.failed_units()) {
      entries.push_back(proto::encode(proto::Lease{.batch = {key.job, key.stream, pending.units},
                                                   .failure_count = pending.failure_count}));
    }
  }
  for (const proto::Lease& lease : outstanding) entries.push_back(proto::encode(lease));
  return entries;
}

ResumeState resume_state_of(const Campaign& campaign, std::span<const proto::Lease> outstanding) {
  ResumeState resume{.command = campaign.command,
                     .seed = campaign.seed,
                     .file = campaign.file,
                     .state = campaign.state,
                     .entries = pending_entries(campaign, outstanding),
                     .workers = campaign.workers,
                     .timing = campaign.timing,
                     .kept_work = campaign.kept_work};
  for (const auto& [name, job] : campaign.jobs) resume.jobs.push_back({name, job->kind()});
  return resume;
}

Table ranks_table(const std::vector<WorkerRecord>& workers) {
  const auto column = [&](const char* name, auto field) {
    return column_of(name, workers, std::mem_fn(field));
  };
  return {"ranks",
          {column_of("threads", workers,
                     [](const WorkerRecord& worker) { return std::uint64_t{worker.threads}; }),
           column("units", &WorkerRecord::units), column("work_seconds", &WorkerRecord::work_seconds),
           column("compile_seconds", &WorkerRecord::compile_seconds),
           column("cpu_seconds", &WorkerRecord::cpu_seconds)}};
}

/// Groups the tables by the prefixes of their jobs, and removes the prefixes from their names.
std::map<std::string, std::vector<Table>> tables_by_prefix(std::vector<Table> tables) {
  std::map<std::string, std::vector<Table>> groups;
  for (Table& table : tables) {
    const std::size_t length =
        table.name.starts_with(jobs_group) ? table.name.find('/', jobs_group.size()) + 1 : 0;
    groups[table.name.substr(0, length)].push_back({table.name.substr(length), std::move(table.columns)});
  }
  return groups;
}

constexpr std::uint32_t max_ranks = 1U << 22U;

proto::Message decode_entry(ByteView entry) try { return proto::decode(entry); } catch (const MachineError&) {
  throw InternalError("an entry is of no known kind");
}

void replay_entry(Campaign& campaign, ByteView entry) {
  const proto::Message message = decode_entry(entry);
  if (const auto* kept = std::get_if<KeptWork>(&message)) {
    campaign.accept_checkpoint(*kept);
    return;
  }
  const auto* result = std::get_if<proto::LeaseResult>(&message);
  const auto* lease = std::get_if<proto::Lease>(&message);
  ensure(result != nullptr || lease != nullptr, "an entry is neither a lease nor a result");
  const proto::WorkBatch& batch = result != nullptr ? result->batch : lease->batch;
  const WorkStreamKey key = WorkStreamKey::of(batch);
  ensure(key.stream < campaign.job(key).stream_count() && batch.units.first < batch.units.end(),
         "an entry is of no work of this campaign");
  if (result != nullptr) {
    ensure(result->usage.worker < max_ranks, "an entry is of no rank");
    campaign.accept_result(*result);
  } else if (!campaign.job(key).is_finished(key.stream)) {
    campaign.unit_tracker(key).reopen({batch.units, lease->failure_count});
  }
}

}  // namespace

storage::Snapshot take_snapshot(Campaign& campaign, std::span<const proto::Lease> outstanding) {
  storage::Snapshot snapshot{
      campaign.id,
      ++campaign.revision,
      {{"program_version", std::string(program_version())},
       {"command", campaign.command},
       {"seed", campaign.seed},
       {"status", campaign.state == CampaignState::Complete ? "complete" : "interrupted"},
       {"state", std::string(name_of(campaign.state))},
       {"wall_seconds", campaign.timing.wall_seconds},
       {"compile_seconds", campaign.timing.compile_seconds},
       {"cpu_seconds", campaign.timing.cpu_seconds},
       {"simulators", fmt::to_string(fmt::join(std::views::keys(campaign.timing.simulator_seconds), ", "))}}};
  snapshot.format = campaign.format;
  for (const auto& [name, job] : campaign.jobs) {
    for (Table& table : job->tables())
      snapshot.tables.push_back({table_prefix(name) + table.name, std::move(table.columns)});
  }
  snapshot.tables.push_back(ranks_table(campaign.workers));
  snapshot.tables.push_back({"resume/campaign", {{"state", encode(resume_state_of(campaign, outstanding))}}});
  return snapshot;
}

Campaign restore_campaign(storage::StoredCampaign stored) {
  std::vector<Table>& tables = stored.snapshot.tables;
  ResumeState resume = decode_resume_state(cells_of<std::uint8_t>(tables, "resume/campaign", "state"));
  Campaign campaign{.id = stored.snapshot.campaign,
                    .revision = stored.snapshot.revision,
                    .command = std::move(resume.command),
                    .seed = resume.seed,
                    .kept_work = std::move(resume.kept_work),
                    .file = std::move(resume.file),
                    .format = stored.snapshot.format};
  auto job_tables = tables_by_prefix(std::move(tables));
  for (const auto& [name, kind] : resume.jobs) {
    OpenedJob opened = open_stored_job(kind, std::move(job_tables[table_prefix(name)]), campaign.format);
    campaign.jobs.push_back({name, std::move(opened.job)});
    if (opened.migration) campaign.migrations.emplace(name, std::move(opened.migration));
  }
  for (const Bytes& entry : resume.entries) replay_entry(campaign, entry);
  // Set these after replaying the entries above, because the stored totals already include their usage.
  campaign.state = resume.state;
  campaign.timing = resume.timing;
  campaign.workers = std::move(resume.workers);
  for (const Bytes& entry : stored.entries) replay_entry(campaign, entry);
  return campaign;
}

}  // namespace assay::coordinator
