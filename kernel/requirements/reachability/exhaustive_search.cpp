#include "kernel/requirements/reachability/exhaustive_search.h"

#include <algorithm>

#include "kernel/ir/effects.h"
#include "kernel/ir/interpreter_cost.h"
#include "kernel/statespace/breadth_first_search.h"
#include "kernel/statespace/draw_enumerator.h"
#include "kernel/statespace/valuation_storage.h"

namespace assay::reachability {

bool exhaustive_search(const InstrumentedModel& instrumented, double operations, FaultLog& faults,
                       const std::function<void(ir::SiteId, ir::StateView, std::uint32_t)>& on_probe) {
  const ir::Model& model = instrumented.model;
  const ir::Block start = call_of(model.script().start);
  const ir::Block step = call_of(model.script().step);
  const Footprint footprint(instrumented, start + step);
  if (std::ranges::any_of(footprint.draws,
                          [&](const ir::Draw& draw) { return model[draw.variable].type == ir::Type::Real; }))
    return false;
  // Only the variables that a later step may read are stored.
  const std::vector<ir::VarId> carried = carried_variables(model, start, step, {});
  const double cost = interpreter_operations(model, step) + 10 * static_cast<double>(carried.size());

  ir::State state = model.initial_state();
  std::uint32_t steps = 0;
  statespace::DrawEnumerator enumerator;
  simulation::StatementExecutor executor(model, state);
  executor.set_draw_chooser([&](ir::DrawDistribution distribution, ir::Value parameter) {
    return enumerator.choose(distribution, parameter);
  });
  executor.set_probe_callback([&](ir::SiteId site) { on_probe(site, state, steps); });

  statespace::ValuationStorage reached(model, carried);
  // Executes the code once for each outcome of its draws. Returns false if the budget runs out.
  const auto add_successors = [&](const ir::Block& code, const auto& restore_source) {
    do {
      operations -= cost * (1 + executor.take_loop_iterations());
      if (operations < 0) return false;
      restore_source();
      try {
        executor.execute(code, {});
        reached.insert(state);
      } catch (const simulation::RunError& error) {
        faults.add({error, steps});
      }
    } while (enumerator.advance());
    return true;
  };
  const ir::State initial = state;
  if (!add_successors(start, [&] { std::ranges::copy(initial, state.begin()); })) return false;
  return breadth_first_search(reached, [&](statespace::NodeId node, std::uint32_t depth) {
    steps = depth + 1;
    return add_successors(step, [&] { reached.load(node, state); });
  });
}

}  // namespace assay::reachability
