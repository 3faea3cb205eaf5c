#include "kernel/smt/symbolic_executor.h"

#include <algorithm>

#include "kernel/base/errors.h"
#include "kernel/base/match.h"
#include "kernel/ir/effects.h"

namespace assay::smt {

void SymbolicExecutor::execute(const ir::Block& block, const z3::expr& where) {
  if (where.is_false()) return;
  solver_.session().keep_to_budget();
  for (const ir::Statement& statement : block) {
    match(
        statement.node,
        [&](const ir::Assignment& a) { assign(a.variable, admit(a.variable, a.value, where), where); },
        [&](const ir::ElementAssignment& a) {
          const z3::expr place = evaluate(a.target.place, where);
          const z3::expr value = admit(a.target.array.first, a.value, where);
          for (int i = 0; i < static_cast<int>(a.target.array.size); ++i)
            assign(a.target.array[i], value,
                   both(where, place.is_numeral() ? (place == i).simplify() : place == i));
        },
        [&](const ir::If& branch) {
          const z3::expr condition = evaluate(branch.condition, where);
          execute(branch.then, both(where, condition));
          execute(branch.otherwise, both(where, negation(condition)));
        },
        [&](const ir::Check& check) { fail(both(where, negation(evaluate(check.condition, where)))); },
        [&](const ir::Draw& made) { draw(made, where); }, [&](const ir::Call& made) { call(made, where); },
        [&](const ir::Probe& probe) { on_probe(probe, where); },
        [&](const ir::While& loop) { repeat(loop, where); }, [](const ir::Decide&) { unreachable(); });
  }
}

void SymbolicExecutor::call(const ir::Call& call, const z3::expr& where) {
  const auto substitute = substitutes.find(call.procedure);
  const ir::Block& body = substitute != substitutes.end() ? *substitute->second : model_[call.procedure].body;
  if (!call.on_failure) {
    execute(body, where);
    return;
  }
  const z3::expr was_fault = course_.is_fault;
  const std::size_t failures = course_.failures.size();
  rebind(course_.is_fault, solver_.context().bool_val(false));
  execute(body, where);
  const z3::expr has_failed = course_.is_fault;
  rebind(course_.is_fault, was_fault);
  while (course_.failures.size() > failures) course_.failures.pop_back();
  assign(*call.on_failure, solver_.context().bool_val(true), has_failed);
}

/// Over-approximates a loop: if it is entered, it may fail, and the variables that it writes get any values.
void SymbolicExecutor::repeat(const ir::While& loop, const z3::expr& where) {
  const z3::expr is_entered = both(where, evaluate(loop.condition, where));
  if (is_entered.is_false()) return;
  for (const ir::VarId id : written_variables(model_, loop.body))
    assign(id, solver_.any_value(model_[id], model_[id].range), is_entered);
  fail(both(is_entered, solver_.session().fresh_truth()));
}

void SymbolicExecutor::fail(const z3::expr& where) {
  if (where.is_false()) return;
  rebind(course_.is_fault, either(course_.is_fault, where));
  course_.failures.push_back(where);
}

z3::expr SymbolicExecutor::evaluate(ir::ExprId id, const z3::expr& where) {
  const Term& term = terms_(id);
  fail(both(where, term.fails));
  return term.value;
}

z3::expr SymbolicExecutor::admit(ir::VarId variable, ir::ExprId id, const z3::expr& where) {
  z3::expr value = evaluate(id, where);
  const ir::Variable& target = model_[variable];
  fail(both(where, terms_(id).is_special));
  const bool takes_any = target.range.contains({-ir::max_real, ir::max_real});
  if (!takes_any && !target.range.contains(model_.expressions[id].range) &&
      !target.range.contains(solver_.reals().bounds_of(value).range))
    fail(both(where, negation(solver_.is_within(value, target.type, target.range))));
  return value;
}

void SymbolicExecutor::assign(ir::VarId variable, const z3::expr& value, const z3::expr& where) {
  z3::expr& held = course_.values[index(variable)];
  rebind(held, choose(is_observed_[index(variable)] ? both(where, negation(course_.is_fault)) : where, value,
                      held));
  // Cache the bounds now, while that takes one level of recursion. Later it could take thousands.
  if (held.is_real()) solver_.reals().bounds_of(held);
  terms_.forget();
}

void SymbolicExecutor::draw(const ir::Draw& made, const z3::expr& where) {
  const auto scaled = encoding_.uniform_draws.find(made.variable);
  if (scaled != encoding_.uniform_draws.end()) {
    draw_between(made.variable, scaled->second, where);
    return;
  }
  const ir::Variable& variable = model_[made.variable];
  const z3::expr value =
      solver_.any_value(variable, made.parameter ? ir::Range::of(variable.type) : variable.range);
  rebind(course_.are_possible, both(course_.are_possible, can_yield(made, value)));
  course_.draws.push_back({made.variable, where, value, value});
  assign(made.variable, value, where);
}

void SymbolicExecutor::draw_between(ir::VarId share, const ir::UniformDraw& ends, const z3::expr& where) {
  const z3::expr low = terms_(ends.low).value;
  const z3::expr high = terms_(ends.high).value;
  const ir::Range& lows = model_.expressions[ends.low].range;
  const ir::Range& highs = model_.expressions[ends.high].range;
  const ir::Range widest{std::min(lows.low, highs.low), std::max(lows.high, highs.high)};
  const z3::expr value = solver_.any_value(model_[share], widest);
  // The bounds can be invalid only after a fault, or in a branch that is not taken.
  const z3::expr are_proper = low <= high && solver_.is_within(low, ir::Type::Real, widest);
  rebind(course_.are_possible,
         both(course_.are_possible, implies(are_proper, low <= value && value <= high)));
  course_.draws.push_back({share, where, value, (value - low) / (high - low)});
  assign(share, value, where);
}

/// A probability of the form weight / total is encoded without the division, which is hard for Z3.
z3::expr SymbolicExecutor::can_happen(ir::ExprId probability, const z3::expr& value) {
  const auto* share = std::get_if<ir::Binary>(&model_.expressions[probability].node);
  if (share == nullptr || share->op != ir::BinaryOp::Divide)
    return ite(value, terms_(probability).value > 0, terms_(probability).value < 1);
  const z3::expr part = terms_(share->lhs).value;
  const z3::expr all = terms_(share->rhs).value;
  return terms_(share->rhs).is_special || (implies(all > 0, ite(value, part > 0, part < all)) &&
                                           implies(all < 0, ite(value, part<0, part> all)));
}

/// The constraint that the value is in the draw's support. It is satisfiable for every value of the
/// parameter.
z3::expr SymbolicExecutor::can_yield(const ir::Draw& made, const z3::expr& value) {
  switch (made.distribution) {
    case ir::Distribution::Uniform:
    case ir::Distribution::Normal:
    case ir::Distribution::Exponential:
      return solver_.is_within(value, ir::Type::Real, model_[made.variable].range);
    case ir::Distribution::Below: return value >= 0 && (value == 0 || value < terms_(*made.parameter).value);
    case ir::Distribution::Bernoulli: return can_happen(*made.parameter, value);
  }
  unreachable();
}

}  // namespace assay::smt
