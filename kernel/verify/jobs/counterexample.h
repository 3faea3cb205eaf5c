#pragma once

#include "kernel/simulation/trace/run_trace.h"
#include "kernel/verify/jobs/argue_job.h"
#include "kernel/verify/jobs/verify_job.h"
#include "kernel/verify/replayed_run.h"

namespace assay::verify {

/// A *witness* (a counterexample or an example run) from a job's results, replayed in the interpreter. A job
/// stores only the random choices of a witness. The replay recovers its states, so that they can be printed,
/// drawn or exported.
class Counterexample {
 public:
  Counterexample(const VerificationQuery& verification_query, const logic::Witness& witness);

  const ReplayedRun& run() const { return run_; }
  trace::RunTrace trace() const;

 private:
  SharedModel model_;
  ir::Program program_;
  logic::SearchProblem problem_;
  ReplayedRun run_;
  logic::Witness witness_;
};

// These replay the witness, and return null if there is none.
std::unique_ptr<Counterexample> counterexample_of(const VerifyJob& job, std::size_t query);
std::unique_ptr<Counterexample> counterexample_of(const ArgueJob& job,
                                                  const argument::Assessment& assessment);

/// The JSON fields `trace`, `loop_start` and `fault`. A *fault* is a run-time error that ends the run. The
/// fields are empty or null if `found` is null.
Record counterexample_fields(const Counterexample* found);

}  // namespace assay::verify
