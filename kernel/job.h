#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernel/job_extension.h"
#include "kernel/support/notice.h"
#include "kernel/support/parallel/thread_team.h"
#include "kernel/support/parallel/worker_group.h"
#include "kernel/support/record.h"
#include "kernel/support/table.h"
#include "proto/messages.h"

/// The interface between a kind of job and the code that distributes it. A Job lives in the coordinator: it
/// divides its work into numbered units and merges their results. A JobRunner lives in a worker and computes
/// units.
namespace assay {

using proto::UnitRange;
using WorkStreamId = std::uint32_t;

/// The workers that compute a unit together. See worker_group.h.
enum class GroupDemand : std::uint8_t {
  OneWorker,   ///< The unit may still request more while it runs.
  FairShare,   ///< As many as the campaign has for each of its unfinished jobs.
  AllWorkers,  ///< The unit needs their memory, and waits for them.
};

/// The work that one work stream still needs. Job, below, defines units and work streams. The WorkScheduler
/// sizes its leases, which are the batches of units that it gives to workers, from this.
struct WorkEstimate {
  std::uint64_t unit_limit =
      0;  ///< No unit with this number or a higher one is needed, as far as is known now.
  std::optional<double> expected_units;  ///< A guess at the total number of units that the stream will need.
  std::uint64_t min_units_per_thread = 1;  ///< Fewer units than this would not keep one thread busy.
  std::uint64_t max_batch_size = UINT64_MAX;
  /// Set if a single unit may take hours without warning. It is the number of units that one thread may take
  /// at once. A lease of such units has no deadline, and a trial run cannot forecast their time.
  std::optional<std::uint64_t> long_units_per_thread;
  GroupDemand group_demand = GroupDemand::OneWorker;
};

struct JobProgress {
  std::uint64_t done = 0;          ///< The number of finished units.
  std::optional<double> expected;  ///< The expected total, if it is known.
};

/// The status of a job that has no more work to hand out.
enum class JobStatus : std::uint8_t { Answered, OutOfBudget, Failed };

enum class Completion : std::uint8_t { Complete, Interrupted, Error };

/// The word for it in JSON and CSV.
constexpr std::string_view name_of(Completion completion) {
  if (completion == Completion::Error) return "error";
  return completion == Completion::Complete ? "complete" : "interrupted";
}

/// What a job has found so far, in the terms that all kinds of job share.
struct JobSummary {
  Completion completion = Completion::Interrupted;
  bool has_errors = false;     ///< The input has an error that showed only while the job ran.
  bool has_violation = false;  ///< Something that should hold is not shown to, which gives exit status 1.
  bool has_undecided = false;  ///< Sampling has left a result open, which gives exit status 3.
  std::size_t result_count = 1;
};

/// What a job's work is counted in. Counts may be added up only among jobs with the same unit.
struct ProgressUnit {
  std::string_view name = "unit";         ///< The noun for what JobProgress counts, in the singular.
  std::string_view work_units = "units";  ///< The noun for what workers compute, in the plural.

  bool operator==(const ProgressUnit&) const = default;
};

/// What is true of all jobs of one kind.
struct JobTraits {
  ProgressUnit progress_unit;
  Extensibility extensibility;
  /// The job keeps its results by their meaning, so that an edited version of it can take them over.
  bool is_incremental = false;
};

/// Whether a job ends if nothing stops it.
enum class Termination : std::uint8_t {
  Certain,
  UnlessZero,  ///< Its goal is relative, and cannot be met if the true value is 0.
  Never,
};

class JobVisitor;

/// A computation that is divided into numbered units of work. It does not use MPI, threads, files or the
/// clock.
///
/// The units form work streams, which are independent of each other. A stream merges the results of its units
/// in the order of their numbers, because the order of arrival favours quick units and would bias a
/// statistic. A job that needs no order can give each unit its own stream, and a job may add streams while it
/// runs. The result of a unit depends only on the job and the unit's number, so any worker can compute it
/// again, in any batch.
class Job {
 public:
  virtual ~Job() = default;

  // What the job is.

  virtual std::string kind() const = 0;
  virtual JobTraits traits() const { return {}; }
  /// The encoded request, from which `make_job_runner` builds this job's runner in a worker.
  virtual Bytes description() const = 0;
  /// Two jobs have the same identity only if they have the same answer.
  virtual Bytes identity() const = 0;

  // Its work, as the coordinator sees it.

