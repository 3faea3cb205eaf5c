#pragma once

#include "kernel/reach/premises.h"
#include "kernel/reach/search.h"
#include "kernel/testgen/suite.h"

/// Connects the textual tests of a suite to the variables of a model.
namespace assay::testgen {

using front::Anatomy;

/// Converts between the names and values in tests, and the model's variables and values.
class Rig {
 public:
  explicit Rig(const Anatomy& anatomy);

  const Anatomy& anatomy() const { return anatomy_; }
  std::optional<ir::VarId> find(const std::string& name) const;
  Setting spell(ir::VarId id, ir::Value value) const {
    return {anatomy_.model[id].name, anatomy_.model[id].spell(value)};
  }
  /// Whether tests check the variable. They check declared variables, modes, ports, and the flags that say
  /// whether an out port has sent.
  bool is_observed(ir::VarId id) const { return is_observed_[index(id)]; }

  /// Returns the inputs that a test needs to reproduce these draws. By default, the first of several enabled
  /// transitions is taken.
  Values spell_draws(const reach::Settings& drawn) const;
  const reach::Settings& usual_draws() const { return usual_draws_; }

  /// Executes the run, and records its inputs and results as a test.
  Case record(const reach::Run& run) const;

 private:
  const Anatomy& anatomy_;
  std::map<std::string_view, ir::VarId> by_name_;
  std::vector<bool> is_observed_;
  reach::Settings usual_draws_;
};

/// Parses a value, which may be outside the variable's range. It also accepts 1 or 0 for a bool, and a number
/// for an enumerator.
std::optional<ir::Value> read_value(std::string_view text, const ir::Variable& variable);

/// Finds an instance by its own name, or by the name of its component. Throws InputError.
std::size_t find_instance(const Anatomy& anatomy, const std::string& name);

}  // namespace assay::testgen
