#pragma once

#include "kernel/tesl/control.h"

namespace assay::tesl {

/// What an owed tick is of. Ticks of one debt and one date are one.
struct Debt {
  Clock target;
  std::optional<GroupId> group;  ///< That measures its date, if it has one.
  std::optional<Clock> reset;
  Clock measure;  ///< For showing its date.

  bool is_like(const Debt& other) const {
    return target == other.target && group == other.group && reset == other.reset;
  }
};

/// The constraints in force, compiled. It points into the script's constraints, which must outlive it.
struct Model {
  Model(const Script& script, Recipe made_from);

  /// A debt that is incurred at a known instant, or by a delay that starts.
  struct Due {
    std::uint32_t debt;
    Rational offset;  ///< In its group's variable: from time 0, or from the start.
  };

  Recipe recipe;
  std::vector<ClockInfo> clocks;
  Scales scales;
  Control control;
  std::vector<Debt> debts;
  std::multimap<std::uint64_t, Due> sporadics;  ///< By the instant from which they are owed.
  std::vector<Due> delays;                      ///< As the control's starts.
  std::vector<std::uint32_t> zone_of;           ///< By group, if it has one.
  std::vector<GroupId> islands;                 ///< The groups that do.
  bool has_equations = false;                   ///< For a step to solve.
  std::uint64_t settled_from = 1;               ///< From this instant on, all instants have the same rules.
};

/// What holds of one instant, besides the model.
struct Rules {
  std::uint64_t instant = 1;  ///< Those of `@stutter` do not count.
  Scenario scenario;
  std::vector<Policy> policies;
  Clocks until;
  /// The scenario is from a trace. Its tags may be doubles as they are printed, and what differs from them
  /// only by rounding agrees with them.
  bool is_observed = false;

  /// A tag of the scenario, with its rounding error.
  Ball given_tag(const ClockInfo& clock, const Rational& tag) const;
  bool is_asap() const { return !policies.empty() && policies.front() == Policy::Asap; }
};

}  // namespace assay::tesl
