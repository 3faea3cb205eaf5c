#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "kernel/ir/operators.h"
#include "kernel/jit/vector.h"

namespace llvm {
class AllocaInst;
class Module;
}  // namespace llvm

/// A thin layer over LLVM's IRBuilder for functions that process one run per SIMD lane. It provides mutable
/// variables, access to the frame, and control flow that depends on masks.
namespace assay::jit {

/// A mutable variable of the generated code (an alloca). An int keeps the bit width of its initial value.
class Cell {
 public:
  explicit Cell(Vector initial);

  Vector get() const;
  void set(Vector value);
  void set_where(Vector mask, Vector value);

 private:
  llvm::IRBuilderBase* builder_;
  llvm::AllocaInst* slot_;
};

/// A MutableVector that stores a Boolean as an int, because a model may have more Booleans than the processor
/// has mask registers.
class WideCell {
 public:
  WideCell(Vector initial, bool is_short)
      : is_mask_(initial.is_mask()), cell_(is_short ? as_short(initial) : as_word(initial)) {}

  Vector get() const { return is_mask_ ? cell_.get() != 0 : cell_.get(); }
  void set(Vector value) { cell_.set(value); }
  void set_where(Vector mask, Vector value) { cell_.set_where(mask, value); }
  void assign(const WideCell& other) { cell_.set(other.cell_.get()); }
  WideCell copy() const { return {is_mask_, Cell(cell_.get())}; }

 private:
  WideCell(bool is_mask, Cell cell) : is_mask_(is_mask), cell_(cell) {}

  bool is_mask_;
  Cell cell_;
};

/// A hint for how likely a branch is to be taken.
enum class Odds : std::uint8_t { Unknown, Low };

/// Builds one function with the signature of a KernelFunction: its arguments, its frame and its control flow.
class Builder {
 public:
  Builder(llvm::Module& module, const std::string& name, unsigned width);
  /// Returns a builder for the same function whose constants are scalars. It is for values that all lanes
  /// share.
  Builder for_single_values() const { return {code_, true}; }
  /// Broadcasts a scalar to all lanes.
  Vector spread(Vector single) const;
  /// Returns the value in the first running lane, as a scalar.
  Vector single_of(Vector value) const;

  Vector constant(ir::Type type, double value) const;
  Vector never() const { return constant(ir::Type::Bool, 0); }
  Vector always() const { return constant(ir::Type::Bool, 1); }

  Vector running_lanes() const;
  Vector fresh_lanes() const;
  Vector load(ir::Type type, std::size_t offset) const;
  void store(std::size_t offset, Vector value) const;
  void store_lane_set(std::size_t offset, Vector mask) const;
  // Each lane in the mask accesses its own slot. Slots are counted from the one at `offset`.
  Vector gather(ir::Type type, std::size_t offset, Vector slot, Vector mask) const;
  void scatter(std::size_t offset, Vector slot, Vector value, Vector mask) const;
  /// Gathers from a table of doubles that all lanes share.
  Vector look_up(std::size_t offset, Vector place, Vector mask) const;

  /// Emits `body` behind a branch that skips it if the mask is empty. The body must store its results in
  /// MutableVectors.
  void when_any(Vector mask, const std::function<void()>& body, Odds odds = Odds::Unknown) const;
  /// Emits `body` behind a branch that is taken when `passes_made` is a multiple of `period`, a power of two.
  void when_due(Vector passes_made, unsigned period, const std::function<void()>& body) const;
  /// Emits `body` in a loop that ends when `test` returns an empty mask.
  void while_any(const std::function<Vector()>& test, const std::function<void(Vector)>& body) const;
  struct Pass {
    Vector running;
    Vector idle;      ///< The lanes that could start a new run if the loop ended.
    Vector pressing;  ///< The lanes that must not execute another pass.
  };
  /// Emits a loop that repeats `pass` until the idle time of the lanes outweighs the cost of refilling them.
  /// With `may_take_long` the loop ends after fewer passes, so that the caller can still cancel promptly.
  void repeat(const std::function<Pass(Vector passes_made)>& pass, bool may_take_long) const;

  /// The low and high halves of a KernelFunction's result.
  struct Returned {
    Vector lanes, in_doubt;
  };
  Returned call(const std::string& name, Vector running, Vector fresh) const;
  void finish(Vector lanes, Vector in_doubt) const;

 private:
  struct Code;

  Builder(std::shared_ptr<Code> code, bool is_single) : code_(std::move(code)), is_single_(is_single) {}

  std::shared_ptr<Code> code_;
  bool is_single_ = false;
};

}  // namespace assay::jit
