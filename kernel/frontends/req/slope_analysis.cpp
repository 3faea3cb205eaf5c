#include "kernel/frontends/req/slope_analysis.h"

#include <algorithm>

#include "kernel/ir/rewriting.h"

namespace assay::req {

using ir::BinaryOp;
using ir::ExprHandle;
using ir::ExprId;
using ir::UnaryOp;

namespace {

ExprHandle is_negative(ExprHandle value) { return value < 0.0; }

ExprHandle difference(ExprHandle a, ExprHandle b) { return b.pool->constant_value(b.id) == 0 ? a : a - b; }

/// Returns about |value|, but never zero and never less than the value's rounding error.
ExprHandle safe_divisor(ExprHandle value, ExprHandle magnitude) {
  return abs(value) + rounding_unit * magnitude + 1e-300;
}

}  // namespace

VariationAnalysis::VariationAnalysis(const FlowSystem& system)
    : pool_(system.pool()), stage_variables_{system.time_in_half_steps} {
  for (const FlowSystem::Quantity& q : system.quantities) stage_variables_.insert({q.stage_value, q.slope});
}

bool VariationAnalysis::varies(ExprId id) {
  if (const auto known = known_.find(id); known != known_.end()) return known->second;
  if (const auto* read = std::get_if<ir::Read>(&pool_[id].node))
    return stage_variables_.contains(read->variable);
  return known_[id] = std::ranges::any_of(operands_of(pool_[id]), [&](ExprId part) { return varies(part); });
}

StepEventAnalysis::StepEventAnalysis(const FlowSystem& system, const IntegrationStep& step)
    : system_(system),
      pool_(system.pool()),
      seconds_(step.seconds),
      variation_(system),
      differentiation_(system),
      rounding_(system) {
  at_start_[system[system.time_in_half_steps].id] = step.time_in_half_steps.id;
  for (std::size_t i = 0; i < system.quantities.size(); ++i) {
    at_start_[system[system.quantities[i].stage_value].id] = system[step.values[i]].id;
    at_start_[system[system.quantities[i].slope].id] = system[step.slopes[i]].id;
  }
}

ExprHandle StepEventAnalysis::at_start(ExprId id) {
  if (!variation_.varies(id)) return {pool_, id};
  if (!at_start_.contains(id)) {
    const ExprId rebuilt =
        rebuild_node(pool_, id, pool_, [&](ExprId operand) { return at_start(operand).id; });
    at_start_[id] = rebuilt;
  }
  return {pool_, at_start_[id]};
}

ExprHandle StepEventAnalysis::differs(ExprId id) {
  return apply(BinaryOp::NotEqual, ExprHandle{pool_, id}, at_start(id));
}

/// Such a comparison selects a segment of a lookup table. Adjacent segments meet, so it causes no jump.
bool StepEventAnalysis::is_table_comparison(ExprId id) const {
  const auto* binary = std::get_if<ir::Binary>(&pool_[id].node);
  return binary != nullptr && binary->op == BinaryOp::Less && system_.tables.contains(binary->lhs);
}

/// Every jump comes from an operator that makes a Boolean or an int from reals.
bool StepEventAnalysis::is_switch(ExprId id) const {
  const ir::Expr& expr = pool_[id];
  const std::vector<ExprId> operands = operands_of(expr);
  return expr.type != ir::Type::Real && !operands.empty() && pool_[operands.front()].type == ir::Type::Real &&
         !is_table_comparison(id);
}

ExprId StepEventAnalysis::frozen(ExprId id) {
  if (!variation_.varies(id)) return id;
  if (const auto known = frozen_.find(id); known != frozen_.end()) return known->second;
  return frozen_[id] = is_switch(id)
                           ? at_start(id).id
                           : rebuild_node(pool_, id, pool_, [&](ExprId operand) { return frozen(operand); });
}

StepEventAnalysis::Events StepEventAnalysis::events_in(const ModeNode& mode) {
  for (const FlowSystem::Equation& equation : system_.equations) {
    if (equation.mode != &mode) continue;
    visited_.clear();
    equation_kink_tests_.clear();
    visit(equation.slope, {pool_.boolean(true), false});
    // One kink changes the slope, so the stages reveal it. The effects of two kinks can cancel.
    if (equation_kink_tests_.size() < 2) continue;
    std::vector<ExprId> counts;
    counts.reserve(equation_kink_tests_.size());
    for (const ExprId is_passed : equation_kink_tests_)
      counts.push_back(select(ExprHandle{pool_, is_passed}, 1.0, 0.0).id);
    pulse_tests_.insert((1.0 < ExprHandle{pool_, pool_.sum_of(counts)}).id);
  }
  const auto any_of = [&](std::set<ExprId>& events) {
    const std::vector conditions(events.begin(), events.end());
    events.clear();
    return ExprHandle{pool_, pool_.any_of(conditions)};
  };
  const ExprHandle has_crossing = any_of(crossing_tests_);
  const ExprHandle has_kink = any_of(kink_tests_);
  return {has_crossing, any_of(aliasing_tests_), has_kink, any_of(pulse_tests_),
          has_crossing || has_kink || any_of(cheap_tests_)};
}

StepEventAnalysis::Context StepEventAnalysis::only_if(ExprHandle condition, Context context) {
  return {pool_.both(context.path_condition, condition.id), context.is_in_switch};
}

void StepEventAnalysis::add_test(std::set<ExprId>& events, ExprHandle condition, Context context) {
  events.insert(only_if(condition, context).path_condition);
}

bool StepEventAnalysis::is_piecewise_linear(ExprId id) {
  if (!variation_.varies(id) || pool_[id].type != ir::Type::Real) return true;
  if (const auto known = piecewise_linear_.find(id); known != piecewise_linear_.end()) return known->second;
  const ir::Expr& expr = pool_[id];
  bool is_linear = true;
  if (const auto* unary = std::get_if<ir::Unary>(&expr.node))
    is_linear =
        unary->op == UnaryOp::Negate || unary->op == UnaryOp::Abs || unary->op == UnaryOp::CheckFinite;
  if (const auto* binary = std::get_if<ir::Binary>(&expr.node)) {
    const auto [op, lhs, rhs] = *binary;
    is_linear = op == BinaryOp::Add || op == BinaryOp::Subtract || op == BinaryOp::Min ||
                op == BinaryOp::Max ||
                (op == BinaryOp::Multiply && !(variation_.varies(lhs) && variation_.varies(rhs))) ||
                (op == BinaryOp::Divide && !variation_.varies(rhs));
  }
  return piecewise_linear_[id] = is_linear && std::ranges::all_of(operands_of(expr), [&](ExprId operand) {
                                   return is_piecewise_linear(operand);
                                 });
}

/// Tests whether the function may have crossed to another side and come back within the step. A parabola that
/// turns within the step moves by at most half of `max_change`. Changes within the rounding error are
/// ignored, here and at kinks, since no step would be short enough for them.
///
/// If a linear function of the quantities turns twice, their slopes reveal it. Any other function is tested
/// by the condition of Fritsch and Carlson: the cubic Hermite interpolant over the step is monotone if the
/// derivatives at both ends are between 0 and 3 times the mean derivative.
void StepEventAnalysis::add_turning_point_test(ExprHandle function, const SideFunction& side_of,
                                               Context context) {
  const ExprHandle rate = differentiation_.derivative_of(function.id);
  if (!variation_.varies(rate.id)) return;
  const ExprHandle start = at_start(function.id);
  const ExprHandle first_rate = at_start(rate.id);
  ExprHandle max_change = seconds_ * abs(first_rate - rate);
  ExprHandle reverses = first_rate * rate <= 0.0 && apply(BinaryOp::NotEqual, first_rate, rate);
  if (!is_piecewise_linear(function.id)) {
    const ExprHandle change = function - start;
    const auto is_too_steep = [&](ExprHandle at_end) {
      return at_end * (3.0 * change - seconds_ * at_end) < 0.0;
    };
    max_change = abs(change - seconds_ * first_rate) + abs(change - seconds_ * rate);
    reverses = reverses || is_too_steep(first_rate) || is_too_steep(rate);
  }
  add_test(cheap_tests_, reverses, context);
  const ExprHandle turns = reverses && rounding_.rounding_error_of(function.id) < max_change;
  const ExprHandle below = side_of(start - max_change);
  add_test(pulse_tests_, turns && apply(BinaryOp::NotEqual, below, side_of(start + max_change)), context);
}

ExprHandle StepEventAnalysis::max_change_of(ExprHandle function) {
  const ExprHandle rate = differentiation_.derivative_of(function.id);
  return seconds_ * max(abs(at_start(rate.id)), abs(rate));
}

ExprHandle StepEventAnalysis::min_magnitude_of(ExprHandle function) {
  return min(abs(at_start(function.id)), abs(function));
}

void StepEventAnalysis::add_step_too_long_test(ExprHandle condition, Context context) {
  add_test(pulse_tests_, condition, context);
  add_test(cheap_tests_, condition, context);
}

/// If the exponent is far from 0, the exponential is negligible or dominant, and the stages reveal that.
void StepEventAnalysis::add_exponent_test(ExprHandle exponent, Context context) {
  constexpr double far_out = 50;
  const ExprHandle max_change = max_change_of(exponent);
  add_step_too_long_test(1.0 < max_change && min_magnitude_of(exponent) < max_change + far_out, context);
}

void StepEventAnalysis::add_singularity_test(ExprHandle max_change, ExprHandle distance, Context context) {
  add_step_too_long_test(distance < 2.0 * max_change, context);
}

void StepEventAnalysis::add_singularity_tests(const ir::Binary& binary, Context context) {
  const ExprHandle a{pool_, binary.lhs};
  const ExprHandle b{pool_, binary.rhs};
  if (binary.op == BinaryOp::Divide && variation_.varies(b.id))
    add_singularity_test(max_change_of(b), min_magnitude_of(b), context);
  if (binary.op == BinaryOp::Atan2)
    add_singularity_test(max_change_of(a) + max_change_of(b), min_magnitude_of(abs(a) + abs(b)), context);
  if (binary.op != BinaryOp::Power) return;
  constexpr double highest_smooth_power = 8;
  const ir::Range exponents = pool_[b.id].range;
  if (variation_.varies(b.id) || !ir::Range{-highest_smooth_power, highest_smooth_power}.contains(exponents))
    add_exponent_test(b * apply(UnaryOp::Log, abs(a)), context);
  if (exponents.low < 0 && variation_.varies(a.id))
    add_singularity_test(max_change_of(a), min_magnitude_of(a), only_if(b < 0.0, context));
}

void StepEventAnalysis::add_kink_test(ExprHandle function, const SideFunction& side_of, Context context) {
  const ExprHandle is_passed = differs(side_of(function).id);
  add_test(kink_tests_, is_passed, context);
  const ExprHandle change = change_of(function.id);
  add_test(equation_kink_tests_, is_passed && rounding_.rounding_error_of(function.id) < change, context);
  add_turning_point_test(function, side_of, context);
}

void StepEventAnalysis::visit(ExprId id, Context context) {
  if (!variation_.varies(id) || !visited_.emplace(id, context).second) return;
  const ir::Expr expr = pool_[id];  // Copied, since adding expressions invalidates references into the pool.
  if (is_switch(id)) {
    add_test(crossing_tests_, differs(id), context);
    if (const auto* comparison = std::get_if<ir::Binary>(&expr.node)) {
      add_turning_point_test(difference({pool_, comparison->lhs}, {pool_, comparison->rhs}), is_negative,
                             context);
    } else {
      const auto& to_int = std::get<ir::Unary>(expr.node);
      const auto to_integer = [&](ExprHandle value) {
        return apply(to_int.op, min(max(value, ir::min_int), ir::max_int));
      };
      add_turning_point_test({pool_, to_int.operand}, to_integer, context);
    }
    for (const ExprId operand : operands_of(expr)) visit(operand, {context.path_condition, true});
  } else if (const auto* unary = std::get_if<ir::Unary>(&expr.node)) {
    visit(*unary, context);
  } else if (const auto* binary = std::get_if<ir::Binary>(&expr.node)) {
    visit(*binary, id, context);
  } else if (const auto* choice = std::get_if<ir::Select>(&expr.node)) {
    const bool is_of_table = is_table_comparison(choice->condition);
    if (!is_of_table) visit(choice->condition, context);
    visit(choice->yes, is_of_table ? context : only_if(at_start(choice->condition), context));
    visit(choice->no, is_of_table ? context : only_if(!at_start(choice->condition), context));
  }
}

void StepEventAnalysis::visit(const ir::Unary& unary, Context context) {
  const auto [op, operand] = unary;
  visit(operand, context);
  if (pool_[operand].type != ir::Type::Real) return;
  // Inside a switch, a function that turns round within the step may take the switch across and back. So
  // there, the turning points of abs, sin and cos count as possible crossings.
  if (op == UnaryOp::Abs) {
    add_kink_test({pool_, operand}, is_negative, context);
    if (context.is_in_switch) add_test(crossing_tests_, changes_sign(operand), context);
  }
  if (op == UnaryOp::Sin || op == UnaryOp::Cos || op == UnaryOp::Tan) {
    for (std::set<ExprId>* events : {&aliasing_tests_, &cheap_tests_})
      add_test(*events, 1.0 < change_of(operand), context);
  }
  if ((op == UnaryOp::Sin || op == UnaryOp::Cos) && context.is_in_switch)
    add_test(crossing_tests_,
             changes_sign(pool_.unary(op == UnaryOp::Sin ? UnaryOp::Cos : UnaryOp::Sin, operand)), context);
  const ExprHandle argument{pool_, operand};
  if (op == UnaryOp::Exp) add_exponent_test(argument, context);
  if (op == UnaryOp::Atan)
    add_singularity_test(max_change_of(argument), 1.0 + min_magnitude_of(argument), context);
}

void StepEventAnalysis::visit(const ir::Binary& binary, ExprId id, Context context) {
  const auto [op, lhs, rhs] = binary;
  if (op == BinaryOp::And || op == BinaryOp::Or) {
    visit(lhs, context);
    visit(rhs, only_if(op == BinaryOp::And ? at_start(lhs) : !at_start(lhs), context));
    return;
  }
  const bool is_real = pool_[id].type == ir::Type::Real;
  const bool is_min_or_max = is_real && (op == BinaryOp::Min || op == BinaryOp::Max);
  for (const ExprId operand : {lhs, rhs})
    visit(operand, {context.path_condition, context.is_in_switch || is_min_or_max});
  if (const auto table = system_.tables.find(id); table != system_.tables.end()) {
    const std::vector points(table->second.begin(), table->second.end());
    add_test(aliasing_tests_, 1.0 < change_of(segment_of(pool_, id, points)), context);
    // The `min` and `max` that clamp the key to its range already cover the kinks at the table's two ends.
    const auto starts = std::span(points).first(points.size() - 1);
    add_kink_test(
        {pool_, id}, [&](ExprHandle key) { return ExprHandle{pool_, segment_of(pool_, key.id, starts)}; },
        context);
  }
  const auto changes_order = [&] { return differs(pool_.binary(BinaryOp::Less, binary.lhs, binary.rhs)); };
  if (is_real) add_singularity_tests(binary, context);
  if (is_min_or_max) add_kink_test(difference({pool_, lhs}, {pool_, rhs}), is_negative, context);
  if (!is_real || !context.is_in_switch || !variation_.varies(lhs)) return;
  if (op == BinaryOp::Power) {
    add_test(crossing_tests_, changes_sign(lhs), context);
    add_turning_point_test({pool_, lhs}, is_negative, context);
  }
  if (!variation_.varies(rhs)) return;
  if (is_min_or_max) add_test(crossing_tests_, changes_order(), context);
  if (op == BinaryOp::Multiply) add_test(crossing_tests_, changes_sign(lhs) && changes_sign(rhs), context);
}

ExprHandle RoundingAnalysis::rounding_error_of(ExprId slope) {
  if (!variation_.varies(slope)) return system_.number(0);
  const ExprHandle magnitude = magnitude_of(slope);
  return select(magnitude <= ir::max_real, rounding_unit * magnitude, 0);
}

ExprHandle RoundingAnalysis::magnitude_of(ExprId id) {
  ir::ExprPool& pool = system_.pool();
  if (const auto known = known_.find(id); known != known_.end()) return {pool, known->second};
  const ir::Expr expr = pool[id];
  const ExprHandle result{pool, id};
  ExprHandle magnitude = abs(result);
  if (!variation_.varies(id)) return magnitude;
  if (const auto* unary = std::get_if<ir::Unary>(&expr.node);
      unary != nullptr && unary->op != UnaryOp::ToReal)
    magnitude = magnitude_of(*unary, result);
  if (const auto* binary = std::get_if<ir::Binary>(&expr.node)) magnitude = magnitude_of(*binary, result);
  if (const auto* choice = std::get_if<ir::Select>(&expr.node)) {
    const ExprHandle yes = magnitude_of(choice->yes);
    magnitude = select({pool, choice->condition}, yes, magnitude_of(choice->no));
  }
  known_[id] = magnitude.id;
  return magnitude;
}

ExprHandle RoundingAnalysis::magnitude_of(const ir::Unary& unary, ExprHandle result) {
  const ExprHandle operand{system_.pool(), unary.operand};
  const ExprHandle operand_magnitude = magnitude_of(unary.operand);
  switch (unary.op) {
    case UnaryOp::Sin:
    case UnaryOp::Cos: return operand_magnitude + abs(result);
    case UnaryOp::Tan: return operand_magnitude * (1.0 + result * result);
    case UnaryOp::Atan: return operand_magnitude / (1.0 + operand * operand) + abs(result);
    case UnaryOp::Exp: return result * (1.0 + operand_magnitude);
    case UnaryOp::Log: return operand_magnitude / operand + abs(result);
    case UnaryOp::Sqrt: return operand_magnitude / sqrt(safe_divisor(operand, operand_magnitude));
    case UnaryOp::ToSingle: return operand_magnitude + 0x1p29 * abs(result);
    default: return operand_magnitude;
  }
}

ExprHandle RoundingAnalysis::magnitude_of(const ir::Binary& binary, ExprHandle result) {
  const ExprHandle a{system_.pool(), binary.lhs};
  const ExprHandle b{system_.pool(), binary.rhs};
  const ExprHandle magnitude_a = magnitude_of(a.id);
  const ExprHandle magnitude_b = magnitude_of(b.id);
  const bool both_vary = variation_.varies(a.id) && variation_.varies(b.id);
  switch (binary.op) {
    case BinaryOp::Add:
    case BinaryOp::Subtract: return magnitude_a + magnitude_b;
    case BinaryOp::Multiply:
      return both_vary ? magnitude_a * abs(b) + abs(a) * magnitude_b : magnitude_a * magnitude_b;
    case BinaryOp::Divide:
      return (variation_.varies(b.id) ? magnitude_a + abs(result) * magnitude_b : magnitude_a) / abs(b);
    case BinaryOp::Power:
      return abs(result) * (1.0 + magnitude_b * magnitude_a / safe_divisor(a, magnitude_a));
    case BinaryOp::Min: return select(a < b, magnitude_a, magnitude_b);
    case BinaryOp::Max: return select(b < a, magnitude_a, magnitude_b);
    default: return abs(result);
  }
}

}  // namespace assay::req
