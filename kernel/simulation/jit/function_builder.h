#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "kernel/simulation/jit/frame_layout.h"
#include "kernel/simulation/jit/simd_vector.h"

namespace llvm {
class AllocaInst;
class Function;
class Module;
}  // namespace llvm

/// A thin layer over LLVM's IRBuilder for functions that process one run per SIMD lane. It provides mutable
/// variables, access to the frame, and control flow that depends on masks.
///
/// The *frame* is the memory that holds the runs between calls, and a *mask* has a Boolean for each lane.
/// These methods emit code, and do not run it. simulation_kernel.h defines the terms of the JIT.
namespace assay::jit {

/// A mutable variable of the generated code (an `alloca` in LLVM). An int keeps the bit width of its initial
/// value.
class MutableVector {
 public:
  explicit MutableVector(SimdVector initial);

  SimdVector get() const;
  void set(SimdVector value);
  void set_where(SimdVector mask, SimdVector value);

 private:
  llvm::IRBuilderBase* builder_;
  llvm::AllocaInst* slot_;
};

/// A MutableVector that stores a Boolean as an int, because a model may have more Booleans than the processor
/// has mask registers.
class WideMutableVector {
 public:
  WideMutableVector(SimdVector initial, bool is_short)
      : is_mask_(initial.is_mask()), storage_(is_short ? as_short(initial) : as_word(initial)) {}
  WideMutableVector(bool is_mask, MutableVector storage) : is_mask_(is_mask), storage_(storage) {}

  SimdVector get() const { return is_mask_ ? storage_.get() < 0 : storage_.get(); }
  /// Returns the value as it is stored, so a Boolean is 0 or -1.
  SimdVector bits() const { return storage_.get(); }
  void set(SimdVector value) { storage_.set(value); }
  void set_where(SimdVector mask, SimdVector value) { storage_.set_where(mask, value); }
  void assign(const WideMutableVector& other) { storage_.set(other.storage_.get()); }
  WideMutableVector copy() const { return {is_mask_, MutableVector(storage_.get())}; }

 private:
  bool is_mask_;
  MutableVector storage_;
};

/// A hint for how likely a branch is to be taken.
enum class BranchLikelihood : std::uint8_t { Unknown, Unlikely };

/// Builds one function with the signature of a KernelFunction (the compiled simulation loop): its arguments,
/// its frame and its control flow.
class FunctionBuilder {
 public:
  FunctionBuilder(llvm::Module& module, const std::string& name, unsigned width);
  /// Builds a function of width 1 that works on one lane of a wider frame. Its second argument is the number
  /// of that lane.
  static FunctionBuilder for_one_lane(llvm::Module& module, const std::string& name);
  /// Builds a function that works on one *slice* of a wider frame, which is `slice_width` adjacent lanes.
  /// Another such function calls it by `call`, and one for the whole frame by `call_for_each_slice`.
  static FunctionBuilder for_slice(llvm::Module& module, const std::string& name);
  static constexpr unsigned slice_width = 8;
  llvm::Function& function() const;
  unsigned width() const;

  /// Returns a builder for the same function whose constants are scalars. It is for values that all lanes
  /// share.
  FunctionBuilder for_scalars() const { return {code_, true}; }
  /// Broadcasts a scalar to all lanes.
  SimdVector broadcast(SimdVector scalar) const;
  /// Returns the value in the first running lane, as a scalar.
  SimdVector first_running_value(SimdVector value) const;

  SimdVector constant(ir::Type type, double value) const;
  SimdVector never() const { return constant(ir::Type::Bool, 0); }
  SimdVector always() const { return constant(ir::Type::Bool, 1); }

