#pragma once

#include "kernel/tesl/control.h"

/// The compiled form of a set of TESL constraints, from which successor states are generated.
namespace assay::tesl {

/// What a pending tick asks for, apart from its date. Pending ticks with the same kind and date are merged.
struct Debt {
  Clock target;
  std::optional<GroupId> group;  ///< The group that measures the date, if the tick has a date.
  std::optional<Clock> reset;
  Clock measure;  ///< The clock on whose scale the date is printed.

  bool is_like(const Debt& other) const {
    return target == other.target && group == other.group && reset == other.reset;
  }
};

/// The constraints in force, compiled. It points into the script's constraints, which must outlive it.
struct Model {
  Model(const Script& script, Recipe made_from);

  /// A tick that becomes pending at a known instant, or when a delay starts.
  struct Due {
    std::uint32_t debt;
    Rational offset;  ///< In units of the group's variable, from time 0 or from the start of the delay.
  };

  Recipe recipe;
  std::vector<ClockInfo> clocks;
  Scales scales;
  Control control;
  std::vector<Debt> debts;
  std::multimap<std::uint64_t, Due> sporadics;  ///< Keyed by the instant at which they become pending.
  std::vector<Due> delays;                      ///< Parallel to `control.delay_starts()`.
  std::vector<std::uint32_t> zone_of;           ///< The index of each group's zone, if it has one.
  std::vector<GroupId> islands;                 ///< The groups that have a zone: the time islands.
  bool has_equations = false;                   ///< Whether each step must solve tag equations.
  std::uint64_t settled_from = 1;               ///< From this instant on, all instants have the same rules.
};

/// What applies to one instant in addition to the model.
struct Rules {
  std::uint64_t instant = 1;  ///< Instants of `@stutter` are not counted.
  Scenario scenario;
  std::vector<Policy> policies;
  Clocks until;
  /// The scenario comes from a recorded trace. Its tags may be printed doubles, so a value that differs from
  /// them only by rounding agrees with them.
  bool is_observed = false;

  /// Returns a tag of the scenario with its rounding error.
  Ball given_tag(const ClockInfo& clock, const Rational& tag) const;
  bool is_asap() const { return !policies.empty() && policies.front() == Policy::Asap; }
};

}  // namespace assay::tesl
