#pragma once

#include "kernel/job.h"

/// Opens the jobs of result files of every released format. This folder is the only part of the kernel that
/// knows how the formats differ. A migration has two steps. The stored tables are brought to today's layout
/// at once, so that the job opens with all its results. The results that this release would compute
/// differently are discarded only later, when the campaign is about to continue.
namespace assay {

/// The second step, for one job. It refers to the job, which must outlive it.
class JobMigration {
 public:
  virtual ~JobMigration() = default;

  /// Explains which results this release would compute differently. There is one sentence for each reason,
  /// and it names the results.
  virtual std::vector<std::string> outdated_reasons() const = 0;
  /// Discards exactly the outdated results, so that they are computed again. The job is then like one of the
  /// current format, and the migration must not be used any more.
  virtual void finish() = 0;
};

struct OpenedJob {
  std::unique_ptr<Job> job;
  std::unique_ptr<JobMigration> migration;  ///< Null if nothing is left to migrate.
};

/// Restores a job from tables of the given format. The job is ready for the journal of that format.
OpenedJob open_stored_job(const std::string& kind, std::vector<Table> tables, std::uint64_t format);

}  // namespace assay