  /// Returns a scalar that says whether the mask has any lane.
  SimdVector any(SimdVector mask) const;
  /// Returns the number of lanes in the mask, as a scalar of 64 bits.
  SimdVector count(SimdVector mask) const;
  SimdVector running_lanes() const;
  SimdVector fresh_lanes() const;
  SimdVector load(ir::Type type, Slot slot) const;
  /// A *slot* is the place of one vector in the frame. The value must fit in the slot's element type.
  void store(Slot slot, SimdVector value) const;
  SimdVector load_lane_set(std::size_t offset) const;
  void store_lane_set(std::size_t offset, SimdVector mask) const;
  /// In the lanes of the mask, gives the slots of the region their initial values.
  void reset(const FrameLayout::ResetRegion& region, SimdVector mask) const;
  // Each lane in the mask accesses its own slot. Slots are `stride` bytes apart, and counted from `first`.
  SimdVector gather(ir::Type type, Slot first, std::size_t stride, SimdVector slot, SimdVector mask) const;
  void scatter(Slot first, std::size_t stride, SimdVector slot, SimdVector value, SimdVector mask) const;
  // These two read memory that is not divided among the lanes. `more_bytes` is a scalar.
  SimdVector load_scalar(Slot from, SimdVector more_bytes = 0) const;
  SimdVector load_elements(unsigned count, Slot from, SimdVector more_bytes) const;
  /// Keeps LLVM from reusing, after this point, what has been loaded or stored before it. It emits no
  /// instruction.
  void emit_compiler_barrier() const;
  /// Starts to bring such memory into the cache. Unlike a load, this holds up no later instruction.
  void prefetch(std::size_t offset, SimdVector more_bytes) const;
  // These two write such memory. The amount is a scalar of 64 bits.
  void store_elements(std::size_t offset, SimdVector value, SimdVector more_bytes) const;
  void add_to(std::size_t offset, SimdVector amount) const;
  /// Gathers from a table of doubles that all lanes share. The place must be valid even in idle lanes.
  SimdVector look_up(std::size_t offset, SimdVector place) const;

  /// Emits `body` behind a branch that skips it if the mask is empty. The body must store its results in
  /// MutableVectors.
  void when_any(SimdVector mask, const std::function<void()>& body,
                BranchLikelihood likelihood = BranchLikelihood::Unknown) const;
  /// Emits `body` behind a branch that is taken when `passes_made` is a multiple of `period`, a power of two.
  void every_nth_pass(SimdVector passes_made, unsigned period, const std::function<void()>& body) const;
  /// Emits `body` in a loop that ends when `test` returns an empty mask.
  void while_any(const std::function<SimdVector()>& test, const std::function<void(SimdVector)>& body) const;
  struct PassResult {
    SimdVector running;
    SimdVector idle;       ///< The lanes that could start a new run if the loop ended.
    SimdVector must_stop;  ///< A scalar.
  };
  /// Emits a loop that repeats `pass` until the idle time of the lanes outweighs the cost of starting new
  /// runs in them. It also ends after `max_passes`, so that the caller can cancel long runs. For either
  /// reason, it waits for a multiple of `period` passes, unless most lanes are idle.
  void emit_main_loop(const std::function<PassResult(SimdVector passes_made)>& pass, unsigned max_passes,
                      unsigned period) const;

  /// The low and high halves of a KernelFunction's result.
  struct ReturnedMasks {
    SimdVector lanes, needs_fallback;
  };
  ReturnedMasks call(const std::string& name, SimdVector running, SimdVector fresh) const;
  /// Skips the slices in which no lane is running. Their lanes are returned as they are in `fresh`.
  ReturnedMasks call_for_each_slice(const std::string& name, SimdVector running, SimdVector fresh) const;
  /// Calls the C++ function (a RuntimeEntry) whose address is at that offset of the frame, and returns the
  /// lanes that it returns.
  SimdVector call_runtime(std::size_t entry, SimdVector lanes) const;
  /// Returns the bits of a double. The width must be 1.
  void emit_return(SimdVector real) const;
  void emit_return(SimdVector lanes, SimdVector needs_fallback) const;

 private:
  struct LlvmBuilder;

  FunctionBuilder(std::shared_ptr<LlvmBuilder> code, bool is_scalar)
      : code_(std::move(code)), is_scalar_(is_scalar) {}

  std::shared_ptr<LlvmBuilder> code_;
  bool is_scalar_ = false;
};

}  // namespace assay::jit
