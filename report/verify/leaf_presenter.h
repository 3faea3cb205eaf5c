#pragma once

#include "kernel/verify/jobs/counterexample.h"
#include "report/presenter/job_presenter.h"

namespace assay::report {

/// The base class of the presenters for `assay verify` and `assay argue`. It formats what the two share:
/// progress, budgets and counterexamples. Progress is counted in *leaves*, the units of work of both jobs. A
/// leaf is one search or one batch of simulation runs.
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

/// A chart of the run, with its loop or its fault marked. It prefers to show the variables that occur in
/// `subject`, which is the text of the property.
Html draw_counterexample(const verify::Counterexample& found, const std::string& title,
                         std::string_view subject);

}  // namespace assay::report
