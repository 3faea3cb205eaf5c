#pragma once

#include <functional>
#include <map>

#include "kernel/frontends/initial_states.h"

namespace assay::frontends {

/// The chosen properties of a Markov model, for the PRISM and JANI frontends. A property that cannot be
/// answered is called refused. It keeps its place in the list, with the error that says why.
class PropertyTable {
 public:
  /// Lowers the model and these queries, without regard to the initial state. The constants are those of the
  /// first request.
  using TrialLowering = std::function<LoweredModel(const std::vector<QueryRequest>&)>;

  const std::vector<Property>& properties() const { return properties_; }
  const Property& operator[](std::size_t property) const { return properties_[property]; }
  std::size_t size() const { return properties_.size(); }

  Property& add(Property property) { return properties_.emplace_back(std::move(property)); }
  void add_refused(Property property, const InputError& error);
  Property& back() { return properties_.back(); }

  /// Sets `is_boolean` and `filter` of the properties that need the solver, which depend on the types of
  /// their expressions. A property that is invalid at both ends of the sweep is refused.
  void infer_types(const std::vector<SweepAxis>& axes, InitialStateCount count, const TrialLowering& lower);
  /// Whether some result belongs to a single initial state, or is computed from such results.
  bool needs_initial_state_axis() const;
  bool needs_solver(const std::vector<QueryRequest>& requests) const;

  /// Calls `lower_query` for each request, and returns its query or its error.
  std::vector<std::variant<logic::Query, InputError>> lower_each(
      const std::vector<QueryRequest>& requests,
      const std::function<logic::Query(const QueryRequest&)>& lower_query) const;

 private:
  std::vector<Property> properties_;
  std::map<std::size_t, InputError> refusals_;  // By the index of the property.
};

}  // namespace assay::frontends
