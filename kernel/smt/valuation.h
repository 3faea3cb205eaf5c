#pragma once

#include <unordered_map>

#include "kernel/smt/real_encoder.h"

/// Evaluates Z3 terms under a solution, either as Z3 solved them or as floating point would compute them.
namespace assay::smt {

/// Maps the id of each constant from FloatingPointSolver::define_constant to the term that it stands for.
using ConstantDefinitions = std::unordered_map<unsigned, z3::expr>;

/// Gives each term an exact rational value, based on one of Z3's solutions.
class TermValuation {
 public:
  /// Uses Z3's values unchanged.
  explicit TermValuation(const z3::model& model) : model_(model) {}
  /// Takes only the free variables from Z3. It rounds them, and computes all other terms from them as the
  /// interpreter would. The result is a floating-point execution, but it may violate the constraints.
  TermValuation(const z3::model& model, RealEncoder& reals, const ConstantDefinitions& definitions)
      : model_(model), reals_(&reals), definitions_(&definitions) {}

  /// Overrides a variable. Call it before evaluating any term that depends on the variable.
  void set(const z3::expr& variable, const mpq_class& value) {
    values_.try_emplace(variable.id(), variable, value);
  }

  /// A bool is 0 or 1. An irrational value is cut to 60 digits.
  const mpq_class& exact(const z3::expr& term);
  bool holds(const z3::expr& truth) { return exact(truth) != 0; }
  /// Returns the double nearest to the exact value.
  ir::Value operator[](const z3::expr& term) { return to_double(exact(term)); }

 private:
  std::vector<z3::expr> dependencies_of(const z3::expr& term) const;
  mpq_class evaluate(const z3::expr& term, const std::vector<const mpq_class*>& dependencies) const;
  mpq_class compute_abstracted(const z3::expr& term, const std::vector<const mpq_class*>& dependencies) const;
  mpq_class model_value(const z3::expr& term) const;

  z3::model model_;
  RealEncoder* reals_ = nullptr;
  const ConstantDefinitions* definitions_ = nullptr;
  std::unordered_map<unsigned, std::pair<z3::expr, mpq_class>> values_;  // Keyed by term id.
};

std::vector<z3::expr> arguments_of(const z3::expr& term);

}  // namespace assay::smt
