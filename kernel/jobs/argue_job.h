#pragma once

#include "kernel/argument/assessment.h"
#include "kernel/jobs/leaf_job.h"

namespace assay::jobs {

inline constexpr const char* argue_kind = "argue";

/// The job of `assay argue`. It turns the claims of an argument into verification tasks, and derives the
/// verdict of each claim from their results.
class ArgueJob final : public LeafJob {
 public:
  /// Throws InputError if the argument or one of its models is invalid.
  ArgueJob(const ArgueRequest& request, const Allowance& allowance);
  explicit ArgueJob(LeafState stored);
  static std::unique_ptr<Runner> make_runner(ByteView description);

  const ArgueRequest& request() const { return request_; }
  const argument::Plan& plan() const { return plan_; }
  argument::Assessment assessment() const;
  /// Whether this job may replace `earlier` in a result file. It may if both argument files have the same
  /// name, or if it needs a leaf that `earlier` has finished.
  bool is_revision_of(const ArgueJob& earlier) const;

  std::string kind() const override { return argue_kind; }
  Bytes description() const override { return encode(request_); }
  Bytes identity() const override { return description(); }
  Ending ending() const override {
    return assessment().is_over_budget ? Ending::OutOfBudget : Ending::Answered;
  }

 private:
  explicit ArgueJob(ArgueRequest request);
  void order_leaves() const override { assessment(); }
  std::vector<Table> answer_tables() const override;

  ArgueRequest request_;
  argument::Plan plan_;
};

}  // namespace assay::jobs
