#pragma once

#include <deque>

#include "kernel/front/jani/expressions.h"
#include "kernel/front/starts.h"

/// Lowers the state of a JANI network of automata: its variables, locations and initial condition.
namespace assay::jani {

/// One element of the system. An automaton that the system lists twice has two instances.
struct Instance {
  const Node* automaton;
  std::string name;
  Names names;
  std::map<std::string_view, std::uint32_t> locations;
  std::optional<ir::VarId> location;  ///< The current location. Empty if the automaton has only one.

  /// Both throw InputError if the automaton has no location with this name.
  std::uint32_t number_of(const Node& place) const;
  ir::ExprId is_at(const Node& place, ir::Model& model) const;
};

struct Network {
  std::deque<Instance> instances;
  front::Beginning beginning;
};

/// Adds the system's variables and location variables to the model. Throws InputError.
Network declare_network(const Node& root, Expressions& expressions);

}  // namespace assay::jani
