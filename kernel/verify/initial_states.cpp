#include "kernel/verify/initial_states.h"

#include "kernel/simulation/simulator.h"
#include "kernel/simulation/statement_executor.h"

namespace assay::verify {

bool for_each_initial_state(const ir::Model& model, const logic::HistoryUpdates& history,
                            const std::function<void(ir::StateView, double)>& visit) {
  struct Digit {
    ir::Value value, end;
  };
  constexpr std::size_t max_initial_states = 2'000'000;
  std::vector<Digit> digits;
  for (std::size_t count = 0; count < max_initial_states; ++count) {
    ir::State state = model.initial_state();
    simulation::StatementExecutor executor(model, state);
    double probability = 1;
    std::size_t position = 0;
    executor.set_draw_chooser([&](ir::DrawDistribution distribution, ir::Value parameter) {
      const bool is_bernoulli = distribution == ir::DrawDistribution::Bernoulli;
      if (!is_bernoulli && distribution != ir::DrawDistribution::UniformInt)
        throw simulation::RunError({}, "a real is drawn");
      if (position == digits.size())
        digits.push_back(is_bernoulli ? Digit{parameter >= 1 ? 1.0 : 0.0, parameter > 0 ? 2.0 : 1.0}
                                      : Digit{0, parameter});
      const ir::Value value = digits[position++].value;
      probability *= is_bernoulli ? std::abs(1 - value - parameter) : 1 / parameter;
      return value;
    });
    try {
      if (model.script) executor.call(model.script->start);
      executor.execute(history.start, {});
    } catch (const simulation::RunError&) {
      return false;
    }
    visit(state, probability);
    while (!digits.empty() && ++digits.back().value == digits.back().end) digits.pop_back();
    if (digits.empty()) return true;
  }
  return false;
}

}  // namespace assay::verify
