#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kernel/simulation/jit/machine_code.h"
#include "kernel/simulation/jit/sparse_plan.h"

/// The compiled code of the stepping method `sparse` (see sparse_plan.h). A *move* is a command, or a choice
/// or synchronisation of other moves. An *option* is one of the model's top-level moves, and to *weigh* it is
/// to compute its rate or its count of enabled commands. Each SIMD *lane* of the *frame* holds one run. A run
/// that needs *fallback* is repeated by a scalar simulator. simulation_kernel.h defines the terms of the JIT.
namespace assay::jit {

/// Scalar machine code that weighs or takes one option in one lane of a frame. Options that differ only in
/// their variables and constants, such as those of renamed modules, share their code and have a row of
/// constants each. So a large model compiles quickly, and the processor predicts most of the calls.
class OptionRoutines {
 public:
  OptionRoutines(const SparsePlan& plan, const ir::Program& program, const FrameLayout& frame,
                 InstructionSet instructions);

  struct Routine {
    std::uint64_t operator()(std::byte* frame, unsigned lane) const {
      return function(frame, lane, 0, constants);
    }

    KernelFunction* function;
    const std::uint64_t* constants;
  };
  /// Its routine returns the bits of the option's weight. That is 0 if the option is disabled, negated if it
  /// is a self-loop, and NaN if the run needs fallback.
  struct Weigher {
    Routine routine;
    std::uint32_t option;
  };
  struct Option {
    Routine take;  ///< It returns a nonzero value if the run needs fallback.
    std::span<const Weigher> affected;
  };

  std::span<const Weigher> weighers() const { return std::span(weighers_).first(options_.size()); }
  const Option& operator[](std::size_t option) const { return options_[option]; }
  /// The number of functions that were compiled.
  std::size_t shapes() const { return shapes_; }

 private:
  std::unique_ptr<const MachineCode> code_;
  std::vector<std::uint64_t> constants_;
  std::vector<Weigher> weighers_;  // First those of all options, and then those that each option affects.
  std::vector<Option> options_;
  std::size_t shapes_ = 0;
};

}  // namespace assay::jit
