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

namespace assay::jit {

/// A variable of the code being generated. An int keeps the size that it begins with.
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

/// A cell that holds a truth value as an int, since a model may have more than there are mask registers.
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

/// That a branch is taken.
enum class Odds : std::uint8_t { Unknown, Low };

/// Builds one function with the signature of a KernelFunction: its arguments, its frame and its control flow.
class Builder {
 public:
  Builder(llvm::Module& module, const std::string& name, unsigned width);
  /// For the same function, but its constants are single values, which stand for all lanes.
  Builder for_single_values() const { return {code_, true}; }
  /// A single value in all lanes.
  Vector spread(Vector single) const;
  /// What the first of the running lanes has.
  Vector single_of(Vector value) const;

  Vector constant(ir::Type type, double value) const;
  Vector never() const { return constant(ir::Type::Bool, 0); }
  Vector always() const { return constant(ir::Type::Bool, 1); }

  Vector running_lanes() const;
  Vector fresh_lanes() const;
  Vector load(ir::Type type, std::size_t offset) const;
  void store(std::size_t offset, Vector value) const;
  void store_lane_set(std::size_t offset, Vector mask) const;
  // Each lane of the mask has its own slot, counted from the one at the offset.
  Vector gather(ir::Type type, std::size_t offset, Vector slot, Vector mask) const;
  void scatter(std::size_t offset, Vector slot, Vector value, Vector mask) const;
  /// From a table of doubles.
  Vector look_up(std::size_t offset, Vector place, Vector mask) const;

  /// Emits `body` behind a branch that skips it if no lane is in the mask. Its results must leave by cells.
  void when_any(Vector mask, const std::function<void()>& body, Odds odds = Odds::Unknown) const;
  /// The same, but it is taken when a count that `repeat` gives is a multiple of a power of two.
  void when_due(Vector passes_made, unsigned period, const std::function<void()>& body) const;
  /// Emits `body` in a loop that ends when `test` gives no lane.
  void while_any(const std::function<Vector()>& test, const std::function<void(Vector)>& body) const;
  struct Pass {
    Vector running;
    Vector idle;      ///< Those that a refill would put back to work.
    Vector pressing;  ///< Those that another pass would spoil.
  };
  /// Repeats `pass` until the time that lanes have idled outweighs the cost of refilling them. If a pass may
  /// take very long, it ends after fewer, so that the caller can still cancel in time.
  void repeat(const std::function<Pass(Vector passes_made)>& pass, bool may_take_long) const;

  /// The two halves of a function's result.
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
