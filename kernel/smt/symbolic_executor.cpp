#include "kernel/smt/symbolic_executor.h"

#include <algorithm>

#include "kernel/ir/effects.h"
#include "kernel/ir/interval_evaluator.h"
#include "kernel/support/errors.h"
#include "kernel/support/match.h"

namespace assay::smt {

void SymbolicExecutor::execute(const ir::Block& block, const z3::expr& path_condition) {
  if (path_condition.is_false()) return;
  solver_.session().check_budget();
  for (const ir::Statement& statement : block) {
    match(
        statement.node,
        [&](const ir::Assignment& a) {
          assign(a.variable, evaluate_for_assignment(a.variable, a.value, path_condition), path_condition);
        },
        [&](const ir::ElementAssignment& a) {
          const z3::expr subscript = evaluate(a.target.subscript, path_condition);
          const z3::expr value = evaluate_for_assignment(a.target.array.first, a.value, path_condition);
          for (int i = 0; i < static_cast<int>(a.target.array.size); ++i)
            assign(
                a.target.array[i], value,
                both(path_condition, subscript.is_numeral() ? (subscript == i).simplify() : subscript == i));
        },
        [&](const ir::If& branch) {
          const z3::expr condition = evaluate(branch.condition, path_condition);
          execute(branch.then, both(path_condition, condition));
          execute(branch.otherwise, both(path_condition, negation(condition)));
        },
        [&](const ir::Check& check) {
          fail(both(path_condition, negation(evaluate(check.condition, path_condition))));
        },
        [&](const ir::Draw& random_draw) { draw(random_draw, path_condition); },
        [&](const ir::Call& callee) { call(callee, path_condition); },
        [&](const ir::Probe& probe) { on_probe(probe, path_condition); },
        [&](const ir::While& loop) { execute_loop(loop, path_condition); },
        [](const ir::Decide&) { unreachable(); });
  }
}

void SymbolicExecutor::call(const ir::Call& call, const z3::expr& path_condition) {
  const auto substitute = substitutes.find(call.procedure);
  const ir::Block& body = substitute != substitutes.end() ? *substitute->second : model_[call.procedure].body;
  if (!call.on_failure) {
    execute(body, path_condition);
    return;
  }
  const z3::expr was_fault = state_.is_fault;
  const std::size_t failures = state_.failures.size();
  rebind(state_.is_fault, solver_.context().bool_val(false));
  execute(body, path_condition);
  const z3::expr has_failed = state_.is_fault;
  rebind(state_.is_fault, was_fault);
  while (state_.failures.size() > failures) state_.failures.pop_back();
  assign(*call.on_failure, solver_.context().bool_val(true), has_failed);
}

/// Over-approximates a loop: if it is entered, it may fail, and the variables that it writes get any values.
void SymbolicExecutor::execute_loop(const ir::While& loop, const z3::expr& path_condition) {
  const z3::expr is_entered = both(path_condition, evaluate(loop.condition, path_condition));
  if (is_entered.is_false()) return;
  for (const ir::VarId id : written_variables(model_, loop.body))
    assign(id, solver_.any_value(model_[id], model_[id].range), is_entered);
  fail(both(is_entered, solver_.session().fresh_bool()));
}

void SymbolicExecutor::fail(const z3::expr& path_condition) {
  if (path_condition.is_false()) return;
  rebind(state_.is_fault, either(state_.is_fault, path_condition));
  state_.failures.push_back(path_condition);
}

z3::expr SymbolicExecutor::evaluate(ir::ExprId id, const z3::expr& path_condition) {
  const EncodedExpr& term = encoder_(id);
  fail(both(path_condition, term.fails));
  return term.value;
}

z3::expr SymbolicExecutor::evaluate_for_assignment(ir::VarId variable, ir::ExprId id,
                                                   const z3::expr& path_condition) {
  z3::expr value = evaluate(id, path_condition);
  const ir::Variable& target = model_[variable];
  fail(both(path_condition, encoder_(id).is_special));
  const bool takes_any = target.range.contains({-ir::max_real, ir::max_real});
  if (!takes_any && !target.range.contains(model_.expressions[id].range) &&
      !target.range.contains(solver_.reals().bounds_of(value).range))
    fail(both(path_condition, negation(solver_.is_within(value, target.type, target.range))));
  return value;
}

void SymbolicExecutor::assign(ir::VarId variable, const z3::expr& value, const z3::expr& path_condition) {
  z3::expr& held = state_.values[index(variable)];
  rebind(held, if_then_else(is_observed_[index(variable)] ? both(path_condition, negation(state_.is_fault))
                                                          : path_condition,
                            value, held));
  // Cache the bounds now, while that takes one level of recursion. Later it could take thousands.
  if (held.is_real()) solver_.reals().bounds_of(held);
  encoder_.clear_cache();
}

void SymbolicExecutor::draw(const ir::Draw& random_draw, const z3::expr& path_condition) {
  const auto scaled = encoding_.uniform_draws.find(random_draw.variable);
  if (scaled != encoding_.uniform_draws.end()) {
    draw_scaled_uniform(random_draw.variable, scaled->second, path_condition);
    return;
  }
  const ir::Variable& variable = model_[random_draw.variable];
  const z3::expr value =
      solver_.any_value(variable, random_draw.parameter ? ir::Range::of(variable.type) : variable.range);
  rebind(state_.draw_constraints, both(state_.draw_constraints, support_constraint(random_draw, value)));
  state_.draws.push_back({random_draw.variable, path_condition, value, value});
  assign(random_draw.variable, value, path_condition);
}

/// Encodes a draw from [low, high] as one constant in that interval. See SymbolicValues.
void SymbolicExecutor::draw_scaled_uniform(ir::VarId fraction, const ir::UniformDraw& ends,
                                           const z3::expr& path_condition) {
  const z3::expr low = encoder_(ends.low).value;
  const z3::expr high = encoder_(ends.high).value;
  const ir::Range& lows = model_.expressions[ends.low].range;
  const ir::Range& highs = model_.expressions[ends.high].range;
  const ir::Range widest = hull(lows, highs);
  const z3::expr value = solver_.any_value(model_[fraction], widest);
  // The bounds can be invalid only after a fault, or in a branch that is not taken.
  const z3::expr are_proper = low <= high && solver_.is_within(low, ir::Type::Real, widest);
  rebind(state_.draw_constraints,
         both(state_.draw_constraints, implies(are_proper, low <= value && value <= high)));
  state_.draws.push_back({fraction, path_condition, value, (value - low) / (high - low)});
  assign(fraction, value, path_condition);
}

/// A probability of the form weight / total is encoded without the division, which is hard for Z3.
z3::expr SymbolicExecutor::bernoulli_support(ir::ExprId probability, const z3::expr& value) {
  const auto* fraction = std::get_if<ir::Binary>(&model_.expressions[probability].node);
  if (fraction == nullptr || fraction->op != ir::BinaryOp::Divide)
    return ite(value, encoder_(probability).value > 0, encoder_(probability).value < 1);
  const z3::expr part = encoder_(fraction->lhs).value;
  const z3::expr all = encoder_(fraction->rhs).value;
  return encoder_(fraction->rhs).is_special || (implies(all > 0, ite(value, part > 0, part < all)) &&
                                                implies(all < 0, ite(value, part<0, part> all)));
}

/// The constraint that the value is in the draw's support. It is satisfiable for every value of the
/// parameter.
z3::expr SymbolicExecutor::support_constraint(const ir::Draw& random_draw, const z3::expr& value) {
  switch (random_draw.distribution) {
    case ir::DrawDistribution::Uniform:
    case ir::DrawDistribution::Normal:
    case ir::DrawDistribution::Exponential:
      return solver_.is_within(value, ir::Type::Real, model_[random_draw.variable].range);
    case ir::DrawDistribution::UniformInt:
      return value >= 0 && (value == 0 || value < encoder_(*random_draw.parameter).value);
    case ir::DrawDistribution::Bernoulli: return bernoulli_support(*random_draw.parameter, value);
  }
  unreachable();
}

}  // namespace assay::smt
