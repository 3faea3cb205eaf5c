#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "kernel/ir/model.h"
#include "kernel/simulation/jit/control_word.h"
#include "kernel/simulation/jit/frame_layout.h"
#include "kernel/simulation/jit/function_builder.h"

/// Each *lane* holds one run. A variable lives in registers, or in the *frame*, which is the memory of the
/// compiled function. A *uniform* variable is equal in all lanes (lockstep.h). A *control variable* is packed
/// with others into one int, whose value is a *location* (control_word.h). simulation_kernel.h defines the
/// terms of the JIT.
namespace assay::jit {

/// Holds the variables of all SIMD lanes during code generation, and emits expressions over them. It is the
/// vector version of ir::evaluate.
///
/// Compiled code neither reports errors nor handles rare cases. It marks the lane as needing fallback and
/// continues with garbage, and a scalar simulator repeats that run. A needless mark is harmless; a missed one
/// is a bug.
class LaneContext {
 public:
  LaneContext(const FunctionBuilder& builder, const ir::Model& model, const FrameLayout& frame);

  const FunctionBuilder& builder() const { return builder_; }
  const ir::Model& model() const { return model_; }

  /// Keeps the variable in registers from now on. By default a variable lives in the frame.
  void keep_in_registers(ir::VarId variable, SimdVector value) {
    registers_.try_emplace(variable, value, frame_.slot_of(variable).storage == Storage::Short);
  }
  /// From now on, reads the variables that `uniform_values` keeps in registers by broadcasting its scalars.
  void set_uniform_values(LaneContext& uniform_values) { uniform_values_ = &uniform_values; }
  bool is_in_registers(ir::VarId variable) const { return registers_.contains(variable); }
  /// Returns whether the variable is neither uniform nor a control variable, which `copy_variable` requires.
  bool has_own_vector(ir::VarId variable) const;
  /// Packs the control variables into one int from now on. They must be in registers.
  void pack_control_variables(const ControlWord& control);
  const ControlWord& control() const { return control_; }
  SimdVector locations() const { return locations_->get(); }
  void set_locations(SimdVector locations);
  /// Declares that the following code is only for lanes at this location, until the next `set_locations`.
  void assume_location(Location location);
  const std::optional<Location>& assumed_location() const { return assumed_location_; }
  /// Treats these conditions as having the given values, until the next call.
  void assume_facts(std::map<ir::ExprId, bool> facts);
  const std::map<ir::ExprId, bool>& facts() const { return facts_; }
  /// From now on, `emit` gives the value of the expression. Clear the value cache whenever that changes.
  void redefine(ir::ExprId expression, std::function<SimdVector()> emit) {
    definitions_[expression] = std::move(emit);
  }

  SimdVector get(ir::VarId variable);
  void set(ir::VarId variable, SimdVector value);
  void set_where(ir::VarId variable, SimdVector where, SimdVector value);
  void set(const ir::Array& array, SimdVector place, SimdVector value, SimdVector where);
  /// Returns a copy of the variable, in which the caller can build its next value.
  WideMutableVector copy_variable(ir::VarId variable);
  void set(ir::VarId variable, const WideMutableVector& next_value);

  struct EvaluatedVector {
    SimdVector value;
    SimdVector fails;
  };
  EvaluatedVector try_evaluate(ir::ExprId id);
  /// Evaluates like the overload above, but leaves the unconditional finiteness checks to `require_finite`.
  EvaluatedVector try_evaluate(ir::ExprId id, const std::function<void(SimdVector)>& require_finite);
  /// Evaluates the expression. The lanes of `where` in which it fails need fallback.
  SimdVector evaluate(ir::ExprId id, SimdVector where);
  /// Returns the subset of `lanes` in which the condition holds, ignoring failures. Each conjunct is computed
  /// under the mask of the previous one, so the conjunction needs no instruction of its own.
  SimdVector filter_lanes(SimdVector lanes, ir::ExprId condition);
  /// Prevents the following code from reusing values that were computed or loaded so far.
  void clear_value_cache();
  /// Also prevents LLVM from doing so. It would spill values to the stack that are cheaper to load from the
  /// frame.
  void release_loaded_values();
  /// Returns whether the frame holds far more variables than the processor has registers.
  bool has_large_frame() const;

  // These two methods wrap those of FunctionBuilder, and keep the cache of values valid across the branches.
  void when_any(SimdVector mask, const std::function<void()>& body,
                BranchLikelihood likelihood = BranchLikelihood::Unknown);
  /// `test` returns the subset of its argument that executes another iteration.
  void while_any(SimdVector mask, const std::function<SimdVector(SimdVector)>& test,
                 const std::function<void(SimdVector)>& body);

  void request_fallback(SimdVector lanes);
  /// Emits `body`, and ignores its fallback requests outside `lanes`. Use it for code that also runs in idle
  /// lanes.
  void limit_fallback_to(SimdVector lanes, const std::function<void()>& body);
  SimdVector needs_fallback() const { return needs_fallback_.get(); }

 private:
  void invalidate_expressions();
  SimdVector constant(ir::Type type, double value) const;
  EvaluatedVector emit(const ir::Element& element, ir::Type type);
  EvaluatedVector emit(const ir::Unary& unary, const ir::Expr& expr);
  EvaluatedVector emit(const ir::Binary& binary, const ir::Expr& expr);
  std::optional<SimdVector> divide_by_constant(const ir::Binary& division, SimdVector dividend) const;
  std::optional<EvaluatedVector> as_shift(const ir::Unary& unary, const ir::Expr& expr);
  std::size_t stride_of(const ir::Array& array) const;
  std::optional<SimdVector> as_int_test(ir::ExprId comparison);

  const FunctionBuilder& builder_;
  const ir::Model& model_;
  const FrameLayout& frame_;
  std::unordered_map<ir::VarId, WideMutableVector> registers_;
  LaneContext* uniform_values_ = nullptr;
  std::map<ir::ExprId, bool> facts_;
  std::unordered_map<ir::ExprId, std::function<SimdVector()>> definitions_;
  ControlWord control_;
  std::optional<MutableVector> locations_;
  std::optional<Location> assumed_location_;
  MutableVector needs_fallback_;
  std::unordered_map<ir::ExprId, EvaluatedVector> computed_;
  std::unordered_map<ir::VarId, SimdVector> loaded_;
  std::size_t changes_ = 0;
};

}  // namespace assay::jit
