#include "kernel/requirements/reachability/footprint.h"

#include <algorithm>

#include "kernel/ir/effects.h"

namespace assay::reachability {

FactIndex index_facts(const InstrumentedModel& instrumented) {
  FactIndex fact_index;
  for (std::size_t i = 0; i < instrumented.invariants.size(); ++i) {
    for (const ir::VarId id : instrumented.model.expressions.variables_read({instrumented.invariants[i]}))
      fact_index.emplace(id, i);
  }
  return fact_index;
}

Footprint::Footprint(const InstrumentedModel& instrumented, const ir::Block& code,
                     const FactIndex& fact_index)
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
  // One fact may mention the counters of another.
  std::set<std::size_t> relevant;
  for (std::vector<ir::VarId> pending = read; !pending.empty();) {
    auto [fact, end] = fact_index.equal_range(pending.back());
    for (pending.pop_back(); fact != end; ++fact) {
      if (!relevant.insert(fact->second).second) continue;
      for (const ir::VarId id : model.expressions.variables_read({instrumented.invariants[fact->second]})) {
        read.push_back(id);
        pending.push_back(id);
      }
    }
  }
  std::ranges::sort(read);
  read.erase(std::ranges::unique(read).begin(), read.end());
  for (const std::size_t fact : relevant) facts.push_back(instrumented.invariants[fact]);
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
