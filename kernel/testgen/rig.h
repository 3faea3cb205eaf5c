#pragma once

#include "kernel/reach/premises.h"
#include "kernel/reach/search.h"
#include "kernel/testgen/suite.h"

namespace assay::testgen {

using front::Anatomy;

/// Between the names in tests and the variables of a model.
class Rig {
 public:
  explicit Rig(const Anatomy& anatomy);

  const Anatomy& anatomy() const { return anatomy_; }
  std::optional<ir::VarId> find(const std::string& name) const;
  Setting spell(ir::VarId id, ir::Value value) const {
    return {anatomy_.model[id].name, anatomy_.model[id].spell(value)};
  }
  /// Whether tests expect values of it: a variable, a mode, a port, or whether an out port has sent.
  bool is_observed(ir::VarId id) const { return is_observed_[index(id)]; }

  /// What a test must say for the draws to come out so. Unless it says otherwise, the first of several
  /// enabled transitions is taken.
  Values spell_draws(const reach::Settings& drawn) const;
  const reach::Settings& usual_draws() const { return usual_draws_; }

  /// Makes the run, and writes down what it does.
  Case record(const reach::Run& run) const;

 private:
  const Anatomy& anatomy_;
  std::map<std::string_view, ir::VarId> by_name_;
  std::vector<bool> is_observed_;
  reach::Settings usual_draws_;
};

/// Also 1 or 0 for a truth, and a number for an enumerator. It may be outside the variable's range.
std::optional<ir::Value> read_value(std::string_view text, const ir::Variable& variable);

/// By its name, or by that of its component. Throws InputError.
std::size_t find_instance(const Anatomy& anatomy, const std::string& name);

}  // namespace assay::testgen
