#include "kernel/smt/unrolling.h"

#include <algorithm>

#include "kernel/ir/effects.h"

namespace assay::smt {
namespace {

/// Returns, for each variable, whether it is still read after a fault.
std::vector<bool> observed_after_fault(const logic::SearchProblem& problem) {
  std::vector<ir::ExprId> remembered;
  for_each_statement(problem.history.start, [&](const ir::Statement& statement) {
    std::ranges::copy(expressions_of(statement), std::back_inserter(remembered));
  });
  std::vector<bool> is_observed(problem.model.variables.size());
  for (const auto& variables : {problem.observed, problem.model.expressions.variables_read(remembered)}) {
    for (const ir::VarId id : variables) is_observed[index(id)] = true;
  }
  return is_observed;
}

}  // namespace

Unrolling::Unrolling(FloatingPointSolver& solver, const logic::SearchProblem& problem, bool quantifies_draws)
    : solver_(solver),
      problem_(problem),
      origin_(logic::SearchOrigin::Initial),
      quantifies_draws_(quantifies_draws),
      is_observed_(observed_after_fault(problem)) {
  UnrolledState first = execute(problem.start(), initial_values());
  first.values = execute(problem.history.start, first.values).values;
  rebind(first.values[index(problem.model.script().fault)], first.is_fault);
  push_state(std::move(first));
}

Unrolling::Unrolling(FloatingPointSolver& solver, const logic::SearchProblem& problem,
                     const std::vector<ir::Range>& ranges)
    : solver_(solver),
      problem_(problem),
      origin_(logic::SearchOrigin::AnyState),
      is_observed_(observed_after_fault(problem)) {
  const ir::Model& model = problem.model;
  UnrolledState state{SymbolicState(solver.context(), initial_values())};
  for (const ir::VarId id :
       written_variables(model, problem.start() + problem.history.start + problem.step())) {
    if (id != model.script().fault && model[id].role != ir::Role::Scratch)
      rebind(state.values[index(id)], solver.any_value(model[id], ranges[index(id)]));
  }
  push_state(std::move(state));
}

SymbolicValues Unrolling::initial_values() {
  SymbolicValues values;
  for (const ir::Variable& variable : problem_.model.variables)
    values.push_back(solver_.constant(variable.type, variable.initial));
  return values;
}

Unrolling::UnrolledState Unrolling::execute(const ir::Block& block, const SymbolicValues& before) {
  z3::context& context = solver_.context();
  UnrolledState state{SymbolicState(context, before)};
  SymbolicExecutor(encoding_, is_observed_, state).execute(block, context.bool_val(true));
  rebind(state.values[index(problem_.model.script().fault)], state.is_fault);
  return state;
}

void Unrolling::push_state(UnrolledState state) {
  ExpressionEncoder encoder(encoding_, state.values);
  for (const ir::ExprId condition : problem_.tableau.conditions())
    state.conditions.push_back(encoder(condition).value);
  if (!quantifies_draws_) solver_.add(state.draw_constraints);
  states_.push_back(std::move(state));
}

const Unrolling::UnrolledState& Unrolling::operator[](std::size_t step) {
  const ir::Model& model = problem_.model;
  while (states_.size() <= step) {
    // Fresh constants for the carried values keep the terms of each step small, and give Z3 their ranges.
    SymbolicValues before = states_.back().values;
    for (const ir::VarId id : problem_.carried) {
      z3::expr& value = before[index(id)];
      if (!value.is_const())
        rebind(value, solver_.define_constant(value, model[id], states_.back().is_fault));
    }
    rebind(before[index(model.script().fault)], solver_.context().bool_val(false));
    push_state(execute(problem_.step(), before));
  }
  return states_[step];
}

z3::expr Unrolling::are_equal(const UnrolledState& a, const UnrolledState& b) const {
  z3::expr_vector equalities(solver_.context());
  for (const ir::VarId id : problem_.carried)
    equalities.push_back(a.values[index(id)] == b.values[index(id)]);
  return mk_and(equalities);
}

logic::Witness Unrolling::read_witness(TermValuation& solution, std::size_t last_step) const {
  logic::Witness witness{std::vector<ir::DrawValues>(last_step + 1)};
  for (std::size_t step = 0; step <= last_step; ++step) {
    const UnrolledState& state = states_[step];
    for (const SymbolicState::SymbolicDraw& draw : state.draws) {
      if (solution.holds(draw.is_made)) witness.steps[step].push_back(solution[draw.variate]);
    }
    if (step == 0 || problem_.uniform_inputs.empty()) continue;
    witness.inputs.resize(step + 1);
    for (const ir::UniformInput& input : problem_.uniform_inputs)
      witness.inputs[step].push_back(solution[state.values[index(input.variable)]]);
  }
  if (origin_ == logic::SearchOrigin::AnyState) {
    for (const z3::expr& value : states_.front().values) witness.steps.front().push_back(solution[value]);
  }
  return witness;
}

z3::expr Unrolling::blocking_clause(TermValuation& solution, std::size_t last_step) const {
  z3::context& context = solver_.context();
  z3::expr_vector differences(context);
  for (std::size_t step = 0; step <= last_step; ++step) {
    for (const SymbolicState::SymbolicDraw& draw : states_[step].draws) {
      if (draw.value.is_real())
        differences.push_back(draw.value != numeral(context, solution.exact(draw.value)));
    }
  }
  return differences.empty() ? context.bool_val(false) : mk_and(differences);
}

}  // namespace assay::smt
