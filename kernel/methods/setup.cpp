#include "kernel/methods/setup.h"

namespace assay::methods {

std::optional<Dials> apply_scheduler(ir::Model& model, const Tuning& tuning) {
  const bool is_wanted = tuning.scheduler || model.time == ir::Time::Continuous;
  if (!is_wanted || !has_free_choices(model)) return std::nullopt;
  return schedule(model, tuning.scheduler.value_or(0));
}

void add_batches(ir::Model& model, logic::Query& query, const Tuning& tuning) {
  if (query.long_run() == nullptr) return;
  auto& run = std::get<logic::LongRun>(std::get<logic::RewardQuery>(query.subject).extent);
  run.batch_length =
      model.add({"", ir::Type::Real, {0, ir::max_real}, tuning.batch_length, ir::Role::Parameter});
  run.marks = model.add_array({"", ir::Type::Real, {}, -1, ir::Role::Hidden}, logic::LongRun::batches + 1);
}

PlainSetup set_up(const Brief& brief, const Tuning& tuning) {
  ir::Model model = brief.model;
  const std::optional<Dials> dials = apply_scheduler(model, tuning);
  PlainSetup setup{ir::Program(std::move(model)), dials, brief.query};
  add_batches(setup.program.model, setup.query, tuning);
  add_monitor(setup.program, setup.query, brief.horizon, brief.span);
  return setup;
}

}  // namespace assay::methods
