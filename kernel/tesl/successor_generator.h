#pragma once

#include "kernel/tesl/tag_solver.h"

/// The transition relation of a TESL specification: generates the symbolic successors of a state.
namespace assay::tesl {

/// What happens to a pending tick at an instant. Cancelled means that its reset clock ticks before its date.
/// KeptDespiteReset means that the reset clock ticks at its date, which is too late to cancel it.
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
    bool is_finished;
    bool is_uncertain;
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
