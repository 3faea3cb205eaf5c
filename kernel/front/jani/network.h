#pragma once

#include <deque>

#include "kernel/front/jani/expressions.h"
#include "kernel/front/starts.h"

namespace assay::jani {

/// An automaton, once for each time that the system lists it.
struct Instance {
  const Node* automaton;
  std::string name;
  Names names;
  std::map<std::string_view, std::uint32_t> locations;
  std::optional<ir::VarId> location;  ///< If it has several.

  /// Both throw InputError.
  std::uint32_t number_of(const Node& place) const;
  ir::ExprId is_at(const Node& place, ir::Model& model) const;
};

struct Network {
  std::deque<Instance> instances;
  front::Beginning beginning;
};

/// Adds the variables and locations of the system. Throws InputError.
Network declare_network(const Node& root, Expressions& expressions);

}  // namespace assay::jani
