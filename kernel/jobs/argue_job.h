#pragma once

#include "kernel/argument/assessment.h"
#include "kernel/jobs/leaf_job.h"

namespace assay::jobs {

inline constexpr const char* argue_kind = "argue";

/// Discharges an argument.
class ArgueJob final : public LeafJob {
 public:
  /// Throws InputError.
  ArgueJob(const ArgueRequest& request, const Allowance& allowance);
  explicit ArgueJob(LeafState stored);
  static std::unique_ptr<Runner> make_runner(ByteView description);

  const ArgueRequest& request() const { return request_; }
  const argument::Plan& plan() const { return plan_; }
  argument::Assessment assessment() const;
  /// Whether it may take the other's place in a result file: it has that one's name, or a leaf in common with
  /// it.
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
