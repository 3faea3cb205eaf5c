#pragma once

#include "kernel/simulation/trace/run_trace.h"
#include "kernel/verify/jobs/argue_job.h"
#include "kernel/verify/jobs/verify_job.h"
#include "kernel/verify/replayed_run.h"

namespace assay::report {

/// A stored witness, replayed so that it can be written out.
class Counterexample {
 public:
  Counterexample(const verify::VerificationQuery& verification_query, const logic::Witness& witness);

  const verify::ReplayedRun& run() const { return run_; }
  trace::RunTrace trace() const;

 private:
  verify::SharedModel model_;
  ir::Program program_;
  logic::SearchProblem problem_;
  verify::ReplayedRun run_;
  logic::Witness witness_;
};

// Null if there is none.
std::unique_ptr<Counterexample> counterexample_of(const verify::VerifyJob& job, std::size_t query);
std::unique_ptr<Counterexample> counterexample_of(const verify::ArgueJob& job,
                                                  const argument::Assessment& assessment);

}  // namespace assay::report
