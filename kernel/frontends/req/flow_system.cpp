#include "kernel/frontends/req/flow_system.h"

#include <algorithm>

#include "kernel/ir/rewriting.h"

namespace assay::req {

ir::VarId FlowSystem::add_real(std::string name) const {
  const ir::VarId id = scope.workspace().add_scratch(ir::Type::Real, double_type.range());
  model().variables[index(id)].name = std::move(name);
  return id;
}

std::vector<ir::VarId> FlowSystem::add_reals(std::string_view suffix) const {
  std::vector<ir::VarId> added;
  added.reserve(quantities.size());
  for (const Quantity& q : quantities)
    added.push_back(add_real(model()[q.variable].name + std::string(suffix)));
  return added;
}

ir::ProcedureId FlowSystem::add_procedure(std::string_view name, ir::Block body) const {
  return model().add(
      ir::Procedure{scope.prefix() + std::string(name), std::move(body), quantities.front().span});
}

ir::Block FlowSystem::call_or_inline(ir::ProcedureId procedure) const {
  constexpr double max_inlined_operations = 300;
  double operations = 0;
  for_each_statement(model()[procedure].body, [&](const ir::Statement& statement) {
    for (const ir::ExprId id : expressions_of(statement)) operations += 1 + pool()[id].size;
  });
  const bool is_inlined =
      scope.workspace().instrumentation == nullptr && operations <= max_inlined_operations;
  return is_inlined ? model()[procedure].body : ir::Block{{ir::Call{procedure}}};
}

ir::Block FlowSystem::for_active_equations(
    const std::function<ir::Statement(const Equation&)>& statement_of) const {
  return modes().in_active_modes([&](const ModeNode& mode) {
    ir::Block block;
    for (const Equation& equation : equations) {
      if (equation.mode == &mode) block.push_back(statement_of(equation));
    }
    return block;
  });
}

ir::Block FlowSystem::clear_slopes() const {
  ir::Block block;
  for (const Quantity& q : quantities) block.push_back(assignment(q.slope, number(0)));
  return block;
}

ir::Block FlowSystem::repeat(unsigned steps, ir::Block step) const {
  if (steps == 1) return step;
  return ir::Block(steps, {ir::Call{add_procedure("substep", std::move(step))}});
}

ir::Block FlowSystem::advance_time(double fraction, unsigned steps) const {
  std::vector<ir::ExprId> slopes(equations.size());
  std::ranges::transform(equations, slopes.begin(), &Equation::slope);
  if (!std::ranges::binary_search(pool().variables_read(slopes), time_in_half_steps)) return {};
  return {assignment(time_in_half_steps, (*this)[time_in_half_steps] + 2 * fraction * substeps / steps)};
}

FlowSystem FlowSystem::with_new_scratch() const {
  FlowSystem copy = *this;
  std::map<ir::ExprId, ir::ExprId> renamed;
  for (Quantity& q : copy.quantities) {
    const ir::ExprId old_stage_value = model().read(q.stage_value);
    q.stage_value = add_real(model()[q.stage_value].name);
    q.slope = add_real(model()[q.slope].name);
    renamed[old_stage_value] = model().read(q.stage_value);
  }
  const ir::ExprMapping rename = [&](ir::ExprId id) {
    if (const auto known = renamed.find(id); known != renamed.end()) return known->second;
    return renamed[id] = rebuild_node(pool(), id, pool(), rename);
  };
  for (Equation& equation : copy.equations) equation.slope = rename(equation.slope);
  copy.tables.clear();
  for (const auto& [key, points] : tables) copy.tables[rename(key)] = points;
  copy.evaluate_slopes = add_procedure("slopes", copy.for_active_equations([&](const Equation& equation) {
    return assignment(copy.quantities[equation.quantity].slope, {pool(), equation.slope});
  }));
  return copy;
}

ir::Block FlowSystem::set_flag_if(ir::VarId flag, ir::ExprHandle condition) const {
  if (pool().constant_value(condition.id) == 0) return {};
  return {assignment(flag, (*this)[flag] || condition)};
}

}  // namespace assay::req
