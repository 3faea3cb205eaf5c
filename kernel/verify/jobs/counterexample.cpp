#include "kernel/verify/jobs/counterexample.h"

#include "kernel/ir/field_values.h"
#include "kernel/simulation/trace/variable_selection.h"

namespace assay::verify {

Counterexample::Counterexample(const VerificationQuery& verification_query, const logic::Witness& witness)
    : model_(verification_query.model),
      program_(*model_),
      problem_(verification_query.problem()),
      run_(*model_, problem_, witness),
      witness_(run_.witness()) {}

trace::RunTrace Counterexample::trace() const {
  const auto for_each_state = [this](const trace::TraceVisitor& visit) {
    for (std::uint32_t step = 0; step < run_.steps().size(); ++step) {
      const ReplayedRun::ReplayedStep& made = run_.steps()[step];
      visit({step, trace::time_of_step(*model_, step), made.action,
             ir::StateView(made.state).first(program_.state_size)});
    }
  };
  return {program_, trace::declared_variables(program_), for_each_state, &witness_};
}

std::unique_ptr<Counterexample> counterexample_of(const VerifyJob& job, std::size_t query) {
  const std::optional<logic::Witness> witness = job.result(query).witness;
  return witness ? std::make_unique<Counterexample>(job.verification_query(query), *witness) : nullptr;
}

std::unique_ptr<Counterexample> counterexample_of(const ArgueJob& job,
                                                  const argument::Assessment& assessment) {
  if (!assessment.counterexample) return nullptr;
  return std::make_unique<Counterexample>(assertion_query(job.plan().steps.back()),
                                          *assessment.counterexample);
}

Record counterexample_fields(const Counterexample* found) {
  FieldList states;
  FieldValue loop_start;
  FieldValue fault;
  if (found != nullptr) {
    const trace::RunTrace trace = found->trace();
    trace.for_each_state([&](const simulation::VisitedState& visited) {
      states.emplace_back(state_record(trace.model(), trace.shown, visited.state));
    });
    loop_start = found->run().loop_start();
    if (const std::optional<Diagnostic>& cause = found->run().fault()) {
      fault =
          Record{{"message", cause->message},
                 {"location", cause->span.source ? FieldValue(format_location(cause->span)) : FieldValue()}};
    }
  }
  Record fields;
  fields.add("trace", std::move(states));
  fields.add("loop_start", std::move(loop_start));
  fields.add("fault", std::move(fault));
  return fields;
}

}  // namespace assay::verify
