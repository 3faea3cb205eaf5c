#include <algorithm>

#include "kernel/base/diagnostic.h"
#include "kernel/base/errors.h"
#include "kernel/ir/box.h"
#include "kernel/logic/clock_terms.h"
#include "kernel/logic/monitor_kinds.h"

namespace assay::logic {
namespace {

using ir::BinaryOp;
using ir::Block;
using ir::ExprId;
using ir::If;
using Kind = Measure::Kind;

/// Returns the range of `value`, with an infinite end wherever only the limit of a type bounds it. A
/// confidence interval based on such a limit would never become narrow. To detect such an end, this narrows
/// the types and tests whether the end moves.
ir::Range declared_range(const ir::Model& model, ExprId value) {
  std::vector<ir::Range> narrower;
  narrower.reserve(model.variables.size());
  for (const ir::Variable& variable : model.variables) {
    const auto [low, high, may_fail] = variable.range;
    const bool is_real = variable.type == ir::Type::Real;
    const double widest = is_real ? std::numeric_limits<float>::max() : ir::max_int;
    const double narrow = is_real ? 1e30 : 1e7;
    narrower.push_back(
        {low <= -widest ? std::min(-narrow, high) : low, high >= widest ? std::max(narrow, low) : high});
  }
  const ir::Range whole = model.expressions[value].range;
  const ir::Range moved = range_within(model.expressions, value, narrower);
  const auto is_declared = [](double end, double moved_end) {
    return end == moved_end && end != ir::min_int && end != ir::max_int;
  };
  return {is_declared(whole.low, moved.low) && whole.low != -ir::max_real ? whole.low : -ir::infinity,
          is_declared(whole.high, moved.high) && whole.high != ir::max_real ? whole.high : ir::infinity};
}

class MeasureMonitorBuilder {
 public:
  MeasureMonitorBuilder(ir::Program& program, const Measure& measure, Horizon horizon)
      : model_(program.model),
        pool_(model_.expressions),
        clock_(program),
        measure_(measure),
        tick_(model_.script->tick),
        end_(horizon ? *horizon : measure.steps),
        range_(range_of_value()),
        // A run that is cut off counts with the smallest value that it could have had.
        value_(model_.add({"value", ir::Type::Real, {}, std::isfinite(range_.low) ? range_.low : 0})),
        so_far_(model_.add({"so far", ir::Type::Real})) {}

  ValueMonitor build() { return {{.on_state = on_state(), .value = value_}, range_}; }

 private:
  ir::Range range_of_value() const {
    const ir::Range values = declared_range(model_, measure_.operand);
    if (measure_.kind == Kind::Arrival || measure_.kind == Kind::Settling)
      return {0, tick_.seconds(measure_.steps)};
    if (measure_.kind != Kind::Integral) return values;
    return end_ == 0 ? ir::Range{0, 0}
                     : ir::Range{values.low * tick_.seconds(end_), values.high * tick_.seconds(end_)};
  }

  Block on_state() {
    const ExprId operand = measure_.operand;
    const ExprId so_far = model_.read(so_far_);
    const auto fold = [&](BinaryOp op, ExprId first) {
      return keep(pool_.select(clock_.has_jumped(), pool_.binary(op, so_far, operand), first));
    };
    switch (measure_.kind) {
      case Kind::Final: return at_end(yield(operand));
      case Kind::Maximum: return fold(BinaryOp::Max, operand) + at_end(yield(so_far));
      case Kind::Minimum: return fold(BinaryOp::Min, operand) + at_end(yield(so_far));
      case Kind::Mean:
        return fold(BinaryOp::Add, operand) +
               at_end(yield(pool_.binary(BinaryOp::Divide, so_far, pool_.real(end_ + 1))));
      case Kind::Integral: return fold(BinaryOp::Add, pool_.real(0)) + at_end(yield(seconds(so_far)));
      case Kind::Arrival:
        return Block{{ir::Assignment{value_, seconds(clock_.entry())}},
                     {If{operand, decide(true), at_end(never())}}};
      case Kind::Settling:
        return keep(pool_.select(operand, so_far,
                                 pool_.binary(BinaryOp::Add, clock_.entry(), pool_.real(1)))) +
               at_end({{If{operand, yield(seconds(so_far)), never()}}});
    }
    unreachable();
  }

  ExprId seconds(ExprId steps) {
    return pool_.binary(BinaryOp::Divide,
                        pool_.binary(BinaryOp::Multiply, steps, pool_.real(tick_.numerator)),
                        pool_.real(tick_.denominator));
  }

  Block keep(ExprId value) { return {{ir::Assignment{so_far_, value}}}; }
  Block decide(bool is_finite) { return {{ir::Decide{pool_.boolean(is_finite)}}}; }
  Block at_end(Block block) { return {{If{clock_.has_reached(end_), std::move(block)}}}; }

  /// Clamps the value, because rounding could push a long sum out of the range on which the statistics rely.
  Block yield(ExprId value) {
    value = pool_.unary(ir::UnaryOp::Finite, value);
    if (std::isfinite(range_.low)) value = pool_.binary(BinaryOp::Max, value, pool_.real(range_.low));
    if (std::isfinite(range_.high)) value = pool_.binary(BinaryOp::Min, value, pool_.real(range_.high));
    return Block{{ir::Assignment{value_, value}}} + decide(true);
  }

  /// For an event that has not occurred by the last step. If that is only a horizon, it may occur later.
  Block never() {
    if (std::isfinite(range_.high)) return yield(pool_.real(range_.high));
    return Block{{ir::Assignment{value_, seconds(clock_.entry())}}} + decide(false);
  }

  ir::Model& model_;
  ir::ExprPool& pool_;
  ClockTerms clock_;
  const Measure& measure_;
  ir::Period tick_;
  double end_;
  ir::Range range_;
  ir::VarId value_, so_far_;
};

}  // namespace

ValueMonitor make_monitor(ir::Program& program, const Measure& measure, Horizon horizon, const Span& span) {
  if (!horizon && measure.steps == ir::infinity && measure.kind != Kind::Arrival)
    reject(span, "this query needs to know where a run ends",
           "give it a bound, as in mean<=10 s, or give --horizon");
  return MeasureMonitorBuilder(program, measure, horizon).build();
}

}  // namespace assay::logic
