#pragma once

#include <memory>
#include <optional>

#include "kernel/simulation/jit/kernel_compiler.h"
#include "kernel/simulation/simulator.h"
#include "kernel/support/stopwatch.h"

/// Chooses among the interpreter, the bytecode simulator and the JIT, by weighing the measured simulation
/// time against the estimated compile time.
namespace assay::simulation {

/// The simulator that was chosen for one program.
struct SimulatorChoice {
  enum class Kind : std::uint8_t {
    Interpreter,
    Scalar,        ///< The model is too large for the SIMD simulator to be faster.
    ScalarForNow,  ///< The expected runs are too few to repay the compile time.
    Simd,
  };

  Kind kind = Kind::ScalarForNow;
  std::optional<jit::SimulationKernel> kernel;

  /// Whether the choice should be made again when more runs are expected.
  bool is_provisional() const { return kind == Kind::ScalarForNow; }
  std::shared_ptr<Simulator> make(const ir::Program& program, const RunRules& rules) const;
};

/// Picks the simulator that will finish first, for a sequence of programs from the same model. It may use
/// wall-clock time, because all simulators give the same bits.
class SimulatorChooser {
 public:
  /// If `lanes` is given, it forces the SIMD simulator with that width. The value 0 forces the interpreter.
  explicit SimulatorChooser(std::optional<unsigned> lanes, std::uint32_t max_steps = RunRules{}.max_steps);

  /// Chooses for about `runs` runs per core, which all start in the initial state.
  SimulatorChoice for_plain_runs(const ir::Program& program, double runs);
  /// Chooses for several seconds of runs, which may start in any state.
  SimulatorChoice for_any_runs(const ir::Program& program);

  /// Records time that a compiled kernel might have saved. It accumulates over the points of a sweep, because
  /// they can share one kernel.
  void add_scalar_time(Seconds time) { accumulated_scalar_time_ += time; }

 private:
  SimulatorChoice choose(const ir::Program& program, double runs, bool are_plain);

  std::optional<unsigned> lanes_;
  std::uint32_t max_steps_;
  std::optional<jit::KernelCompiler> compiler_;
  std::optional<Seconds> last_compile_time_;
  Seconds accumulated_scalar_time_{0};
};

/// Returns an upper bound on the operations that the interpreter executes in one step.
double operations_per_step(const ir::Model& model);

}  // namespace assay::simulation
