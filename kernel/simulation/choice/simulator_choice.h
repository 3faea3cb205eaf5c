#pragma once

#include <memory>
#include <optional>
#include <string>

#include "kernel/simulation/jit/simulation_kernel.h"
#include "kernel/simulation/simulator.h"

namespace assay::simulation {

/// One way to simulate a program: the interpreter, the bytecode simulator, or a *kernel*, which is code that
/// the JIT has compiled from the model. Each thread makes its own simulator from it.
struct SimulatorChoice {
  /// For users and logs, such as "bytecode" or "table x32".
  std::string name;
  std::optional<jit::SimulationKernel> kernel;
  bool is_interpreter = false;

  static SimulatorChoice interpreter() { return {"interpreter", std::nullopt, true}; }
  /// Returns the fastest choice that needs no JIT.
  static SimulatorChoice scalar(const ir::Program& program);

  std::shared_ptr<Simulator> make(const ir::Program& program, const RunRules& rules) const;
};

}  // namespace assay::simulation
