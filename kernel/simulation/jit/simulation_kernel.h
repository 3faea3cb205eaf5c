#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "kernel/simulation/jit/kernel_runtime.h"
#include "kernel/simulation/jit/machine_code.h"

/// The just-in-time compiler (JIT) turns a model and its monitors into vector code. docs/internals/engines.md
/// explains it. The files of this folder use these terms:
///
/// - The *kernel* is the compiled function. It steps several runs at once.
/// - A *lane* is one position of a SIMD vector, and holds one run. The *width* is the number of lanes.
/// - A *mask* is a vector of Booleans that selects the lanes in which an operation takes effect.
/// - The *frame* is the memory that holds the runs of all lanes between calls of the kernel.
/// - A lane is *fresh* if it starts a new run in this call, and *pending* while a monitor has not decided.
/// - A lane's *stop* is the step count at which it must pause, for a BSCC check or at the step limit.
/// - A *pass* is one iteration of the kernel's main loop.
/// - A lane needs *fallback* after an error or a rare case. A scalar simulator then repeats its run.
/// - A *plain* run starts in the initial state, and nobody asks for its last state.
/// - A *move* is a command, or a choice or synchronisation of *parts*, which are moves too (ir::Move).
/// - An *option* is one of the top-level moves, among which a step chooses.
/// - An *emitter* runs at compile time, and *emits* LLVM instructions. A SimdVector stands for their result.
/// - A *runtime* is C++ code that some kernels call for a part of each step.
namespace assay::jit {

class LaneFrame;

/// A model and its monitors, compiled to one function that advances a run in each SIMD lane. Any number of
/// threads may call it, each with its own frame.
struct SimulationKernel {
  FrameLayout layout;
  std::shared_ptr<const MachineCode> code;
  std::vector<std::uint64_t> constants;  ///< The constants, which may differ among kernels that share `code`.
  bool is_for_plain_runs;
  bool is_in_lockstep;  ///< If true, no run may start while others are in progress.
  /// The mode variable of a script, if sorting runs by it is worthwhile.
  std::optional<ir::VarId> mode_variable;
  /// Empty if the kernel needs no runtime.
  std::function<std::unique_ptr<KernelRuntime>(const ir::Program&, LaneFrame&)> make_runtime;

  std::uint64_t advance(std::byte* frame, LaneSet running, LaneSet fresh) const {
    return code->function()(frame, running, fresh, constants.data());
  }
};

}  // namespace assay::jit
