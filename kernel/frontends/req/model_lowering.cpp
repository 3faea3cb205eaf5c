#include "kernel/frontends/req/model_lowering.h"

#include <fmt/format.h>

#include "kernel/frontends/req/instrumentation.h"
#include "kernel/frontends/req/mode_lowering.h"
#include "kernel/frontends/req/timing.h"
#include "kernel/frontends/req/variable_lowering.h"
#include "kernel/frontends/req/wiring.h"
#include "kernel/ir/interpreter_cost.h"
#include "kernel/ir/prune.h"

namespace assay::req {
namespace {

constexpr double max_operations = 1e8;

/// Evaluates the scope's constants to find their errors. A top-level constant without a value is skipped,
/// since it needs a value only if something uses it.
void check_constants(InstanceScope& scope) {
  for (const ast::Constant& written : scope.syntax().constants) {
    // This is null if another declaration has the same name.
    auto* constant = std::get_if<ConstantSymbol>(scope.find(written.name.text()));
    if (constant != nullptr && (written.value || scope.parent() != nullptr))
      scope.workspace().errors.attempt([&] { value_of(*constant); });
  }
}

/// Limits the depth and cost of a tick. Calls and substeps can make these far larger than the source text.
void check_cost(const ir::Model& model) {
  ir::InterpreterCostModel cost_model(model, 2 * max_branch_depth);
  for (std::size_t i = 0; i < model.procedures.size(); ++i) {
    const ir::InterpreterCost cost = cost_model.cost_of(static_cast<ir::ProcedureId>(i));
    const Span& span = model.procedures[i].span;
    if (cost.depth > 2 * max_branch_depth)
      reject(span, fmt::format("with its calls written out, this is nested deeper than the limit of {}",
                               2 * max_branch_depth));
    if (cost.operations > max_operations)
      reject(span,
             fmt::format(
                 "with its calls and substeps written out, a tick is past the limit of {:.0e} operations",
                 max_operations));
  }
}

}  // namespace

void lower_model(InstanceScope& top) {
  LoweringWorkspace& workspace = top.workspace();
  ir::Model& model = workspace.model;
  Instrumentation* instrumentation = workspace.instrumentation;
  // Stop after a stage that has errors, since the later stages would mostly repeat them.
  const auto end_stage = [&] {
    if (instrumentation == nullptr || !instrumentation->continues_after_errors())
      workspace.errors.throw_if_any();
  };
  end_stage();
  const bool has_tick = workspace.errors.attempt([&] { tick_period(top, {}); });
  top.for_each_instance([](InstanceScope& scope) {
    check_constants(scope);
    scope.build_mode_tree();
    declare_variables(scope);
  });
  if (!has_tick) workspace.errors.throw_if_any();
  end_stage();
  if (instrumentation != nullptr) instrumentation->begin(top);
  model.behaviour =
      ir::Script{.fault = model.add(make_unnamed_variable(ir::Role::Hidden, ir::Type::Bool, {0, 1})),
                 .tick = *workspace.tick};

  const ir::Block initial_values = lower_initial_values(top);
  const ir::Block inputs = lower_inputs(top);
  const Wiring wiring = lower_wiring(top);
  ir::Block entries;
  ir::Block ticks;
  top.for_each_instance([&](InstanceScope& scope) {
    InstanceBehaviour behaviour = lower_behaviour(scope);
    entries = std::move(entries) + behaviour.start;
    const ir::ProcedureId tick =
        model.add(ir::Procedure{scope.prefix() + "tick", std::move(behaviour.tick), scope.syntax().name});
    ticks.push_back({ir::Call{tick}});
    if (instrumentation != nullptr) instrumentation->record_tick(scope, tick);
  });
  end_stage();

  const logic::HistoryUpdates history = workspace.recorder.history();
  // If an entry block reads a past value, the history must be set before it runs. It is set again afterwards,
  // because state 0 includes the effects of the entry blocks.
  const ir::Block before_entries = workspace.entry_blocks_use_history ? history.start : ir::Block{};
  model.script().start = model.add(
      ir::Procedure{"start", initial_values + before_entries + entries + wiring.forward + history.start});
  model.script().step =
      model.add(ir::Procedure{"step", history.advance + inputs + wiring.deliver + ticks + wiring.forward});
  check_cost(model);
  if (instrumentation != nullptr) {
    instrumentation->finish(top);
  } else {
    prune(model);
  }
}

}  // namespace assay::req
