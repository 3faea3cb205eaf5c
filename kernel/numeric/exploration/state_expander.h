#pragma once

#include <memory>

#include "kernel/logic/query.h"
#include "kernel/numeric/exploration/batch_evaluator.h"
#include "kernel/support/diagnostic.h"

/// To expand a state is to compute its choices, with their successors, probabilities and rewards. Each choice
/// becomes one row of the SparseMatrix. This is the interface between the search in state_space.h and the two
/// kinds of model, guarded commands and scripts.
namespace assay::numeric {

/// A set of reward items that are added up, like one `rewards` block of PRISM.
struct RewardStructure {
  std::vector<logic::RewardItem> items;
  /// If set, this real variable is a part of the state, and adds up the reward. It stops growing at `cap`.
  std::optional<ir::VarId> counter;
  double cap = 0;
};

/// What the queries need of a state space.
struct ExplorationPlan {
  const ir::Model& model;
  /// A state where this holds decides every query, so it is not expanded.
  ir::ExprId is_decided;
  std::vector<ir::ExprId> observed;  ///< The expressions that the queries evaluate in the states.
  std::vector<RewardStructure> rewards;
  logic::HistoryUpdates history;
};

enum class StateStatus : std::uint8_t {
  Unexpanded,
  Expanded,
  Decided,  ///< ExplorationPlan::is_decided holds there, so it gets no rows.
  Failed,   ///< The model is in error there, or a script has faulted. Nothing is known of what follows.
};

/// Some expanded states, with their rows and the entries of those rows, each in order.
struct Expansions {
  struct State {
    StateStatus status = StateStatus::Expanded;
    std::uint32_t row_count = 0;
    double exit_rate = 1;  ///< Infinite for an immediate state.
  };

  std::vector<State> states;
  std::vector<std::uint32_t> row_sizes;
  /// For each row, the expected reward in each structure, including that of the stay in the state. It is NaN
  /// if an item is negative or infinite.
  std::vector<double> rewards;
  std::vector<PackedWord> successors;
  std::vector<double> probabilities;
  /// The transitions of some row have different rewards, so that its expected reward is not that of each.
  bool has_uneven_rewards = false;
  std::size_t operation_count = 0;  ///< The work of evaluating expressions.
  std::size_t most_factors = 1;     ///< The most numbers that were multiplied or added for one probability.

  void clear() {
    states.clear();
    row_sizes.clear();
    rewards.clear();
    successors.clear();
    probabilities.clear();
    operation_count = 0;
  }
};

/// Expands states on one thread.
class StateExpander {
 public:
  virtual ~StateExpander() = default;
  /// Appends the expansions of a batch of packed states. What a state gets does not depend on the others.
  /// Throws std::bad_alloc if the batch has more than about `max_transitions_per_batch` successors.
  virtual void expand(std::span<const PackedWord* const> states, Expansions& out) = 0;
};

/// The part of the exploration that depends on the model's kind of behaviour.
class Semantics {
 public:
  virtual ~Semantics() = default;
  virtual const statespace::StateLayout& layout() const = 0;
  virtual std::unique_ptr<StateExpander> make_expander() const = 0;
  /// Says why the state has the status Failed.
  virtual Diagnostic explain_failure(const ir::State& state) const = 0;
};

/// No batch may have more transitions than this.
inline constexpr std::size_t max_transitions_per_batch = std::size_t{1} << 25U;

// These throw Unsupported if the model draws from a continuous distribution. The plan must outlive the
// result.

std::unique_ptr<Semantics> make_command_semantics(const ExplorationPlan& plan);
/// The state in which `has_started` is false comes before a run, and its successors are the run's first
/// states.
std::unique_ptr<Semantics> make_script_semantics(const ExplorationPlan& plan, ir::VarId has_started);

}  // namespace assay::numeric
