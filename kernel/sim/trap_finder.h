#pragma once

#include <cstddef>
#include <memory>
#include <unordered_map>

#include "kernel/ir/program.h"
#include "kernel/sim/transitions.h"

namespace assay::sim {

/// What lies ahead of a state, for a monitor that waits for an escape.
enum class Prospect : std::uint8_t {
  Unknown,
  Open,      ///< An escape or an error can be reached, or more states than may be searched.
  Hopeless,  ///< No escape can be reached, but some of the states ahead do not lead back here.
  Trapped,   ///< No escape can be reached, and every state ahead leads back here.
};

/// Proves that a run will never escape, by listing every state that it can still reach.
/// It remembers its findings, which saves time and changes none of them.
class TrapFinder {
 public:
  /// A set of more than `max_states` is never proved closed.
  TrapFinder(const ir::Model& model, const ir::TrapRule& rule, std::size_t max_states);

  /// Without searching. If one state of a trap is known, all of them are.
  Prospect recall(ir::StateView state) const;
  /// The answers to the rule's sightings, for a state that is recalled as Trapped.
  const std::vector<bool>& answers(ir::StateView state) const;

  struct Finding {
    Prospect prospect;  ///< Unknown only if the budget was less than `max_states`, and was spent.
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

  /// Without what it tells of the last jump.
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
