#pragma once

#include <cstddef>
#include <memory>

#include "kernel/ir/program.h"
#include "kernel/simulation/transition_evaluator.h"
#include "kernel/statespace/valuation_storage.h"

/// Detects bottom strongly connected components (BSCCs) on the fly, so that a run of an unbounded property
/// can end. A breadth-first search lists all states that are reachable from the current state. They form a
/// BSCC if each of them can reach that state again. bscc_check_schedule.h decides when a run is tested.
namespace assay::simulation {

/// Classifies a state for one monitor. An escape state is a state that could end the monitor's wait, such as
/// a goal state of `F goal`.
enum class StateClass : std::uint8_t {
  Unknown,
  MayEscape,  ///< An escape state or an error is reachable, or the reachable states cannot all be listed.
  Prob0,      ///< No escape state is reachable, but the state is not in a BSCC.
  InBscc,     ///< The state is in a BSCC that has no escape state.
};

/// Proves that a run can never reach an escape state, by listing every state that it can still reach. It
/// caches its results, which saves time and never changes them.
class BsccDetector {
 public:
  /// If more than `max_states` states are reachable from a state, that state is classified as MayEscape.
  BsccDetector(const ir::Program& program, const ir::BsccRule& rule, std::size_t max_states);

  /// Looks the state up without searching. If one state of a BSCC is in the cache, all of them are.
  StateClass cached_class(ir::StateView state) const;
  /// Returns, for each ir::BsccOccurrence of the rule, whether its condition holds in some state of the BSCC.
  /// The state must be cached as InBscc.
  const std::vector<bool>& occurrence_results(ir::StateView state) const;

  struct Classification {
    StateClass state_class;  ///< Unknown only if a budget below `max_states` was used up.
    std::size_t states_explored;
  };
  Classification classify(ir::StateView state, std::size_t budget);

 private:
  struct CachedClass {
    StateClass state_class;
    std::shared_ptr<const std::vector<bool>> occurrence_results;
  };

  /// Lists the states that are reachable from the one in `reachable`, and marks the occurrences among them.
  StateClass explore(statespace::ValuationStorage& reachable, std::vector<bool>& occurs, std::size_t budget);
  void remember(const statespace::ValuationStorage& states, statespace::NodeId node,
                const CachedClass& result);

  const ir::Model& model_;
  const ir::BsccRule& rule_;
  std::size_t max_states_;
  std::vector<ir::VarId> variables_;  // The variables that tell states apart.
  ir::State state_;  // Stored states are loaded here. Its transients keep their initial values.
  TransitionEvaluator transitions_;
  statespace::ValuationStorage cached_states_;
  std::vector<CachedClass> cached_classes_;  // Indexed by the nodes of `cached_states_`.
};

}  // namespace assay::simulation
