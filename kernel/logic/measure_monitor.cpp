// Builds the monitor of a RunMeasure, such as the mean or the maximum of an expression over a script's run.
// The verdict of such a monitor says only whether the value is finite: see `add_monitor` in monitor.h.

#include <algorithm>

#include "kernel/ir/interval_evaluator.h"
#include "kernel/logic/clock_expressions.h"
#include "kernel/logic/monitor_kinds.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/errors.h"
#include "kernel/support/option.h"

namespace assay::logic {
namespace {

using ir::BinaryOp;
using ir::Block;
using ir::ExprId;
using ir::If;
using RunMeasureKind = RunMeasure::Kind;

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
  const ir::Range moved = range_in_box(model.expressions, value, narrower);
  const auto is_declared = [](double end, double moved_end) {
    return end == moved_end && end != ir::min_int && end != ir::max_int;
  };
  return {is_declared(whole.low, moved.low) && whole.low != -ir::max_real ? whole.low : -ir::infinity,
          is_declared(whole.high, moved.high) && whole.high != ir::max_real ? whole.high : ir::infinity};
}

class MeasureMonitorBuilder {
 public:
  MeasureMonitorBuilder(ir::Program& program, const RunMeasure& measure, Horizon horizon)
      : model_(program.model),
        pool_(model_.expressions),
        clock_(program),
        measure_(measure),
        tick_(model_.script().tick),
        end_(horizon ? *horizon : measure.steps),
        range_(range_of_value()),
        // A run that is cut off counts with the smallest value that it could have had.
        value_(model_.add({"value", ir::Type::Real, {}, std::isfinite(range_.low) ? range_.low : 0})),
        accumulator_(model_.add({"so far", ir::Type::Real})) {}

  ValueMonitor build() { return {{.on_state = on_state(), .value = value_}, range_}; }

 private:
  ir::Range range_of_value() const {
    const ir::Range values = declared_range(model_, measure_.operand);
    if (measure_.kind == RunMeasureKind::HittingTime || measure_.kind == RunMeasureKind::SettlingTime)
      return {0, tick_.seconds(measure_.steps)};
    if (measure_.kind != RunMeasureKind::Integral) return values;
    return end_ == 0 ? ir::Range{0, 0}
                     : ir::Range{values.low * tick_.seconds(end_), values.high * tick_.seconds(end_)};
  }

  Block on_state() {
    const ExprId operand = measure_.operand;
    const ExprId accumulated = model_.read(accumulator_);
    const auto fold = [&](BinaryOp op, ExprId first) {
      return set_accumulator(
          pool_.select(clock_.has_jumped(), pool_.binary(op, accumulated, operand), first));
    };
    switch (measure_.kind) {
      case RunMeasureKind::Final: return at_end(finish_with(operand));
      case RunMeasureKind::Maximum: return fold(BinaryOp::Max, operand) + at_end(finish_with(accumulated));
      case RunMeasureKind::Minimum: return fold(BinaryOp::Min, operand) + at_end(finish_with(accumulated));
      case RunMeasureKind::Mean:
        return fold(BinaryOp::Add, operand) +
               at_end(finish_with(pool_.binary(BinaryOp::Divide, accumulated, pool_.real(end_ + 1))));
      case RunMeasureKind::Integral:
        return fold(BinaryOp::Add, pool_.real(0)) + at_end(finish_with(seconds(accumulated)));
      case RunMeasureKind::HittingTime:
        return Block{{ir::Assignment{value_, seconds(clock_.entry_time())}},
                     {If{operand, decide(true), at_end(finish_without_event())}}};
      case RunMeasureKind::SettlingTime:
        return set_accumulator(pool_.select(
                   operand, accumulated, pool_.binary(BinaryOp::Add, clock_.entry_time(), pool_.real(1)))) +
               at_end({{If{operand, finish_with(seconds(accumulated)), finish_without_event()}}});
    }
    unreachable();
  }

  ExprId seconds(ExprId steps) {
    return pool_.binary(BinaryOp::Divide,
                        pool_.binary(BinaryOp::Multiply, steps, pool_.real(tick_.numerator)),
                        pool_.real(tick_.denominator));
  }

  Block set_accumulator(ExprId value) { return {{ir::Assignment{accumulator_, value}}}; }
  Block decide(bool is_finite) { return {{ir::Decide{pool_.boolean(is_finite)}}}; }
  Block at_end(Block block) { return {{If{clock_.has_reached(end_), std::move(block)}}}; }

  /// Clamps the value, because rounding could push a long sum out of the range on which the statistics rely.
  Block finish_with(ExprId value) {
    value = pool_.unary(ir::UnaryOp::CheckFinite, value);
    if (std::isfinite(range_.low)) value = pool_.binary(BinaryOp::Max, value, pool_.real(range_.low));
    if (std::isfinite(range_.high)) value = pool_.binary(BinaryOp::Min, value, pool_.real(range_.high));
    return Block{{ir::Assignment{value_, value}}} + decide(true);
  }

  /// For an event that has not occurred by the last step. If that is only a horizon, it may occur later.
  Block finish_without_event() {
    if (std::isfinite(range_.high)) return finish_with(pool_.real(range_.high));
    return Block{{ir::Assignment{value_, seconds(clock_.entry_time())}}} + decide(false);
  }

  ir::Model& model_;
  ir::ExprPool& pool_;
  ClockExpressions clock_;
  const RunMeasure& measure_;
  ir::Period tick_;
  double end_;
  ir::Range range_;
  ir::VarId value_, accumulator_;
};

}  // namespace

ValueMonitor make_monitor(ir::Program& program, const RunMeasure& measure, Horizon horizon,
                          const Span& span) {
  if (!horizon && measure.steps == ir::infinity && measure.kind != RunMeasureKind::HittingTime)
    reject(span, "this query needs to know where a run ends",
           fmt::format("give it a bound, as in mean<=10 s, or give {}", Option::Horizon));
  return MeasureMonitorBuilder(program, measure, horizon).build();
}

}  // namespace assay::logic
