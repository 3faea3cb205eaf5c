#pragma once

#include "kernel/tesl/control_automaton.h"

/// The compiled form of a set of TESL constraints, from which successor states are generated. The *script* is
/// the parsed TESL file. Neither it nor the TeslModel is part of the IR.
///
/// A TESL run is a sequence of *instants*. At each one, a *clock* (an event or a time scale) may *tick*, and
/// may have a numeric value, its *tag*. A *date* is a tag that measures time. A *scenario* gives some ticks
/// and tags of one instant. A *policy* says which of the possible next instants the solver keeps. A Ball is a
/// rational with a bound on its rounding error.
///
/// A *pending tick* is a tick that a `sporadic` constraint or a time delay requires at some date, and that
/// has not happened yet. A *group* is a set of clocks whose tags share one variable (tag_layout.h). A group
/// that measures time is a *time island*, and has a *zone*, which bounds the differences between its dates
/// (zone.h).
namespace assay::tesl {

/// What a pending tick asks for, apart from its date. Pending ticks with the same kind and date are merged.
struct PendingTickKind {
  ClockId target;
  std::optional<TagGroupId> group;  ///< The group that measures the date, if the tick has a date.
  std::optional<ClockId> reset;     ///< A tick of this clock before the date cancels the pending tick.
  ClockId measuring_clock;          ///< The clock on whose scale the date is printed.
};

/// The constraints in force, compiled. It points into the script's constraints, which must outlive it.
struct TeslModel {
  TeslModel(const TeslScript& script, ConstraintSet constraints);

  /// A tick that becomes pending at a known instant, or when a delay starts.
  struct ScheduledTick {
    std::uint32_t kind;
    Rational offset;  ///< In units of the group's variable, from time 0 or from the start of the delay.
  };

  /// Whether the state after that many instants may leave dates implicit. All of them must have become
  /// pending.
  bool may_omit_dates_after(std::uint64_t instants) const {
    return !date_queues.empty() && instants >= sporadics.rbegin()->first;
  }

  ConstraintSet constraint_set;
  std::vector<ClockInfo> clocks;
  TagLayout tag_layout;
  ControlAutomaton control;
  std::vector<PendingTickKind> tick_kinds;
  std::multimap<std::uint64_t, ScheduledTick>
      sporadics;  ///< Keyed by the instant at which they become pending.
  /// The dates of kinds of tick that only sporadic constraints make, sorted and without repeats. They are met
  /// in order, so a state needs to list only the earliest one that is pending, and the number of later ones.
  std::map<std::uint32_t, std::vector<Rational>> date_queues;
  std::vector<ScheduledTick> delays;   ///< Parallel to `control.delay_starts()`.
  std::vector<std::uint32_t> zone_of;  ///< The index of each group's zone, if it has one.
  std::vector<TagGroupId> islands;     ///< The groups that have a zone: the time islands.
  bool has_equations = false;          ///< Whether each step must solve tag equations.
  /// From this instant on, the constraints do not depend on the number of the instant.
  std::uint64_t steady_from = 1;

 private:
  void queue_dates();
};

/// What applies to one instant in addition to the model.
struct InstantRules {
  /// The instants that `@stutter` adds, to which no constraint applies, are not counted.
  std::uint64_t instant = 1;
  InstantScenario scenario;
  std::vector<TeslPolicy> policies;
  /// The clocks that the directive `@run until` names. A tick of one of them ends the run.
  ClockIds until;
  /// The scenario comes from a recorded trace. Its tags may be printed doubles, so a value that differs from
  /// them only by rounding agrees with them.
  bool is_from_trace = false;
  bool omits_later_dates = false;  ///< See `TeslModel::date_queues`.

  /// Returns a tag of the scenario with its rounding error.
  Ball given_tag(const ClockInfo& clock, const Rational& tag) const;
  bool is_asap() const { return !policies.empty() && policies.front() == TeslPolicy::Asap; }
};

}  // namespace assay::tesl
