#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "kernel/ir/model.h"
#include "kernel/jit/builder.h"
#include "kernel/jit/control_word.h"
#include "kernel/jit/frame.h"

namespace assay::jit {

/// Holds the variables of all SIMD lanes during code generation, and emits expressions over them. It is the
/// vector version of ir::evaluate.
///
/// Compiled code neither reports errors nor handles rare cases. It marks the lane as needing fallback and
/// continues with garbage, and a scalar simulator repeats that run. A needless mark is harmless; a missed one
/// is a bug.
class Lanes {
 public:
  Lanes(const Builder& builder, const ir::Model& model, const FrameLayout& frame);

  const Builder& builder() const { return builder_; }
  const ir::Model& model() const { return model_; }

  /// Keeps the variable in registers from now on. By default a variable lives in the frame.
  void hold(ir::VarId variable, Vector value, bool is_short = false) {
    held_.try_emplace(variable, value, is_short);
  }
  /// From now on, reads the variables that `uniform_values` keeps in registers by broadcasting its scalars.
  void read_common_from(Lanes& common) { common_ = &common; }
  /// Returns whether the variable has its own register here, which `copy_variable` requires.
  bool holds(ir::VarId variable) const { return held_.contains(variable); }
  /// Packs the control variables into one int from now on. They must be in registers.
  void pack(const ControlWord& control);
  const ControlWord& control() const { return control_; }
  Vector locations() const { return locations_->get(); }
  void set_locations(Vector locations);
  /// Declares that the following code is only for lanes at this location, until the next `set_locations`.
  void pin(Location location);
  const std::optional<Location>& pinned() const { return pinned_; }
  /// Treats these conditions as having the given values, until the next call.
  void take_as_given(std::map<ir::ExprId, bool> facts);

  Vector get(ir::VarId variable);
  void set(ir::VarId variable, Vector value);
  void set(const ir::Array& array, Vector place, Vector value, Vector where);
  /// Returns a copy of a variable in registers, in which the caller can build its next value.
  WideCell draft(ir::VarId variable) const { return held_.at(variable).copy(); }
  void set(ir::VarId variable, const WideCell& draft);

  struct Result {
    Vector value;
    Vector fails;
  };
  Result try_evaluate(ir::ExprId id);
  /// Evaluates like the overload above, but leaves the unconditional finiteness checks to `require_finite`.
  Result try_evaluate(ir::ExprId id, const std::function<void(Vector)>& require_finite);
  /// Evaluates the expression. The lanes of `where` in which it fails need fallback.
  Vector evaluate(ir::ExprId id, Vector where);
  /// Returns the subset of `lanes` in which the condition holds, ignoring failures. Each conjunct is computed
  /// under the mask of the previous one, so the conjunction needs no instruction of its own.
  Vector narrow(Vector lanes, ir::ExprId condition);
  /// Prevents the following code from reusing values that were computed or loaded so far.
  void forget_values();

  // These two methods wrap those of FunctionBuilder, and keep the cache of values valid across the branches.
  void when_any(Vector mask, const std::function<void()>& body, Odds odds = Odds::Unknown);
  /// `test` returns the subset of its argument that executes another iteration.
  void while_any(Vector mask, const std::function<Vector(Vector)>& test,
                 const std::function<void(Vector)>& body);

  void cast_doubt(Vector lanes);
  /// Emits `body`, and ignores its fallback requests outside `lanes`. Use it for code that also runs in idle
  /// lanes.
  void heeding_only(Vector lanes, const std::function<void()>& body);
  Vector in_doubt() const { return in_doubt_.get(); }

 private:
  void note_change();
  Vector constant(ir::Type type, double value) const;
  Result emit(const ir::Element& element, ir::Type type);
  Result emit(const ir::Unary& unary, const ir::Expr& whole);
  Result emit(const ir::Binary& binary, const ir::Expr& whole);
  std::optional<Vector> as_int_test(ir::ExprId comparison);

  const Builder& builder_;
  const ir::Model& model_;
  const FrameLayout& frame_;
  std::unordered_map<ir::VarId, WideCell> held_;
  Lanes* common_ = nullptr;
  std::map<ir::ExprId, bool> facts_;
  ControlWord control_;
  std::optional<Cell> locations_;
  std::optional<Location> pinned_;
  Cell in_doubt_;
  std::unordered_map<ir::ExprId, Result> computed_;
  std::unordered_map<ir::VarId, Vector> loaded_;
  std::size_t changes_ = 0;
};

}  // namespace assay::jit
