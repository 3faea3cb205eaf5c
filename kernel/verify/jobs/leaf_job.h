#pragma once

#include "kernel/job.h"
#include "kernel/verify/jobs/leaf_wire.h"

namespace assay::verify {

/// The base class of the verify and argue jobs. Each unit of work is a *leaf* of the proof: one search or one
/// batch of simulation runs. A *task* is one question about a model, and has one or more leaves. The missing
/// leaves of one task form a work stream.
///
/// The job's answer is a function of the leaves' results, and evaluating that function requests the leaves
/// that are still missing. So after an edit, or with a larger budget, a job needs only the old job's results
/// in order to compute just what has changed.
class LeafJob : public Job {
 public:
  const ResourceLimits& limits() const { return limits_; }
  const ObligationCache& obligations() const { return obligations_; }

  /// Plans the job again. Each limit that is set in `given` replaces the current one, and the leaves that
  /// were over budget are tried again. This renumbers the streams.
  void reopen(const ResourceLimits& given);

  // The next two functions are for the migration of old result files.

  /// While this is set, *quick checks* (brief attempts to refute a claim that is accepted without proof) are
  /// not scheduled.
  void set_defers_quick_checks(bool defers) { defers_quick_checks_ = defers; }
  /// Drops the selected results. Their leaves are computed again once the job is reopened.
  void forget_results_if(const std::function<bool(const LeafKey&, const VerificationResult&)>& predicate) {
    obligations_.erase_results_if(predicate);
  }

  JobTraits traits() const override {
    return {.progress_unit = {"leaf", "leaves"},
            .extensibility = {.memory = true, .depth = true},
            .is_incremental = true};
  }
  WorkStreamId stream_count() const override { return static_cast<WorkStreamId>(streams_.size()); }
  bool is_finished(WorkStreamId stream) const override { return streams_.at(stream).keys.empty(); }
  std::uint64_t position(WorkStreamId stream) const override { return streams_.at(stream).position; }
  std::optional<WorkEstimate> estimate_work(WorkStreamId stream) override;
  Bytes make_payload(WorkStreamId stream, UnitRange units) const override;
  void merge_result(WorkStreamId stream, UnitRange units, ByteView result) override;
  void receive_progress(ByteView report) override;
  /// A result has the same encoding as a progress report, and the order of leaves does not matter.
  void salvage_result(ByteView result) override { receive_progress(result); }
  std::string describe_units(WorkStreamId stream, UnitRange units) const override;
  JobProgress progress() const override;
  std::vector<Table> tables() const override;
  /// Searches have no checkpoints before there is a result file, so only leaves that are decided count.
  bool has_reusable_work() const override;
  BudgetOptions budget() const override { return {limits_.memory, limits_.depth}; }
  bool is_replanned_by(const JobExtension& /*extension*/) const override { return true; }
  std::optional<std::string> extend(const JobExtension& extension) override;
  void inherit_results(const Job& stored) override;

 protected:
  /// Builds each task once, only to find its errors. Throws InputError.
  void validate() const;
  void restore(LeafJobState state);
  /// The completion of this job, given its `status()`.
  Completion completion(JobStatus job_status) const;

  /// Evaluates the answer only for its side effect, which is to request the missing leaves.
  virtual void request_leaves() const = 0;
  virtual std::vector<Table> result_tables() const = 0;

  mutable ObligationCache obligations_;  // Mutable, because evaluating the answer records requests in it.

 private:
  void add_streams();

  ResourceLimits limits_;
  std::vector<LeafStream> streams_;
  std::size_t open_streams_ = 0;
  bool defers_quick_checks_ = false;
  std::map<WorkStreamId, double> max_leaf_seconds_;  // The time of each stream's slowest leaf so far.
};

/// Makes the worker's side of a LeafJob. `tasks` must be the job's tasks, in the same order.
std::unique_ptr<JobRunner> make_leaf_runner(std::vector<TaskEntry> tasks);

}  // namespace assay::verify
