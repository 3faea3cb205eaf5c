#include "kernel/smc/simulated_run.h"

#include "kernel/ir/field_values.h"

namespace assay::smc {
namespace {

FieldList outcome_records(const SimulatedRun& simulation) {
  FieldList outcomes;
  for (std::size_t i = 0; i < simulation.labels.size(); ++i) {
    const simulation::RunOutcome& outcome = simulation.replay.outcomes()[i];
    outcomes.emplace_back(Record{{"property", simulation.labels[i]},
                                 {"verdict", name_of(outcome.verdict)},
                                 {"steps", outcome.steps},
                                 {"reward", simulation.replay.reward(i)}});
  }
  return outcomes;
}

FieldValue fault_record(const SimulatedRun& simulation) {
  const std::optional<Diagnostic> fault = simulation.replay.fault();
  if (!fault) return {};
  const std::uint32_t step = simulation.replay.last_step();
  return Record{{"message", fault->message},
                {"location", fault->span.source ? FieldValue(format_location(fault->span)) : FieldValue()},
                {"step", step},
                {"time", trace::time_of_step(simulation.model(), step)}};
}

Record divergence_record(const SimulatedRun& simulation, const trace::Divergence& divergence) {
  const ir::Model& model = simulation.model();
  const trace::SignalSample& expected = divergence.expected;
  const ir::Variable& variable = model[expected.variable];
  return {{"variable", variable.name},
          {"step", static_cast<std::uint32_t>(std::ceil(expected.step))},
          {"time", model.tick() ? FieldValue(trace::time_of_step(model, expected.step)) : FieldValue()},
          {"value", to_field_value(variable, divergence.actual)},
          {"expected", to_field_value(variable, expected.value)},
          {"allowed", divergence.allowed},
          {"location", format_location(simulation.reference->cell_of(expected))}};
}

Record comparison_record(const SimulatedRun& simulation) {
  const trace::TraceComparison& comparison = *simulation.comparison;
  return {{"agrees", comparison.agrees()},
          {"compared", comparison.compared},
          {"differing", comparison.differing},
          {"unreached", comparison.unreached},
          {"first_divergence",
           comparison.first ? FieldValue(divergence_record(simulation, *comparison.first)) : FieldValue()}};
}

void for_each_step_record(const trace::RunTrace& trace, const FieldValueVisitor& visit) {
  trace.for_each_state([&](const simulation::VisitedState& visited) {
    Record step{{"step", visited.step},
                {"time", null_if_infinite(visited.time)},
                {"action", trace.action_of(visited)}};
    step.add("state", state_record(trace.model(), trace.shown, visited.state));
    visit(std::move(step));
  });
}

}  // namespace

Record json_fields_of(const SimulatedRun& simulation) {
  Record fields{{"status", name_of(Completion::Complete)},
                {"seed", simulation.replay.rules().seed},
                {"run", simulation.replay.run()},
                {"results", outcome_records(simulation)}};
  if (simulation.model().fault()) fields.add("fault", fault_record(simulation));
  if (simulation.comparison) fields.add("comparison", comparison_record(simulation));
  const auto for_each = [&](const FieldValueVisitor& visit) {
    for_each_step_record(simulation.trace(), visit);
  };
  fields.add("trace", StreamedList{for_each, true});
  return fields;
}

}  // namespace assay::smc
