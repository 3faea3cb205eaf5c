#pragma once

#include <optional>
#include <vector>

#include "kernel/simulation/jit/kernel_runtime.h"

/// The sparse simulation of a large DTMC or CTMC. The vector code draws and runs the monitors. Scalar code
/// takes each lane's option, and weighs again only the options that this one can affect, as in the optimised
/// direct method of Cao, Li and Petzold.
///
/// A *move* is a command, or a choice or synchronisation of other moves. An *option* is one of the model's
/// top-level moves, and to *weigh* it is to compute its rate or its count of enabled commands. Each SIMD
/// *lane* holds one run. This file has the data that the compiled function (the *kernel*) shares with the C++
/// code that it calls (the *runtime*). simulation_kernel.h defines the terms of the JIT.
namespace assay::jit {

/// The dependency graph of the model's options.
struct SparsePlan {
  /// For each option, the options whose weight it may change.
  std::vector<std::vector<std::uint32_t>> affected;

  double mean_affected() const;
};

/// Returns nothing for a script, for a model with *derived values* (values that many moves share, and that
/// are computed before each step), and if the graph is too dense to store.
std::optional<SparsePlan> plan_sparse(const ir::Program& program);

/// The runtime's part of the kernel's memory (the frame).
struct SparseLayout {
  static constexpr std::size_t size = std::size_t{8} * 6 * max_width;

  /// The RuntimeEntry that finds the option at `point`, and stores its `action`. Both entries return the
  /// lanes that need fallback.
  std::size_t choose() const { return start; }
  /// The RuntimeEntry that takes the chosen options.
  std::size_t take() const { return start + sizeof(RuntimeEntry); }
  Slot total_weight() const { return slot(1, Storage::Real); }
  Slot enabled_options() const { return slot(2, Storage::Word); }
  /// The number of enabled options that are not self-loops.
  Slot changing_options() const { return slot(3, Storage::Word); }
  Slot point() const { return slot(4, Storage::Real); }
  Slot action() const { return slot(5, Storage::Word); }

  Slot slot(std::size_t number, Storage storage) const { return {start + 8 * number * max_width, storage}; }

  std::size_t start;
};

}  // namespace assay::jit
