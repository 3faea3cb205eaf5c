#include "kernel/front/requirements/slope_analysis.h"

#include <algorithm>

#include "kernel/ir/rewriting.h"

namespace assay::requirements {

using ir::BinaryOp;
using ir::ExprId;
using ir::Real;
using ir::UnaryOp;

namespace {

Real is_negative(Real value) { return value < 0.0; }

Real difference(Real a, Real b) { return b.pool->constant_value(b.id) == 0 ? a : a - b; }

/// Returns about |value|, but never zero and never less than the value's rounding error.
Real size_with_noise(Real value, Real magnitude) { return abs(value) + rounding_unit * magnitude + 1e-300; }

}  // namespace

Variation::Variation(const FlowSystem& system) : pool_(system.pool()), staged_{system.half_steps} {
  for (const FlowSystem::Quantity& q : system.quantities) staged_.insert({q.probe, q.slope});
}

bool Variation::varies(ExprId id) {
  if (const auto known = known_.find(id); known != known_.end()) return known->second;
  if (const auto* read = std::get_if<ir::Read>(&pool_[id].node)) return staged_.contains(read->variable);
  return known_[id] = std::ranges::any_of(operands_of(pool_[id]), [&](ExprId part) { return varies(part); });
}

StepAnalysis::StepAnalysis(const FlowSystem& system, const Step& step)
    : system_(system),
      pool_(system.pool()),
      seconds_(step.seconds),
      variation_(system),
      differentiation_(system),
      rounding_(system) {
  at_start_[system[system.half_steps].id] = step.half_steps.id;
  for (std::size_t i = 0; i < system.quantities.size(); ++i) {
    at_start_[system[system.quantities[i].probe].id] = system[step.values[i]].id;
    at_start_[system[system.quantities[i].slope].id] = system[step.slopes[i]].id;
  }
}

Real StepAnalysis::at_start(ExprId id) {
  if (!variation_.varies(id)) return {pool_, id};
  if (!at_start_.contains(id)) {
    const ExprId remade = remake(pool_, id, pool_, [&](ExprId operand) { return at_start(operand).id; });
    at_start_[id] = remade;
  }
  return {pool_, at_start_[id]};
}

Real StepAnalysis::differs(ExprId id) { return apply(BinaryOp::NotEqual, Real{pool_, id}, at_start(id)); }

/// Such a comparison selects a segment of a lookup table. Adjacent segments meet, so it causes no jump.
bool StepAnalysis::is_table_comparison(ExprId id) const {
  const auto* binary = std::get_if<ir::Binary>(&pool_[id].node);
  return binary != nullptr && binary->op == BinaryOp::Less && system_.tables.contains(binary->lhs);
}

/// Every jump comes from an operator that makes a Boolean or an int from reals.
bool StepAnalysis::is_switch(ExprId id) const {
  const ir::Expr& expr = pool_[id];
  const std::vector<ExprId> operands = operands_of(expr);
  return expr.type != ir::Type::Real && !operands.empty() && pool_[operands.front()].type == ir::Type::Real &&
         !is_table_comparison(id);
}

ExprId StepAnalysis::frozen(ExprId id) {
  if (!variation_.varies(id)) return id;
  if (const auto known = frozen_.find(id); known != frozen_.end()) return known->second;
  return frozen_[id] = is_switch(id)
                           ? at_start(id).id
                           : remake(pool_, id, pool_, [&](ExprId operand) { return frozen(operand); });
}

StepAnalysis::Events StepAnalysis::events_in(const Mode& mode) {
  for (const FlowSystem::Equation& equation : system_.equations) {
    if (equation.mode != &mode) continue;
    visited_.clear();
    kinks_.clear();
    visit(equation.slope, {pool_.boolean(true), false});
    // One kink changes the slope, so the stages reveal it. The effects of two kinks can cancel.
    if (kinks_.size() < 2) continue;
    std::vector<ExprId> counts;
    counts.reserve(kinks_.size());
    for (const ExprId is_passed : kinks_) counts.push_back(select(Real{pool_, is_passed}, 1.0, 0.0).id);
    skips_.insert((1.0 < Real{pool_, pool_.sum_of(counts)}).id);
  }
  const auto any_of = [&](std::set<ExprId>& events) {
    const std::vector conditions(events.begin(), events.end());
    events.clear();
    return Real{pool_, pool_.any_of(conditions)};
  };
  const Real crosses = any_of(crossings_);
  const Real bends = any_of(bends_);
  return {crosses, any_of(aliasings_), bends, any_of(skips_), crosses || bends || any_of(hints_)};
}

StepAnalysis::Context StepAnalysis::only_if(Real condition, Context context) {
  return {pool_.both(context.is_evaluated, condition.id), context.is_in_switch};
}

void StepAnalysis::note(std::set<ExprId>& events, Real condition, Context context) {
  events.insert(only_if(condition, context).is_evaluated);
}

bool StepAnalysis::is_piecewise_linear(ExprId id) {
  if (!variation_.varies(id) || pool_[id].type != ir::Type::Real) return true;
  if (const auto known = piecewise_linear_.find(id); known != piecewise_linear_.end()) return known->second;
  const ir::Expr& expr = pool_[id];
  bool is_linear = true;
  if (const auto* unary = std::get_if<ir::Unary>(&expr.node))
    is_linear = unary->op == UnaryOp::Negate || unary->op == UnaryOp::Abs || unary->op == UnaryOp::Finite;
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
void StepAnalysis::note_turn(Real function, const Side& side_of, Context context) {
  const Real rate = differentiation_.rate_of(function.id);
  if (!variation_.varies(rate.id)) return;
  const Real start = at_start(function.id);
  const Real first_rate = at_start(rate.id);
  Real reach = seconds_ * abs(first_rate - rate);
  Real reverses = first_rate * rate <= 0.0 && apply(BinaryOp::NotEqual, first_rate, rate);
  if (!is_piecewise_linear(function.id)) {
    const Real change = function - start;
    const auto is_too_steep = [&](Real at_end) { return at_end * (3.0 * change - seconds_ * at_end) < 0.0; };
    reach = abs(change - seconds_ * first_rate) + abs(change - seconds_ * rate);
    reverses = reverses || is_too_steep(first_rate) || is_too_steep(rate);
  }
  note(hints_, reverses, context);
  const Real turns = reverses && rounding_.noise_of(function.id) < reach;
  const Real below = side_of(start - reach);
  note(skips_, turns && apply(BinaryOp::NotEqual, below, side_of(start + reach)), context);
}

Real StepAnalysis::reach_of(Real function) {
  const Real rate = differentiation_.rate_of(function.id);
  return seconds_ * max(abs(at_start(rate.id)), abs(rate));
}

Real StepAnalysis::least_size_of(Real function) { return min(abs(at_start(function.id)), abs(function)); }

void StepAnalysis::note_unresolved(Real condition, Context context) {
  note(skips_, condition, context);
  note(hints_, condition, context);
}

/// If the exponent is far from 0, the exponential is negligible or dominant, and the stages reveal that.
void StepAnalysis::note_exponent(Real exponent, Context context) {
  constexpr double far_out = 50;
  const Real reach = reach_of(exponent);
  note_unresolved(1.0 < reach && least_size_of(exponent) < reach + far_out, context);
}

void StepAnalysis::note_singularity(Real reach, Real distance, Context context) {
  note_unresolved(distance < 2.0 * reach, context);
}

void StepAnalysis::note_singularities(const ir::Binary& binary, Context context) {
  const Real a{pool_, binary.lhs};
  const Real b{pool_, binary.rhs};
  if (binary.op == BinaryOp::Divide && variation_.varies(b.id))
    note_singularity(reach_of(b), least_size_of(b), context);
  if (binary.op == BinaryOp::Atan2)
    note_singularity(reach_of(a) + reach_of(b), least_size_of(abs(a) + abs(b)), context);
  if (binary.op != BinaryOp::Power) return;
  constexpr double highest_smooth_power = 8;
  const ir::Range exponents = pool_[b.id].range;
  if (variation_.varies(b.id) || !ir::Range{-highest_smooth_power, highest_smooth_power}.contains(exponents))
    note_exponent(b * apply(UnaryOp::Log, abs(a)), context);
  if (exponents.low < 0 && variation_.varies(a.id))
    note_singularity(reach_of(a), least_size_of(a), only_if(b < 0.0, context));
}

void StepAnalysis::note_kink(Real function, const Side& side_of, Context context) {
  const Real is_passed = differs(side_of(function).id);
  note(bends_, is_passed, context);
  const Real change = change_of(function.id);
  note(kinks_, is_passed && rounding_.noise_of(function.id) < change, context);
  note_turn(function, side_of, context);
}

void StepAnalysis::visit(ExprId id, Context context) {
  if (!variation_.varies(id) || !visited_.emplace(id, context).second) return;
  const ir::Expr expr = pool_[id];  // Copied, since adding expressions invalidates references into the pool.
  if (is_switch(id)) {
    note(crossings_, differs(id), context);
    if (const auto* comparison = std::get_if<ir::Binary>(&expr.node)) {
      note_turn(difference({pool_, comparison->lhs}, {pool_, comparison->rhs}), is_negative, context);
    } else {
      const auto& to_int = std::get<ir::Unary>(expr.node);
      const auto whole = [&](Real value) {
        return apply(to_int.op, min(max(value, ir::min_int), ir::max_int));
      };
      note_turn({pool_, to_int.operand}, whole, context);
    }
    for (const ExprId operand : operands_of(expr)) visit(operand, {context.is_evaluated, true});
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

void StepAnalysis::visit(const ir::Unary& unary, Context context) {
  const auto [op, operand] = unary;
  visit(operand, context);
  if (pool_[operand].type != ir::Type::Real) return;
  if (op == UnaryOp::Abs) {
    note_kink({pool_, operand}, is_negative, context);
    if (context.is_in_switch) note(crossings_, changes_sign(operand), context);
  }
  if (op == UnaryOp::Sin || op == UnaryOp::Cos || op == UnaryOp::Tan) {
    for (std::set<ExprId>* events : {&aliasings_, &hints_}) note(*events, 1.0 < change_of(operand), context);
  }
  if ((op == UnaryOp::Sin || op == UnaryOp::Cos) && context.is_in_switch)
    note(crossings_, changes_sign(pool_.unary(op == UnaryOp::Sin ? UnaryOp::Cos : UnaryOp::Sin, operand)),
         context);
  const Real argument{pool_, operand};
  if (op == UnaryOp::Exp) note_exponent(argument, context);
  if (op == UnaryOp::Atan) note_singularity(reach_of(argument), 1.0 + least_size_of(argument), context);
}

void StepAnalysis::visit(const ir::Binary& binary, ExprId id, Context context) {
  const auto [op, lhs, rhs] = binary;
  if (op == BinaryOp::And || op == BinaryOp::Or) {
    visit(lhs, context);
    visit(rhs, only_if(op == BinaryOp::And ? at_start(lhs) : !at_start(lhs), context));
    return;
  }
  const bool is_real = pool_[id].type == ir::Type::Real;
  const bool is_limiter = is_real && (op == BinaryOp::Min || op == BinaryOp::Max);
  for (const ExprId operand : {lhs, rhs})
    visit(operand, {context.is_evaluated, context.is_in_switch || is_limiter});
  if (const auto table = system_.tables.find(id); table != system_.tables.end()) {
    const std::vector points(table->second.begin(), table->second.end());
    note(aliasings_, 1.0 < change_of(segment_of(pool_, id, points)), context);
    // The `min` and `max` that clamp the key to its range already cover the kinks at the table's two ends.
    const auto starts = std::span(points).first(points.size() - 1);
    note_kink({pool_, id}, [&](Real key) { return Real{pool_, segment_of(pool_, key.id, starts)}; }, context);
  }
  const auto changes_order = [&] { return differs(pool_.binary(BinaryOp::Less, binary.lhs, binary.rhs)); };
  if (is_real) note_singularities(binary, context);
  if (is_limiter) note_kink(difference({pool_, lhs}, {pool_, rhs}), is_negative, context);
  if (!is_real || !context.is_in_switch || !variation_.varies(lhs)) return;
  if (op == BinaryOp::Power) {
    note(crossings_, changes_sign(lhs), context);
    note_turn({pool_, lhs}, is_negative, context);
  }
  if (!variation_.varies(rhs)) return;
  if (is_limiter) note(crossings_, changes_order(), context);
  if (op == BinaryOp::Multiply) note(crossings_, changes_sign(lhs) && changes_sign(rhs), context);
}

Real RoundingAnalysis::noise_of(ExprId slope) {
  if (!variation_.varies(slope)) return system_.number(0);
  const Real magnitude = magnitude_of(slope);
  return select(magnitude <= ir::max_real, rounding_unit * magnitude, 0);
}

Real RoundingAnalysis::magnitude_of(ExprId id) {
  ir::ExprPool& pool = system_.pool();
  if (const auto known = known_.find(id); known != known_.end()) return {pool, known->second};
  const ir::Expr expr = pool[id];
  const Real result{pool, id};
  Real magnitude = abs(result);
  if (!variation_.varies(id)) return magnitude;
  if (const auto* unary = std::get_if<ir::Unary>(&expr.node);
      unary != nullptr && unary->op != UnaryOp::ToReal)
    magnitude = magnitude_of(*unary, result);
  if (const auto* binary = std::get_if<ir::Binary>(&expr.node)) magnitude = magnitude_of(*binary, result);
  if (const auto* choice = std::get_if<ir::Select>(&expr.node)) {
    const Real yes = magnitude_of(choice->yes);
    magnitude = select({pool, choice->condition}, yes, magnitude_of(choice->no));
  }
  known_[id] = magnitude.id;
  return magnitude;
}

Real RoundingAnalysis::magnitude_of(const ir::Unary& unary, Real result) {
  const Real operand{system_.pool(), unary.operand};
  const Real given = magnitude_of(unary.operand);
  switch (unary.op) {
    case UnaryOp::Sin:
    case UnaryOp::Cos: return given + abs(result);
    case UnaryOp::Tan: return given * (1.0 + result * result);
    case UnaryOp::Atan: return given / (1.0 + operand * operand) + abs(result);
    case UnaryOp::Exp: return result * (1.0 + given);
    case UnaryOp::Log: return given / operand + abs(result);
    case UnaryOp::Sqrt: return given / sqrt(size_with_noise(operand, given));
    case UnaryOp::Single: return given + 0x1p29 * abs(result);
    default: return given;
  }
}

Real RoundingAnalysis::magnitude_of(const ir::Binary& binary, Real result) {
  const Real a{system_.pool(), binary.lhs};
  const Real b{system_.pool(), binary.rhs};
  const Real of_a = magnitude_of(a.id);
  const Real of_b = magnitude_of(b.id);
  const bool both_vary = variation_.varies(a.id) && variation_.varies(b.id);
  switch (binary.op) {
    case BinaryOp::Add:
    case BinaryOp::Subtract: return of_a + of_b;
    case BinaryOp::Multiply: return both_vary ? of_a * abs(b) + abs(a) * of_b : of_a * of_b;
    case BinaryOp::Divide: return (variation_.varies(b.id) ? of_a + abs(result) * of_b : of_a) / abs(b);
    case BinaryOp::Power: return abs(result) * (1.0 + of_b * of_a / size_with_noise(a, of_a));
    case BinaryOp::Min: return select(a < b, of_a, of_b);
    case BinaryOp::Max: return select(b < a, of_a, of_b);
    default: return abs(result);
  }
}

}  // namespace assay::requirements
