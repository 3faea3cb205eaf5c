#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "kernel/simulation/jit/kernel_runtime.h"
#include "kernel/simulation/jit/machine_code.h"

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
