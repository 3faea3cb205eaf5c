#pragma once

#include "kernel/tesl/tag_solver.h"

/// The transition relation of a TESL specification: generates the symbolic successors of a state.
///
/// A TESL run is a sequence of *instants*. At each one, a *clock* (an event or a time scale) may *tick*, and
/// may have a numeric value, its *tag*. A *date* is a tag that measures time. The *model* is the compiled
/// form of the constraints in force. A *scenario* gives some ticks and tags of one instant. A *policy* says
/// which of the possible next instants the solver keeps.
///
/// The *control state* has the counters and bits of the constraints on ticks. The *timing state* has what is
/// known about tags, including a *zone* for each time scale: a set of bounds on the differences between its
/// dates.
///
/// A step is one instant. It consists of a *cube*, which says which clocks tick (cube_solver.h), and of an
/// outcome for each *pending tick*: a tick that is required at some date and has not happened yet. A pending
/// tick is *met* when it happens, and *due* when time has reached its date. The policy `asap` (as soon as
/// possible) prefers the steps that meet the most pending ticks, and then those with the cheapest cube: the
/// one that starts the fewest delays, and then has the fewest ticks.
namespace assay::tesl {

/// What happens to a pending tick at an instant. A delay may name a *reset* clock. Cancelled means that this
/// clock ticks before the date. KeptDespiteReset means that the reset clock ticks at its date, which is too
/// late to cancel it.
enum TickOutcome : char { Kept, Met, Cancelled, KeptDespiteReset };

/// Scores are compared lexicographically. The policies keep the successors with the highest score.
using PolicyScore = std::vector<Rational>;

/// Generates successors. Each thread needs its own. A state is the encoded control state, followed by the
/// encoded TimingState.
class TeslSuccessorGenerator {
 public:
  struct Successor {
    std::string_view state;
    const Cube& cube;
    std::string_view tick_outcomes;  ///< One per pending tick. These and the cube identify the step.
    const PolicyScore& score;
    /// No tick is pending, apart from those that a reset could still cancel.
    bool is_finished;
    /// The equations on tags could not be decided, so the step may not exist.
    bool is_uncertain;
    /// The state contains an SMT formula: see TimingState::residual.
    bool has_residual;
  };
  using Visit = std::function<void(const Successor&)>;

  explicit TeslSuccessorGenerator(std::shared_ptr<const TeslModel> model);

  const TeslModel& model() const { return *model_; }
  std::string initial() const;
  /// Under `asap`, it omits successors that cannot have the highest score. With `meets_eagerly`, it also
  /// omits those that leave a tick pending although its date has come and its clock ticks anyway.
  void expand(std::string_view state, const InstantRules& rules, const Visit& visit,
              bool meets_eagerly = false);
  /// Replays one step on a timing state that still knows where its dates come from. Returns the pending ticks
  /// whose date is this instant's.
  std::vector<PendingTick> replay_step(TimingState& timing, const InstantRules& rules, const Cube& cube,
                                       std::string_view tick_outcomes);

 private:
  class Expansion;

  bool begin_instant(TimingState& timing, const InstantRules& rules) const;
  bool apply_outcome(TimingState& timing, std::size_t tick_index, TickOutcome outcome) const;
  /// Completes the instant. All tick outcomes must have been applied.
  bool finish_instant(TimingState& timing, const InstantRules& rules, const Cube& cube,
                      std::string_view tick_outcomes);

  std::shared_ptr<const TeslModel> model_;
  CubeSolver cube_solver_;
  TagSolver tag_solver_;
  ClockIds timing_variables_;  // The variables of a cube that the next timing state depends on.
};

}  // namespace assay::tesl
