#include "kernel/reach/premises.h"

#include <algorithm>

#include "kernel/ir/effects.h"

namespace assay::reach {

Footprint::Footprint(const Anatomy& anatomy, const ir::Block& code)
    : written(written_variables(anatomy.model, code)) {
  const ir::Model& model = anatomy.model;
  std::vector<ir::ExprId> expressions;
  for_each_reachable(model, code, [&](const ir::Statement& statement) {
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
    std::ranges::copy_if(anatomy.facts, std::back_inserter(facts), [&](ir::ExprId fact) {
      return std::ranges::any_of(model.expressions.variables_read({fact}),
                                 [&](ir::VarId id) { return std::ranges::binary_search(read, id); });
    });
    std::ranges::copy(facts, std::back_inserter(expressions));
    if (!facts.empty()) read = model.expressions.variables_read(expressions);
  }
  for (std::vector<ir::VarId>* variables : {&read, &written})
    std::erase_if(*variables, [&](ir::VarId id) { return model[id].role == ir::Role::Scratch; });
}

smt::Prober::Premises premises_of(const Anatomy& anatomy, const Footprint& footprint,
                                  const std::vector<ir::Range>& ranges, Flows flows) {
  smt::Prober::Premises premises = premises_of(anatomy, anatomy.model.initial_state(), flows);
  for (const ir::VarId id : footprint.read) premises.ranges[index(id)] = ranges[index(id)];
  premises.facts = footprint.facts;
  return premises;
}

smt::Prober::Premises premises_of(const Anatomy& anatomy, ir::StateView state, Flows flows) {
  smt::Prober::Premises premises{std::vector<ir::Range>(state.size())};
  std::ranges::transform(state, premises.ranges.begin(), ir::Range::exactly);
  for (const Anatomy::Flow& flow : anatomy.flows)
    premises.substitutes[flow.integration] = flows == Flows::Still ? &flow.still : &flow.free;
  return premises;
}

}  // namespace assay::reach
