#pragma once

#include "kernel/requirements/reachability/footprint.h"
#include "kernel/requirements/reachability/guided_search.h"
#include "kernel/requirements/testgen/suite.h"

/// Connects the textual tests of a suite to the variables of a model.
namespace assay::testgen {

using frontends::InstrumentedModel;

/// Converts between the names and values in tests, and the model's variables and values.
class TestBinding {
 public:
  explicit TestBinding(const InstrumentedModel& instrumented);

  const InstrumentedModel& instrumented_model() const { return instrumented_; }
  std::optional<ir::VarId> find(const std::string& name) const;
  NamedValue to_named_value(ir::VarId id, ir::Value value) const {
    return {instrumented_.model[id].name, instrumented_.model[id].format_value(value)};
  }
  /// Parses a value, which may be outside the variable's range. It also accepts 1 or 0 for a bool, and a
  /// number for an enumerator.
  std::optional<ir::Value> read_value(std::string_view text, ir::VarId id) const;
  /// Whether tests check the variable. They check declared variables, modes, ports, and the flags that say
  /// whether an out port has sent.
  bool is_observed(ir::VarId id) const { return is_observed_[index(id)]; }

  /// Returns the values that a test must store to reproduce these random draws. A choice between enabled
  /// transitions is stored only if it differs from the default, which is to take the first.
  NamedValues name_draws(const reachability::PartialAssignment& drawn) const;
  // The values of the draws that make each choice take the first enabled transition.
  const reachability::PartialAssignment& default_draws() const { return default_draws_; }

  /// Executes the run, and records its inputs and results as a test.
  TestCase record(const reachability::InputSequence& run) const;

 private:
  const InstrumentedModel& instrumented_;
  std::map<std::string_view, ir::VarId> by_name_;
  // For each list of enumerators, their values by name. The modes of a large model are such a list.
  std::map<const std::vector<std::string>*, std::map<std::string_view, ir::Value>> enumerators_;
  std::vector<bool> is_observed_;
  reachability::PartialAssignment default_draws_;
};

/// Finds an instance by its own name, or by the name of its component. Throws InputError.
std::size_t find_instance(const InstrumentedModel& instrumented, const std::string& name);

}  // namespace assay::testgen
