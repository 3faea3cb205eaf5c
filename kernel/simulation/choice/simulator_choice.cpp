#include "kernel/simulation/choice/simulator_choice.h"

#include "kernel/simulation/bytecode_simulator.h"
#include "kernel/simulation/interpreter.h"
#include "kernel/simulation/jit/mode_sorting_simulator.h"
#include "kernel/simulation/jit/simd_simulator.h"

namespace assay::simulation {

SimulatorChoice SimulatorChoice::scalar(const ir::Program& program) {
  return std::holds_alternative<ir::Script>(program.model.behaviour) ? interpreter()
                                                                     : SimulatorChoice{"bytecode"};
}

std::shared_ptr<Simulator> SimulatorChoice::make(const ir::Program& program, const RunRules& rules) const {
  if (kernel && kernel->mode_variable) return make_mode_sorting_simulator(*kernel, program, rules);
  if (kernel) return std::make_shared<jit::SimdSimulator>(*kernel, program, rules);
  if (is_interpreter) return std::make_shared<Interpreter>(program, rules);
  return make_scalar_simulator(program, rules);
}

}  // namespace assay::simulation
