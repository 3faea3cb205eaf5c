#pragma once

#include <compare>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "coordinator/unit_tracker.h"
#include "kernel/job.h"
#include "kernel/migration/job_migration.h"
#include "kernel/support/source.h"
#include "storage/snapshot.h"

/// A campaign is a set of jobs that run together and share one result file. This file holds its persistent
/// state, and passes the results of workers to the jobs in unit order.
namespace assay::coordinator {

struct WorkStreamKey {
  std::uint32_t job = 0;
  WorkStreamId stream = 0;

  static WorkStreamKey of(const proto::WorkBatch& batch) { return {batch.job, batch.stream}; }
  auto operator<=>(const WorkStreamKey&) const = default;
};

/// Files store these values by number.
enum class CampaignState : std::uint8_t {
  Running,  ///< The campaign is running, or was killed while it ran.
  Complete,
  Stopped,
  Paused,
  Terminated,
  Failed,
};

std::string_view name_of(CampaignState state);

struct NamedJob {
  std::string name;  ///< Empty for a single job that does not come from a campaign file.
  std::unique_ptr<Job> job;
};

/// What one worker has done since the campaign was last started.
struct WorkerRecord {
  std::uint32_t threads = 0;
  std::uint64_t units = 0;
  double work_seconds = 0;
  double compile_seconds = 0;
  double cpu_seconds = 0;
  double last_result_at = 0;

  /// In units per second, including compile time.
  double throughput() const {
    return units == 0 ? 0 : static_cast<double>(units) / (work_seconds + compile_seconds);
  }
};

/// Totals over all starts of the campaign. Compile and CPU times are summed over the workers.
struct CampaignTiming {
  double wall_seconds = 0;
  double compile_seconds = 0;
  double cpu_seconds = 0;
  std::map<std::string, double> simulator_seconds;  ///< The workers' time with each simulator, by its name.
  /// Whether some worker was not allowed to run compiled code. This is not stored.
  bool was_compilation_denied = false;
};

/// The jobs and the progress of their units: all state that must survive the end of the process.
struct Campaign {
  std::uint64_t id = 0;  ///< The fingerprint that the campaign had when it was created.
  std::uint64_t revision = 0;
  std::string command;
  std::uint64_t seed = 0;
  std::vector<NamedJob> jobs;

  CampaignState state = CampaignState::Running;
  CampaignTiming timing;
  std::vector<WorkerRecord> workers;
  /// One for each stream that has begun and not finished.
  std::map<WorkStreamKey, UnitTracker> unit_trackers;
  /// For each computation that writes checkpoints, by its name: the most progress that it has saved.
  std::map<std::string, std::uint64_t> kept_work;
  std::optional<Source> file;  ///< The campaign file that defines it, if there is one.
  /// The version of the file format in which its results were stored.
  std::uint64_t format = storage::format_version;
  /// What `upgrade` still has to do for the jobs of an older format, by the job's name.
  std::map<std::string, std::unique_ptr<JobMigration>> migrations;

  Job& job(WorkStreamKey key) const { return *jobs.at(key.job).job; }
  UnitTracker& unit_tracker(WorkStreamKey key);

  /// Buffers the result, and merges into the job all results that are now next in order. Returns false, and
  /// changes nothing, if some of its units are already done or the stream is finished.
  bool accept_result(const proto::LeaseResult& result);
  /// Counts the time that a worker has spent on a result.
  void add_usage(const proto::LeaseResult& result);
  /// Returns whether the checkpoint holds more progress than all earlier ones of its computation.
  bool accept_checkpoint(const KeptWork& kept);

  /// Call this before a job is planned again. It passes the job's buffered results to Job::receive_progress,
  /// and removes the job's unit trackers.
  void flush_unit_trackers(std::uint32_t number);

  /// Why this release would compute some stored results differently. See JobMigration.
  std::vector<std::string> outdated_reasons() const;
  std::vector<std::string> outdated_reasons(const NamedJob& named) const;
  /// Discards the outdated results. A campaign of an older format needs this before it can continue.
  void upgrade();

  /// A hash of the jobs' names, kinds and identities.
  std::uint64_t fingerprint() const;
  JobProgress progress() const;
  /// A measure of all saved work: merged results, and the checkpoints of unfinished units. Only its growth
  /// has a meaning.
  std::uint64_t total_kept_work() const;
  /// The unit of `progress`. It is the neutral default if the jobs count in different units.
  ProgressUnit progress_unit() const;
  /// The state in which the campaign ends if no work is left.
  CampaignState final_state() const;
};

}  // namespace assay::coordinator
