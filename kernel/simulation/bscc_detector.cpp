#include "kernel/simulation/bscc_detector.h"

#include <algorithm>

#include "kernel/statespace/breadth_first_search.h"
#include "kernel/statespace/strongly_connected_components.h"

namespace assay::simulation {
namespace {

using statespace::NodeId;

/// Transitions have a budget too, because synchronisation can give one state too many of them to list.
constexpr std::size_t transitions_per_state = 32;

/// Transient variables describe the last jump, and are not part of the state.
std::vector<ir::VarId> non_transient_variables(const ir::Program& program) {
  std::vector<ir::VarId> variables;
  for (std::uint32_t i = 0; i < program.state_size; ++i) {
    if (program.model.variables[i].role != ir::Role::Transient) variables.push_back(ir::VarId{i});
  }
  return variables;
}

bool is_strongly_connected(const statespace::SparseGraph<NodeId>& graph) {
  std::size_t components = 0;
  statespace::for_each_scc(graph, [&](std::span<const NodeId>) { ++components; });
  return components == 1;
}

}  // namespace

BsccDetector::BsccDetector(const ir::Program& program, const ir::BsccRule& rule, std::size_t max_states)
    : model_(program.model),
      rule_(rule),
      max_states_(max_states),
      variables_(non_transient_variables(program)),
      state_(model_.initial_state()),
      transitions_(model_, model_.commands()),
      cached_states_(model_, variables_) {
  state_.resize(program.state_size);
}

StateClass BsccDetector::cached_class(ir::StateView state) const {
  const std::optional<NodeId> node = cached_states_.find(state);
  return node ? cached_classes_[*node].state_class : StateClass::Unknown;
}

const std::vector<bool>& BsccDetector::occurrence_results(ir::StateView state) const {
  return *cached_classes_[cached_states_.find(state).value()].occurrence_results;
}

BsccDetector::Classification BsccDetector::classify(ir::StateView state, std::size_t budget) {
  if (const StateClass state_class = cached_class(state); state_class != StateClass::Unknown)
    return {state_class, 0};
  statespace::ValuationStorage reachable(model_, variables_);
  reachable.insert(state);
  std::vector<bool> occurs(rule_.occurrences.size());
  StateClass state_class = StateClass::MayEscape;
  try {
    state_class = explore(reachable, occurs, std::min(budget, max_states_));
  } catch (const RunError&) {
    state_class = StateClass::MayEscape;
  }
  if (state_class == StateClass::Unknown && budget >= max_states_) state_class = StateClass::MayEscape;

  if (cached_classes_.size() > max_states_) {
    cached_states_.clear();
    cached_classes_.clear();
  }
  if (state_class == StateClass::InBscc) {
    const CachedClass result{state_class, std::make_shared<const std::vector<bool>>(std::move(occurs))};
    for (NodeId member = 0; member < reachable.size(); ++member) remember(reachable, member, result);
  } else if (state_class != StateClass::Unknown) {
    remember(reachable, 0, {state_class});
  }
  return {state_class, reachable.size()};
}

StateClass BsccDetector::explore(statespace::ValuationStorage& reachable, std::vector<bool>& occurs,
                                 std::size_t budget) {
  statespace::SparseGraph<NodeId> graph;
  std::vector<NodeId> successors;
  std::size_t transition_count = 0;
  bool may_escape = false;
  const bool is_complete = breadth_first_search(reachable, [&](NodeId node, std::uint32_t) {
    reachable.load(node, state_);
    may_escape =
        cached_class(state_) == StateClass::MayEscape || evaluate_at(model_, rule_.escape, state_, {}) != 0;
    if (may_escape) return false;
    for (std::size_t i = 0; i < occurs.size(); ++i) {
      if (evaluate_at(model_, rule_.occurrences[i].condition, state_, {}) != 0) occurs[i] = true;
    }
    successors.clear();
    transitions_.enter_state(state_);
    const bool is_within_budget = transitions_.for_each_successor([&](ir::StateView successor, double) {
      successors.push_back(reachable.insert(successor));
      return reachable.size() <= budget && ++transition_count <= transitions_per_state * budget;
    });
    graph.add_node(successors);
    return is_within_budget;
  });
  if (!is_complete) return may_escape ? StateClass::MayEscape : StateClass::Unknown;
  // No transition leaves the reachable states, so they form a BSCC if they form one SCC.
  return is_strongly_connected(graph) ? StateClass::InBscc : StateClass::Prob0;
}

void BsccDetector::remember(const statespace::ValuationStorage& states, NodeId node,
                            const CachedClass& result) {
  states.load(node, state_);
  const NodeId entry = cached_states_.insert(state_);
  cached_classes_.resize(cached_states_.size());
  cached_classes_[entry] = result;
}

}  // namespace assay::simulation
