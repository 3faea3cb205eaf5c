#pragma once

#include "kernel/tesl/tag_solver.h"

/// The transition relation of a TESL specification: generates the symbolic successors of a state.
namespace assay::tesl {

/// What happens to a pending tick at an instant. Cancelled means that its reset clock ticks before its date.
/// KeptDespiteReset means that the reset clock ticks at its date, which is too late to cancel it.
enum Fate : char { Kept, Met, Cancelled, KeptAtItsDate };

/// Scores are compared lexicographically. The policies keep the successors with the highest score.
using Score = std::vector<Rational>;

/// Generates successors. Each thread needs its own. A state is the encoded control state, followed by the
/// encoded TimingState.
class Stepper {
 public:
  struct Successor {
    std::string_view state;
    const Cube& cube;
    std::string_view
        fates;  ///< One per pending tick. These and the cube identify the step.
    const Score& score;
    bool is_finished;
    bool is_doubtful;
    bool has_residue;
  };
  using Visit = std::function<void(const Successor&)>;

  explicit Stepper(std::shared_ptr<const Model> model);

  const Model& model() const { return *model_; }
  std::string initial() const;
  /// Under `asap`, it omits successors that cannot have the highest score. With `meets_eagerly`, it also
  /// omits those that leave a tick pending although its date has come and its clock ticks anyway.
  void expand(std::string_view state, const Rules& rules, const Visit& visit, bool skips_delays = false);
  /// Replays one step on a timing state that still knows where its dates come from. Returns the pending ticks
  /// whose date is this instant's.
  std::vector<Owed> repeat(Timing& timing, const Rules& rules, const Cube& cube, std::string_view fates);

 private:
  class Expansion;

  bool begin(Timing& timing, const Rules& rules) const;
  bool suffer(Timing& timing, std::size_t place, Fate fate) const;
  /// Completes the instant. All tick outcomes must have been applied.
  bool finish(Timing& timing, const Rules& rules, const Cube& cube, std::string_view fates);

  std::shared_ptr<const Model> model_;
  CubeSolver cubes_;
  TagSolver tags_;
  Clocks timed_variables_;  // The variables of a cube that the next timing state depends on.
};

}  // namespace assay::tesl
