#pragma once

#include "kernel/simulation/jit/frame_layout.h"

/// The interface by which compiled code (a *kernel*) calls back into C++. The stepping methods `table` and
/// `sparse` use it. The *frame* is the kernel's memory, and each SIMD *lane* holds one run.
/// simulation_kernel.h defines the terms of the JIT.
namespace assay::jit {

/// C++ code that a kernel calls through the frame. It takes the lanes to work on, and must not throw.
struct RuntimeEntry {
  LaneSet (*function)(void* runtime, LaneSet lanes) noexcept;
  void* runtime;

  template <auto Method, class Runtime>
  static RuntimeEntry of(Runtime* runtime) {
    return {[](void* self, LaneSet lanes) noexcept { return (static_cast<Runtime*>(self)->*Method)(lanes); },
            runtime};
  }
};

/// The part of a step that some kernels leave to C++. Each frame of such a kernel has one, which keeps data
/// for each lane's run. So the simulator must tell it when a run starts.
class KernelRuntime {
 public:
  virtual ~KernelRuntime() = default;

  virtual void start_in_initial_state(LaneSet lanes) = 0;
  virtual void start_in(unsigned lane, ir::StateView state) = 0;
  /// Brings the model's variables in the frame up to date, so that the simulator can read them.
  virtual void store_state(unsigned /*lane*/) {}
};

}  // namespace assay::jit
