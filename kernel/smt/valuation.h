#pragma once

#include <unordered_map>

#include "kernel/smt/reals.h"

namespace assay::smt {

/// The terms that constants are names for, by the ids of the constants.
using Definitions = std::unordered_map<unsigned, z3::expr>;

/// A value for each term, from one of Z3's solutions.
class Valuation {
 public:
  /// Just as Z3 has it.
  explicit Valuation(const z3::model& model) : model_(model) {}
  /// Only the free variables are taken from Z3. They are rounded, and all else is computed from them as the
  /// interpreter would. So this is a floating-point execution, but perhaps no solution.
  Valuation(const z3::model& model, Reals& reals, const Definitions& definitions)
      : model_(model), reals_(&reals), definitions_(&definitions) {}

  /// Before anything that depends on the variable is asked for.
  void set(const z3::expr& variable, const mpq_class& value) {
    values_.try_emplace(variable.id(), variable, value);
  }

  /// A truth is 0 or 1. An irrational value is cut to 60 digits.
  const mpq_class& exact(const z3::expr& term);
  bool holds(const z3::expr& truth) { return exact(truth) != 0; }
  /// The nearest double.
  ir::Value operator[](const z3::expr& term) { return to_double(exact(term)); }

 private:
  std::vector<z3::expr> needs_of(const z3::expr& term) const;
  mpq_class evaluate(const z3::expr& term, const std::vector<const mpq_class*>& needs) const;
  mpq_class compute_unknown(const z3::expr& term, const std::vector<const mpq_class*>& needs) const;
  mpq_class as_solved(const z3::expr& term) const;

  z3::model model_;
  Reals* reals_ = nullptr;
  const Definitions* definitions_ = nullptr;
  std::unordered_map<unsigned, std::pair<z3::expr, mpq_class>> values_;  // By the id of the term.
};

std::vector<z3::expr> arguments_of(const z3::expr& term);

}  // namespace assay::smt
