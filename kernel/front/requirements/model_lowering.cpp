#include "kernel/front/requirements/model_lowering.h"

#include <fmt/format.h>

#include "kernel/front/requirements/definitions.h"
#include "kernel/front/requirements/mode_lowering.h"
#include "kernel/front/requirements/survey.h"
#include "kernel/front/requirements/timing.h"
#include "kernel/front/requirements/wiring.h"
#include "kernel/ir/prune.h"
#include "kernel/ir/work.h"

namespace assay::requirements {
namespace {

constexpr double max_operations = 1e8;

/// Evaluates the scope's constants to find their errors. An open top-level constant is skipped, since it
/// needs a value only if something uses it.
void check_constants(Scope& scope) {
  for (const ast::Constant& written : scope.syntax().constants) {
    // This is null if another declaration has the same name.
    auto* constant = std::get_if<Constant>(scope.find(written.name.text()));
    if (constant != nullptr && (written.value || scope.parent() != nullptr))
      scope.workspace().errors.attempt([&] { value_of(*constant); });
  }
}

/// Limits the depth and cost of a tick. Calls and substeps can make these far larger than the source text.
void check_work(const ir::Model& model) {
  ir::WorkMeter meter(model, 2 * max_branch_depth);
  for (std::size_t i = 0; i < model.procedures.size(); ++i) {
    const ir::Work work = meter.of(static_cast<ir::ProcedureId>(i));
    const Span& span = model.procedures[i].span;
    if (work.depth > 2 * max_branch_depth)
      reject(span, fmt::format("with its calls written out, this is nested deeper than the limit of {}",
                               2 * max_branch_depth));
    if (work.operations > max_operations)
      reject(span,
             fmt::format(
                 "with its calls and substeps written out, a tick is past the limit of {:.0e} operations",
                 max_operations));
  }
}

}  // namespace

void lower_model(Scope& top) {
  Workspace& workspace = top.workspace();
  ir::Model& model = workspace.model;
  Survey* survey = workspace.survey;
  // Stop after a stage that has errors, since the later stages would mostly repeat them.
  const auto end_stage = [&] {
    if (survey == nullptr || !survey->goes_past_errors()) workspace.errors.throw_if_any();
  };
  end_stage();
  const bool has_tick = workspace.errors.attempt([&] { tick_of(top, {}); });
  top.for_each_instance([](Scope& scope) {
    check_constants(scope);
    scope.plant_modes();
    declare_stores(scope);
  });
  if (!has_tick) workspace.errors.throw_if_any();
  end_stage();
  if (survey != nullptr) survey->begin(top);
  model.script = {.fault = model.add(helper_variable(ir::Role::Hidden, ir::Type::Bool, {0, 1})),
                  .tick = *workspace.tick};

  const ir::Block initial_values = lower_initial_values(top);
  const ir::Block inputs = lower_inputs(top);
  const Wiring wiring = lower_wiring(top);
  ir::Block entries;
  ir::Block ticks;
  top.for_each_instance([&](Scope& scope) {
    Behaviour behaviour = lower_behaviour(scope);
    entries = std::move(entries) + behaviour.start;
    const ir::ProcedureId tick =
        model.add(ir::Procedure{scope.prefix() + "tick", std::move(behaviour.tick), scope.syntax().name});
    ticks.push_back({ir::Call{tick}});
    if (survey != nullptr) survey->note_tick(scope, tick);
  });
  end_stage();

  const logic::History history = workspace.recorder.history();
  const ir::Block before_entries = workspace.entries_look_back ? history.start : ir::Block{};
  model.script->start = model.add(
      ir::Procedure{"start", initial_values + before_entries + entries + wiring.forward + history.start});
  model.script->step =
      model.add(ir::Procedure{"step", history.advance + inputs + wiring.deliver + ticks + wiring.forward});
  check_work(model);
  if (survey != nullptr) {
    survey->finish(top);
  } else {
    prune(model);
  }
}

}  // namespace assay::requirements
