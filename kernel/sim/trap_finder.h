#pragma once

#include <cstddef>
#include <memory>
#include <unordered_map>

#include "kernel/ir/program.h"
#include "kernel/sim/transitions.h"

/// Detects bottom strongly connected components (BSCCs) on the fly, so that a run of an unbounded property
/// can end. A breadth-first search lists all states that are reachable from the current state. They form a
/// BSCC if each of them can reach that state again. bscc_check_schedule.h decides when a run is tested.
namespace assay::sim {

/// Classifies a state for one monitor. An escape state is a state that could end the monitor's wait, such as
/// a goal state of `F goal`.
enum class Prospect : std::uint8_t {
  Unknown,
  Open,      ///< An escape state or an error is reachable, or the reachable states cannot all be listed.
  Hopeless,  ///< No escape state is reachable, but the state is not in a BSCC.
  Trapped,   ///< The state is in a BSCC that has no escape state.
};

/// Proves that a run can never reach an escape state, by listing every state that it can still reach. It
/// caches its results, which saves time and never changes them.
class TrapFinder {
 public:
  /// If more than `max_states` states are reachable from a state, that state is classified as MayEscape.
  TrapFinder(const ir::Model& model, const ir::TrapRule& rule, std::size_t max_states);

  /// Looks the state up without searching. If one state of a BSCC is in the cache, all of them are.
  Prospect recall(ir::StateView state) const;
  /// Returns, for each of the rule's occurrences, whether its condition holds in some state of the BSCC.
  /// The state must be cached as InBscc.
  const std::vector<bool>& answers(ir::StateView state) const;

  struct Finding {
    Prospect prospect;  ///< Unknown only if a budget below `max_states` was used up.
    std::size_t states_seen;
  };
  Finding search(ir::StateView state, std::size_t budget);

 private:
  struct Hash {
    std::size_t operator()(const ir::State& state) const;
  };
  template <class T>
  using StateMap = std::unordered_map<ir::State, T, Hash>;
  struct Graph;
  struct Knowledge {
    Prospect prospect;
    std::shared_ptr<const std::vector<bool>> answers;
  };

  /// Resets the transient variables, which describe the last jump and are not part of the state.
  ir::State essence_of(ir::StateView state) const;
  Prospect explore(Graph& graph, std::size_t budget);

  const ir::Model& model_;
  const ir::TrapRule& rule_;
  std::size_t max_states_;
  std::vector<ir::VarId> transients_;
  Transitions transitions_;
  StateMap<Knowledge> known_;
};

}  // namespace assay::sim
