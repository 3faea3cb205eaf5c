#pragma once

#include <set>

#include "kernel/frontends/instrumented_model.h"
#include "kernel/smt/reachability_solver.h"

/// Finds what a block of code reads and writes, and builds the start constraints for solving it with Z3.
namespace assay::reachability {

using frontends::InstrumentedModel;

/// A *flow* is a set of differential equations in the model. Their numerical integration gives polynomials
/// that are slow to solve, so Z3 gets one of these abstractions of it.
enum class FlowAbstraction : bool {
  Frozen,  ///< No variable changes. That is nearly true for a short tick, so it gives a good first guess.
  /// The variables that flow may get any values. That is an over-approximation, so it suits proofs.
  Havoc,
};

/// A *fact* is a relation between hidden variables that holds in every reachable state, such as one between
/// two timers. This maps each variable to the facts that mention it, as indices into
/// `InstrumentedModel::invariants`.
using FactIndex = std::multimap<ir::VarId, std::size_t>;
FactIndex index_facts(const InstrumentedModel& instrumented);

/// The variables, draws and probes that a block of code may use.
struct Footprint {
  Footprint(const InstrumentedModel& instrumented, const ir::Block& code)
      : Footprint(instrumented, code, index_facts(instrumented)) {}
  /// This overload is for callers that need many footprints. With a shared index, its running time does not
  /// depend on the rest of the model.
  Footprint(const InstrumentedModel& instrumented, const ir::Block& code, const FactIndex& fact_index);

  std::vector<ir::VarId> read, written;  ///< They exclude scratch variables.
  std::vector<ir::Draw> draws;
  std::vector<ir::ExprId> facts;  ///< The model's facts about the variables that it reads.
  std::set<ir::SiteId> sites;     ///< The site numbers of the probes in the code.
};

/// Returns constraints for a search from any state. Each variable that the code reads may have any value in
/// its range, and the others have their initial values.
smt::ReachabilitySolver::StartConstraints start_constraints(const InstrumentedModel& instrumented,
                                                            const Footprint& footprint,
                                                            const std::vector<ir::Range>& ranges,
                                                            FlowAbstraction flows);

/// Fixes every variable to its value in the state.
smt::ReachabilitySolver::StartConstraints start_constraints(const InstrumentedModel& instrumented,
                                                            ir::StateView state, FlowAbstraction flows);

}  // namespace assay::reachability
