#include "kernel/smc/methods/query_context.h"

#include "kernel/smc/methods/choice_detection.h"
#include "kernel/smc/methods/tabular_scheduler.h"

namespace assay::methods {

std::optional<SchedulerParameters> apply_scheduler(ir::Model& model, const Tuning& tuning) {
  if (tuning.stops_at_choices) leave_choices_to_chance(model);
  if (tuning.uses_learned_scheduler())
    apply_scheduler_table(model, whole_span({"the learned scheduler", tuning.learned_scheduler}));
  const bool is_wanted = tuning.scheduler || model.time() == ir::Time::Continuous;
  if (!is_wanted || !has_nondeterministic_choices(model)) return std::nullopt;
  return resolve_nondeterminism(model, tuning.scheduler.value_or(0));
}

void add_batch_variables(ir::Model& model, logic::Query& query, const Tuning& tuning) {
  if (query.long_run() == nullptr) return;
  auto& run = std::get<logic::LongRunAverage>(std::get<logic::RewardQuery>(query.subject).kind);
  run.batch_length =
      model.add({"", ir::Type::Real, {0, ir::max_real}, tuning.batch_length, ir::Role::Parameter});
  run.batch_totals =
      model.add_array({"", ir::Type::Real, {}, -1, ir::Role::Hidden}, logic::LongRunAverage::batches + 1);
}

PlainProgram make_plain_program(const QueryContext& context, const Tuning& tuning) {
  ir::Model model = context.model;
  const auto choices = prepare_choices(model, tuning, context.query, context.horizon, context.optimum);
  const std::optional<SchedulerParameters> scheduler_parameters = apply_scheduler(model, tuning);
  PlainProgram plain{ir::Program(std::move(model)), scheduler_parameters, context.query};
  add_batch_variables(plain.program.model, plain.query, tuning);
  add_monitor(plain.program, plain.query, context.horizon, context.span);
  if (choices) stop_at_choices(plain.program, *choices);
  return plain;
}

}  // namespace assay::methods
