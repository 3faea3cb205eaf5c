#pragma once

#include <compare>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "coordinator/ledger.h"
#include "kernel/base/source.h"
#include "kernel/jobs/job.h"
#include "storage/snapshot.h"

namespace assay::coordinator {

struct StrandKey {
  std::uint32_t job = 0;
  jobs::StrandId strand = 0;

  static StrandKey of(const proto::Batch& batch) { return {batch.job, batch.strand}; }
  auto operator<=>(const StrandKey&) const = default;
};

/// Stored in files by number.
enum class State : std::uint8_t {
  Running,  ///< Or killed while it was.
  Complete,
  Stopped,
  Paused,
  Terminated,
  Failed,
};

std::string_view name_of(State state);

struct NamedJob {
  std::string name;  ///< Empty for the only job of a campaign that was not given in a file.
  std::unique_ptr<jobs::Job> job;
};

/// What one worker has done since the campaign was last started.
struct WorkerRecord {
  std::uint32_t threads = 0;
  std::uint64_t units = 0;
  double work_seconds = 0;
  double compile_seconds = 0;
  double cpu_seconds = 0;
  double last_result_at = 0;

  /// Units a second.
  double throughput() const {
    return units == 0 ? 0 : static_cast<double>(units) / (work_seconds + compile_seconds);
  }
};

/// Over all starts, and summed over workers.
struct Timing {
  double wall_seconds = 0;
  double compile_seconds = 0;
  double cpu_seconds = 0;
};

/// Jobs and the books on their units: all that has to outlive a process.
struct Campaign {
  std::uint64_t id = 0;  ///< Its fingerprint when it was made.
  std::uint64_t revision = 0;
  std::string command;
  std::uint64_t seed = 0;
  std::vector<NamedJob> jobs;

  State state = State::Running;
  Timing timing;
  std::vector<WorkerRecord> workers;
  std::map<StrandKey, Ledger> ledgers;             ///< Of strands that have begun and not finished.
  std::optional<Source> file;                      ///< The campaign file that it was made of.
  std::uint64_t format = storage::format_version;  ///< In which its results were stored.

  jobs::Job& job(StrandKey key) const { return *jobs.at(key.job).job; }
  Ledger& ledger(StrandKey key);

  /// Hands the job all that this result brings into order. Returns false, and changes nothing, if it
  /// repeats what is done or is no longer needed.
  bool accept(const proto::Result& result);

  /// For a job that is about to be planned anew: hands it the results that wait in its ledgers, and closes
  /// those.
  void close_ledgers(std::uint32_t number);

  /// Why stored results would be different today. See jobs::Job::outdated.
  std::vector<std::string> outdated() const;
  /// Discards those results. A campaign of an earlier format needs this before it goes on.
  void upgrade();

  /// Equal for campaigns with the same answer.
  std::uint64_t fingerprint() const;
  jobs::Progress progress() const;
  /// The state in which it ends if it runs out of work.
  State final_state() const;
};

}  // namespace assay::coordinator
