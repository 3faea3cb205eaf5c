#pragma once

#include "kernel/numeric/query_checker.h"

namespace assay::numeric {

/// The product of a model with an automaton for an LTL formula. The greatest probability of the formula is
/// that of reaching a node that is Satisfied. If the formula is co-safe, the automaton is deterministic, and
/// then the least probabilities and the rewards until such a node agree too.
///
/// A node is a state of the product: a state of the model together with one of the automaton. The sources are
/// the states whose values are wanted (see CheckContext).
struct LtlProduct {
  enum class Outcome : std::uint8_t { Open, Satisfied, Violated, Unknown };

  SparseMatrix matrix;
  Vector<Outcome> outcomes;  ///< Indexed by node.
  Vector<RowId> model_rows;  ///< The row of the model that each row copies. Only a co-safe formula has them.
  Vector<StateId> first_nodes;  ///< The node in which a run from each of the sources begins.

  /// Takes a value for each node, and returns one for each state. Only those of the sources are set.
  Vector<Bounds> values_of_sources(std::span<const Bounds> node_values, const CheckContext& context) const;
};

/// Whether every run that satisfies the formula has a prefix that shows it, by its syntax.
bool is_co_safe(const logic::Formula& formula);

/// Builds the part of the product that the sources can reach. What follows a state without rows is Unknown.
/// Time bounds count steps.
LtlProduct make_product(const logic::Formula& formula, const CheckContext& context);

}  // namespace assay::numeric
