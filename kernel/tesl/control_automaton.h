#pragma once

#include "kernel/tesl/codec.h"
#include "kernel/tesl/cube_solver.h"
#include "kernel/tesl/tag_layout.h"

/// The discrete part of a TESL specification: which clocks may tick together, given what has ticked before.
/// The part about tags and dates is in timing_state.h.
///
/// A TESL run is a sequence of *instants*, at each of which a *clock* (an event) ticks or is absent. *Tags*
/// and *dates* are the numeric values of clocks. The *script* is the parsed TESL file. A *scenario*
/// prescribes some ticks of one instant.
///
/// A *cube* (cube_solver.h) describes one instant. It says for each clock, and for each auxiliary Boolean
/// variable, whether it is true (ticks), false or still free. Auxiliary variables are numbered after the
/// clocks, so they have the type ClockId too.
namespace assay::tesl {

/// Encodes the constraints on ticks as propositional clauses over one instant. The control state consists of
/// the counters and bits that the constraints carry from one instant to the next. It is stored as bytes, and
/// the clauses read it through auxiliary variables called *flags*. For example, `a strictly precedes b`
/// counts how many ticks a is ahead, has a flag for "count > 0", and gives the clause "b ticks implies the
/// flag".
class ControlAutomaton {
 public:
  /// A time delay requires its target clock to tick some time after each tick of its source clock. These are
  /// the variables that describe it at the instant when its source ticks.
  struct DelayStart {
    const TimeDelay* delay;
    ClockId is_started;
    /// Only for a delay of zero: its target ticks at this same instant.
    std::optional<ClockId> is_met_at_once;
  };
  /// The policy `asap` (as soon as possible) keeps only the runs in which required ticks come earliest, with
  /// the fewest other ticks. Under it, a clock whose ticks only serve to precede other ticks may get a
  /// *retroactive* tick: one that is inserted at an earlier instant once it turns out to be needed.
  /// `variable` is true at the instant that needs such a tick.
  struct RetroactiveTick {
    ClockId clock, variable;
  };

  ControlAutomaton(const TeslScript& script, const ConstraintSet& constraint_set);

  const TickClauses& clauses() const { return clauses_; }
  const std::vector<DelayStart>& delay_starts() const { return delay_starts_; }
  const std::vector<RetroactiveTick>& retroactive_ticks() const { return retroactive_ticks_; }

  std::string initial() const;
  /// Resets `cube` and assigns its flags from the control state at the start of `state`. Returns the length
  /// of that control state in bytes.
  std::size_t assign_flags(std::string_view state, std::uint64_t instant, bool allows_retroactive,
                           Cube& cube) const;
  /// Writes the control state that follows `cube`. `given` is the cube before any choice was made: if a
  /// scenario makes a clock absent there, this instant cannot get a retroactive tick of it later.
  void advance(std::string_view state, const Cube& cube, const Cube& given, bool allows_retroactive,
               VarintWriter& next) const;
  /// Projects a control state onto `subset`, which has only some of these constraints and no retroactive
  /// ticks.
  std::string project(std::string_view state, const ControlAutomaton& subset) const;
  /// Whether a `kills` constraint has killed the clock, at the instant of `cube` or before. A killed clock
  /// never ticks again.
  bool is_killed(const Cube& cube, ClockId clock) const;

 private:
  /// A constraint that carries state from one instant to the next.
  struct StatefulConstraint {
    const TeslConstraint* constraint;
    std::optional<ClockId> is_active;
    ClockId first_flag;  // The first of its consecutive flags.
    std::optional<ClockId> retroactive_variable;
  };

  void add(const TeslConstraint& constraint, std::optional<ClockId> is_active);
  void find_retroactive_clocks(const TeslScript& script, const ConstraintSet& constraint_set);

  TickClauses clauses_;
  std::vector<StatefulConstraint> stateful_constraints_;
  std::vector<DelayStart> delay_starts_;
  std::vector<RetroactiveTick> retroactive_ticks_;
  // For each instant at which constraints come into force, the flag that activates them.
  std::map<std::uint64_t, ClockId> activation_flags_;
};

}  // namespace assay::tesl
