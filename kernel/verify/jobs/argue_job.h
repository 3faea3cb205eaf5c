#pragma once

#include "kernel/verify/argument/assessment.h"
#include "kernel/verify/jobs/leaf_job.h"

namespace assay::verify {

inline constexpr const char* argue_kind = "argue";

/// The job of `assay argue`. It turns the claims of an argument into verification tasks, and derives the
/// verdict of each claim from their results. An *argument* is a structured proof, and a *claim* is one of its
/// statements. A *task* is one search or one probability to sample, and a *leaf* is the part of a task that a
/// worker computes as one unit.
class ArgueJob final : public LeafJob {
 public:
  /// Throws InputError if the argument or one of its models is invalid.
  ArgueJob(const ArgueRequest& request, const ResourceLimits& limits);
  explicit ArgueJob(LeafJobState stored);
  static std::unique_ptr<JobRunner> make_runner(ByteView description);

  const ArgueRequest& request() const { return request_; }
  const argument::ProofPlan& plan() const { return plan_; }
  argument::Assessment assessment() const;

  std::string kind() const override { return argue_kind; }
  Bytes description() const override { return encode(request_); }
  Bytes identity() const override { return description(); }
  JobTraits traits() const override;
  /// An edited argument may continue a stored one if both files have the same name, or if it needs a leaf
  /// that the stored one has finished.
  bool can_continue(const Job& stored) const override;
  JobStatus status() const override {
    return assessment().is_over_budget ? JobStatus::OutOfBudget : JobStatus::Answered;
  }
  std::vector<const Source*> sources() const override;
  JobSummary summary() const override;
  Record json_fields() const override;
  void for_each_csv_row(const RecordVisitor& visit) const override;
  void accept(JobVisitor& visitor) const override;

 private:
  explicit ArgueJob(ArgueRequest request);
  void request_leaves() const override { assessment(); }
  std::vector<Table> result_tables() const override;

  ArgueRequest request_;
  argument::ProofPlan plan_;
};

}  // namespace assay::verify
