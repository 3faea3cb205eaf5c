#pragma once

#include "kernel/verify/jobs/counterexample.h"
#include "report/presenter/job_presenter.h"

/// What the presenters of `assay verify` and `assay argue` share: progress in leaves, budgets and
/// counterexamples.
namespace assay::report {

class LeafPresenter : public JobPresenter {
 public:
  explicit LeafPresenter(const verify::LeafJob& job) : leaves_(job) {}

  bool has_work_left() const override;
  std::string format_progress(const ProgressSnapshot& snapshot) const override;
  ResumeAdvice resume_advice() const override;

 protected:
  /// The flags of the job's current budget, which a resumption may have changed.
  std::string budget_options() const;
  /// Offers the run as CSV and as VCD, unless `found` is null.
  void export_counterexample(const verify::Counterexample* found, const std::string& title,
                             const ExportVisitor& visit) const;

 private:
  const verify::LeafJob& leaves_;
};

/// A chart of the run, with its loop or its fault marked. It prefers the variables that `subject` names.
Html draw_counterexample(const verify::Counterexample& found, const std::string& title,
                         std::string_view subject);

}  // namespace assay::report
