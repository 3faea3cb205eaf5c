#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "kernel/ir/operators.h"
#include "kernel/simulation/jit/simd_vector.h"

namespace llvm {
class AllocaInst;
class Module;
}  // namespace llvm

/// A thin layer over LLVM's IRBuilder for functions that process one run per SIMD lane. It provides mutable
/// variables, access to the frame, and control flow that depends on masks.
namespace assay::jit {

/// A mutable variable of the generated code (an alloca). An int keeps the bit width of its initial value.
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

  SimdVector get() const { return is_mask_ ? storage_.get() != 0 : storage_.get(); }
  void set(SimdVector value) { storage_.set(value); }
  void set_where(SimdVector mask, SimdVector value) { storage_.set_where(mask, value); }
  void assign(const WideMutableVector& other) { storage_.set(other.storage_.get()); }
  WideMutableVector copy() const { return {is_mask_, MutableVector(storage_.get())}; }

 private:
  WideMutableVector(bool is_mask, MutableVector storage) : is_mask_(is_mask), storage_(storage) {}

  bool is_mask_;
  MutableVector storage_;
};

/// A hint for how likely a branch is to be taken.
enum class BranchLikelihood : std::uint8_t { Unknown, Unlikely };

/// Builds one function with the signature of a KernelFunction: its arguments, its frame and its control flow.
class FunctionBuilder {
 public:
  FunctionBuilder(llvm::Module& module, const std::string& name, unsigned width);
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

  SimdVector running_lanes() const;
  SimdVector fresh_lanes() const;
  SimdVector load(ir::Type type, std::size_t offset) const;
  void store(std::size_t offset, SimdVector value) const;
  void store_lane_set(std::size_t offset, SimdVector mask) const;
  // Each lane in the mask accesses its own slot. Slots are counted from the one at `offset`.
  SimdVector gather(ir::Type type, std::size_t offset, SimdVector slot, SimdVector mask) const;
  void scatter(std::size_t offset, SimdVector slot, SimdVector value, SimdVector mask) const;
  /// Gathers from a table of doubles that all lanes share.
  SimdVector look_up(std::size_t offset, SimdVector place, SimdVector mask) const;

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
    SimdVector must_stop;  ///< The lanes that must not execute another pass.
  };
  /// Emits a loop that repeats `pass` until the idle time of the lanes outweighs the cost of refilling them.
  /// With `may_take_long` the loop ends after fewer passes, so that the caller can still cancel promptly.
  void emit_main_loop(const std::function<PassResult(SimdVector passes_made)>& pass,
                      bool may_take_long) const;

  /// The low and high halves of a KernelFunction's result.
  struct ReturnedMasks {
    SimdVector lanes, needs_fallback;
  };
  ReturnedMasks call(const std::string& name, SimdVector running, SimdVector fresh) const;
  void emit_return(SimdVector lanes, SimdVector needs_fallback) const;

 private:
  struct LlvmBuilder;

  FunctionBuilder(std::shared_ptr<LlvmBuilder> code, bool is_scalar)
      : code_(std::move(code)), is_scalar_(is_scalar) {}

  std::shared_ptr<LlvmBuilder> code_;
  bool is_scalar_ = false;
};

}  // namespace assay::jit
