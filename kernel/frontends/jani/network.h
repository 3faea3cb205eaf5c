#pragma once

#include <deque>

#include "kernel/frontends/initial_states.h"
#include "kernel/frontends/jani/expressions.h"

/// Lowers the state of a JANI network of automata: its variables, locations and initial condition.
/// parsed_model.h explains JANI's terms.
namespace assay::jani {

/// One element of the system. An automaton that the system lists twice has two instances.
struct AutomatonInstance {
  const JsonNode* automaton;
  std::string name;
  JaniScope names;
  std::map<std::string_view, std::uint32_t> locations;
  std::optional<ir::VarId> location;  ///< The current location. Empty if the automaton has only one.

  /// Both throw InputError if the automaton has no location with this name.
  std::uint32_t location_index(const JsonNode& location_name) const;
  ir::ExprId is_at(const JsonNode& location_name, ir::Model& model) const;
};

struct AutomataNetwork {
  std::deque<AutomatonInstance> instances;
  frontends::InitialCondition initial_condition;
};

/// Returns the condition that holds in every initial state, and in no other.
ir::ExprId is_initial_state(ir::Model& model, const frontends::InitialCondition& initial_condition);

/// Adds the system's variables and location variables to the model. Throws InputError.
AutomataNetwork declare_network(const JsonNode& root, ExpressionLowering& expressions);

}  // namespace assay::jani
