#pragma once

#include <memory>
#include <optional>

#include "kernel/base/stopwatch.h"
#include "kernel/jit/compiler.h"
#include "kernel/sim/run.h"

/// Chooses among the interpreter, the bytecode simulator and the JIT, by weighing the measured simulation
/// time against the estimated compile time.
namespace assay::methods {

/// The simulator that was chosen for one program.
struct EngineChoice {
  enum class Kind : std::uint8_t {
    Interpreter,
    Scalar,        ///< The model is too large for the SIMD simulator to be faster.
    ScalarForNow,  ///< The expected runs are too few to repay the compile time.
    Lanes,
  };

  Kind kind = Kind::ScalarForNow;
  std::optional<jit::Kernel> kernel;

  std::shared_ptr<sim::Engine> make(const ir::Program& program, const sim::RunRules& rules) const;
};

/// Picks the simulator that will finish first, for a sequence of programs from the same model. It may use
/// wall-clock time, because all simulators give the same bits.
class EngineChooser {
 public:
  /// If `lanes` is given, it forces the SIMD simulator with that width. The value 0 forces the interpreter.
  explicit EngineChooser(std::optional<unsigned> lanes, std::uint32_t max_steps = sim::RunRules{}.max_steps);

  /// Chooses for about `runs` runs per core, which all start in the initial state.
  EngineChoice for_plain_runs(const ir::Program& program, double runs);
  /// Chooses for several seconds of runs, which may start in any state.
  EngineChoice for_any_runs(const ir::Program& program);

  /// Records time that a compiled kernel might have saved. It accumulates over the points of a sweep, because
  /// they can share one kernel.
  void note_scalar_work(Seconds time) { regret_ += time; }

 private:
  EngineChoice choose(const ir::Program& program, double runs, bool are_plain);

  std::optional<unsigned> lanes_;
  std::uint32_t max_steps_;
  std::optional<jit::Compiler> compiler_;
  std::optional<Seconds> last_compile_time_;
  Seconds regret_{0};
};

/// Returns an upper bound on the operations that the interpreter executes in one step.
double operations_of_a_step(const ir::Model& model);

}  // namespace assay::methods
