#include "report/text/counterexample.h"

#include "kernel/simulation/trace/variable_selection.h"

namespace assay::report {

Counterexample::Counterexample(const verify::VerificationQuery& verification_query,
                               const logic::Witness& witness)
    : model_(verification_query.model),
      program_(*model_),
      problem_(verification_query.problem()),
      run_(*model_, problem_, witness),
      witness_(run_.witness()) {}

trace::RunTrace Counterexample::trace() const {
  const auto for_each_state = [this](const trace::TraceVisitor& visit) {
    for (std::uint32_t step = 0; step < run_.steps().size(); ++step) {
      const verify::ReplayedRun::ReplayedStep& made = run_.steps()[step];
      visit({step, trace::time_of_step(*model_, step), made.action,
             ir::StateView(made.state).first(program_.state_size)});
    }
  };
  return {program_, trace::declared_variables(program_), for_each_state, &witness_};
}

std::unique_ptr<Counterexample> counterexample_of(const verify::VerifyJob& job, std::size_t query) {
  const std::optional<logic::Witness> witness = job.result(query).witness;
  return witness ? std::make_unique<Counterexample>(job.verification_query(query), *witness) : nullptr;
}

std::unique_ptr<Counterexample> counterexample_of(const verify::ArgueJob& job,
                                                  const argument::Assessment& assessment) {
  if (!assessment.counterexample) return nullptr;
  return std::make_unique<Counterexample>(assertion_query(job.plan().steps.back()),
                                          *assessment.counterexample);
}

}  // namespace assay::report
