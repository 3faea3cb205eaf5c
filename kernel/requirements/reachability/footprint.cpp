#include "kernel/requirements/reachability/footprint.h"

#include <algorithm>

#include "kernel/ir/effects.h"

namespace assay::reachability {

Footprint::Footprint(const InstrumentedModel& instrumented, const ir::Block& code)
    : written(written_variables(instrumented.model, code)) {
  const ir::Model& model = instrumented.model;
  std::vector<ir::ExprId> expressions;
  for_each_reachable_statement(model, code, [&](const ir::Statement& statement) {
    std::ranges::copy(expressions_of(statement), std::back_inserter(expressions));
    if (const auto* draw = std::get_if<ir::Draw>(&statement.node)) draws.push_back(*draw);
    if (const auto* probe = std::get_if<ir::Probe>(&statement.node)) {
      sites.insert(probe->site);
      std::ranges::copy(probe->watched, std::back_inserter(expressions));
    }
  });
  read = model.expressions.variables_read(expressions);
  // One fact may mention the counters of another, in either order, so this iterates to a fixed point.
  for (std::size_t known = SIZE_MAX; known != facts.size();) {
    known = facts.size();
    facts.clear();
    std::ranges::copy_if(instrumented.invariants, std::back_inserter(facts), [&](ir::ExprId fact) {
      return std::ranges::any_of(model.expressions.variables_read({fact}),
                                 [&](ir::VarId id) { return std::ranges::binary_search(read, id); });
    });
    std::ranges::copy(facts, std::back_inserter(expressions));
    if (!facts.empty()) read = model.expressions.variables_read(expressions);
  }
  for (std::vector<ir::VarId>* variables : {&read, &written})
    std::erase_if(*variables, [&](ir::VarId id) { return model[id].role == ir::Role::Scratch; });
}

smt::ReachabilitySolver::StartConstraints start_constraints(const InstrumentedModel& instrumented,
                                                            const Footprint& footprint,
                                                            const std::vector<ir::Range>& ranges,
                                                            FlowAbstraction flows) {
  smt::ReachabilitySolver::StartConstraints constraints =
      start_constraints(instrumented, instrumented.model.initial_state(), flows);
  for (const ir::VarId id : footprint.read) constraints.ranges[index(id)] = ranges[index(id)];
  constraints.facts = footprint.facts;
  return constraints;
}

smt::ReachabilitySolver::StartConstraints start_constraints(const InstrumentedModel& instrumented,
                                                            ir::StateView state, FlowAbstraction flows) {
  smt::ReachabilitySolver::StartConstraints constraints{std::vector<ir::Range>(state.size())};
  std::ranges::transform(state, constraints.ranges.begin(), ir::Range::exactly);
  for (const InstrumentedModel::Flow& flow : instrumented.flows)
    constraints.substitutes[flow.integration] = flows == FlowAbstraction::Frozen ? &flow.frozen : &flow.havoc;
  return constraints;
}

}  // namespace assay::reachability
