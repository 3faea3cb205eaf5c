#include "kernel/verify/starts.h"

#include "kernel/sim/executor.h"
#include "kernel/sim/run.h"

namespace assay::verify {

bool for_each_start(const ir::Model& model, const logic::History& history,
                    const std::function<void(ir::StateView, double)>& visit) {
  struct Digit {
    ir::Value value, end;
  };
  constexpr std::size_t most_starts = 2'000'000;
  std::vector<Digit> tape;
  for (std::size_t count = 0; count < most_starts; ++count) {
    ir::State state = model.initial_state();
    sim::Executor executor(model, state);
    double probability = 1;
    std::size_t place = 0;
    executor.leave_draws_to([&](ir::Distribution distribution, ir::Value parameter) {
      const bool is_coin = distribution == ir::Distribution::Bernoulli;
      if (!is_coin && distribution != ir::Distribution::Below) throw sim::RunError({}, "a real is drawn");
      if (place == tape.size())
        tape.push_back(is_coin ? Digit{parameter >= 1 ? 1.0 : 0.0, parameter > 0 ? 2.0 : 1.0}
                               : Digit{0, parameter});
      const ir::Value value = tape[place++].value;
      probability *= is_coin ? std::abs(1 - value - parameter) : 1 / parameter;
      return value;
    });
    try {
      if (model.script) executor.call(model.script->start);
      executor.execute(history.start, {});
    } catch (const sim::RunError&) {
      return false;
    }
    visit(state, probability);
    while (!tape.empty() && ++tape.back().value == tape.back().end) tape.pop_back();
    if (tape.empty()) return true;
  }
  return false;
}

}  // namespace assay::verify
