#pragma once

#include "kernel/tesl/control_automaton.h"

/// The compiled form of a set of TESL constraints, from which successor states are generated.
namespace assay::tesl {

/// What a pending tick asks for, apart from its date. Pending ticks with the same kind and date are merged.
struct PendingTickKind {
  ClockId target;
  std::optional<TagGroupId> group;  ///< The group that measures the date, if the tick has a date.
  std::optional<ClockId> reset;
  ClockId measuring_clock;  ///< The clock on whose scale the date is printed.

  bool is_equivalent_to(const PendingTickKind& other) const {
    return target == other.target && group == other.group && reset == other.reset;
  }
};

/// The constraints in force, compiled. It points into the script's constraints, which must outlive it.
struct TeslModel {
  TeslModel(const TeslScript& script, ConstraintSet constraints);

  /// A tick that becomes pending at a known instant, or when a delay starts.
  struct ScheduledTick {
    std::uint32_t kind;
    Rational offset;  ///< In units of the group's variable, from time 0 or from the start of the delay.
  };

  ConstraintSet constraint_set;
  std::vector<ClockInfo> clocks;
  TagLayout tag_layout;
  ControlAutomaton control;
  std::vector<PendingTickKind> tick_kinds;
  std::multimap<std::uint64_t, ScheduledTick>
      sporadics;                       ///< Keyed by the instant at which they become pending.
  std::vector<ScheduledTick> delays;   ///< Parallel to `control.delay_starts()`.
  std::vector<std::uint32_t> zone_of;  ///< The index of each group's zone, if it has one.
  std::vector<TagGroupId> islands;     ///< The groups that have a zone: the time islands.
  bool has_equations = false;          ///< Whether each step must solve tag equations.
  std::uint64_t steady_from = 1;       ///< From this instant on, all instants have the same rules.
};

/// What applies to one instant in addition to the model.
struct InstantRules {
  std::uint64_t instant = 1;  ///< Instants of `@stutter` are not counted.
  InstantScenario scenario;
  std::vector<TeslPolicy> policies;
  ClockIds until;
  /// The scenario comes from a recorded trace. Its tags may be printed doubles, so a value that differs from
  /// them only by rounding agrees with them.
  bool is_from_trace = false;

  /// Returns a tag of the scenario with its rounding error.
  Ball given_tag(const ClockInfo& clock, const Rational& tag) const;
  bool is_asap() const { return !policies.empty() && policies.front() == TeslPolicy::Asap; }
};

}  // namespace assay::tesl
