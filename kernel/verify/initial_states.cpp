#include "kernel/verify/initial_states.h"

#include "kernel/simulation/simulator.h"
#include "kernel/simulation/statement_executor.h"
#include "kernel/statespace/draw_enumerator.h"
#include "kernel/support/match.h"

namespace assay::verify {

bool for_each_initial_state(const ir::Model& model, const logic::HistoryUpdates& history,
                            const std::function<void(ir::StateView, double)>& visit) {
  constexpr std::size_t max_initial_states = 2'000'000;
  const std::optional<ir::Block> start = match(
      model.behaviour,
      [](const ir::GuardedCommands& commands) {
        return commands.initial_states.empty() ? std::optional(ir::Block{}) : std::nullopt;
      },
      [](const ir::Script& script) { return std::optional(ir::Block{{ir::Call{script.start}}}); });
  if (!start) return false;
  statespace::DrawEnumerator enumerator;
  for (std::size_t count = 0; count < max_initial_states; ++count) {
    ir::State state = model.initial_state();
    simulation::StatementExecutor executor(model, state);
    double probability = 1;
    executor.set_draw_chooser([&](ir::DrawDistribution distribution, ir::Value parameter) {
      const bool is_bernoulli = distribution == ir::DrawDistribution::Bernoulli;
      if (!is_bernoulli && distribution != ir::DrawDistribution::UniformInt)
        throw simulation::RunError({}, "a real is drawn");
      const ir::Value value = enumerator.choose(distribution, parameter);
      probability *= is_bernoulli ? std::abs(1 - value - parameter) : 1 / parameter;
      return value;
    });
    try {
      executor.execute(*start, {});
      executor.execute(history.start, {});
    } catch (const simulation::RunError&) {
      return false;
    }
    visit(state, probability);
    if (!enumerator.advance()) return true;
  }
  return false;
}

}  // namespace assay::verify