  virtual WorkStreamId stream_count() const = 0;
  virtual bool is_finished(WorkStreamId stream) const = 0;
  /// The number of the stream's units that have been merged.
  virtual std::uint64_t position(WorkStreamId stream) const = 0;
  /// Returns nullopt if the stream is finished. The job may discover that only during this call.
  virtual std::optional<WorkEstimate> estimate_work(WorkStreamId stream) = 0;
  /// The other streams that a result of this one may finish or give new work.
  virtual std::vector<WorkStreamId> dependents_of(WorkStreamId /*stream*/) const { return {}; }
  /// The data that a runner needs to compute these units.
  virtual Bytes make_payload(WorkStreamId stream, UnitRange units) const = 0;
  /// Merges the result of a batch. `units.first` must equal `position(stream)`.
  virtual void merge_result(WorkStreamId stream, UnitRange units, ByteView result) = 0;
  /// Takes a runner's progress report on units that it has not finished. It may only anticipate their result.
  virtual void receive_progress(ByteView /*news*/) {}
  /// Takes a result that waits for earlier units, when the remaining work is about to be divided anew.
  virtual void salvage_result(ByteView /*result*/) {}
  /// Names the units in the user's terms, for messages.
  virtual std::string describe_units(WorkStreamId stream, UnitRange units) const = 0;
  virtual JobProgress progress() const = 0;
  /// A number that grows with all merged work, including any that `progress` does not count.
  virtual std::uint64_t merged_work() const { return progress().done; }
  virtual JobStatus status() const = 0;
  /// The results so far, and all other state that `restore_job` needs to continue the job.
  virtual std::vector<Table> tables() const = 0;

  // Its results. Each kind of job defines these in its *_result.cpp, beside its field tables.

  /// The files that the job was made from. The first is the model, or whatever else stands for the job.
  virtual std::vector<const Source*> sources() const = 0;
  virtual JobSummary summary() const = 0;
  /// The job's part of the JSON output. Its streamed lists refer to the job, which must outlive them.
  virtual Record json_fields() const = 0;
  /// Further JSON fields that may be very long. Only a job that is alone in its campaign has them written.
  virtual Record long_json_fields() const { return {}; }
  /// Visits the job's rows of `assay report --csv`. The nested field `constants` stands for one column each.
  virtual void for_each_csv_row(const RecordVisitor& visit) const = 0;
  /// All output that the job has produced while it ran, in order. The list grows at its end.
  virtual std::span<const Notice> notices() const { return {}; }
  /// For the prose and the charts, which records cannot express. See job_visitor.h.
  virtual void accept(JobVisitor& visitor) const = 0;

  // Stopping it.

  virtual Termination termination() const { return Termination::Certain; }
  /// A job that computes in the coordinator's thread polls this condition, and gives up once it holds.
  virtual void set_stop_condition(const std::function<bool()>& /*condition*/) {}
  /// Whether it has finished work that a later start would not have to repeat.
  virtual bool has_reusable_work() const { return progress().done > 0; }

  // Continuing a stored job, with a new goal or as an edited version.

  /// The budget that the user has given it.
  virtual BudgetOptions budget() const { return {}; }
  /// Whether `extend` would divide the remaining work anew, so that results which are not yet merged do not
  /// fit.
  virtual bool is_replanned_by(const JobExtension& /*extension*/) const { return false; }
  /// Takes the new goal or budget, and retries work that was over its budget. It may return advice for the
  /// user. Throws InputError if the extension would loosen the goal.
  virtual std::optional<std::string> extend(const JobExtension& /*extension*/) { return std::nullopt; }
  /// Whether this job may take the place of `stored`, which is of the same kind, in its result file.
  virtual bool can_continue(const Job& stored) const { return identity() == stored.identity(); }
  /// An incremental job takes over the results of a stored job that it can continue.
  virtual void inherit_results(const Job& /*stored*/) {}

  std::vector<std::string> file_names() const {
    std::vector<std::string> names;
    for (const Source* source : sources()) names.push_back(source->name);
    return names;
  }
};

/// The resources that a worker gives to a runner.
struct WorkerContext {
  ThreadTeam& team;
  const std::atomic<bool>& cancelled;
  std::uint64_t memory = UINT64_MAX;  ///< This process's share of the node's memory, in bytes.
  /// Sends a progress report to Job::receive_progress. Any thread may call it.
  std::function<void(Bytes)> report_progress = [](const Bytes&) {};
  WorkerGroup group;
};

/// The part of a job that runs in a worker and computes units.
class JobRunner {
 public:
  virtual ~JobRunner() = default;
  /// Prepares for the stream, for example by compiling its model. This is separate from `run`, so that its
  /// time is not counted as the time of the units.
  virtual void prepare(WorkStreamId stream, ByteView payload) = 0;
  /// Computes the units and returns their encoded result. If a unit fails, the result must say so, for the
  /// job to record: after an exception, the worker gets no more work. Once `context.cancelled` is set, this
  /// may stop early and return anything. In a group, only the result of member 0 is used.
  virtual Bytes run(UnitRange units, ByteView payload, const WorkerContext& context) = 0;
  /// Describes the last call of `run`.
  virtual proto::SimulatorUse simulator_used() const { return {}; }
};

// kernel/job_registry defines these two for every kind of job.
std::unique_ptr<JobRunner> make_job_runner(const std::string& kind, ByteView description);
/// The tables must be of the current format. For stored files, see kernel/migration/job_migration.h.
std::unique_ptr<Job> restore_job(const std::string& kind, std::vector<Table> tables);

}  // namespace assay
