#pragma once

#include <set>

#include "kernel/tesl/ball.h"
#include "kernel/tesl/script.h"

/// Chooses the variables that represent tags. A TESL run is a sequence of *instants*, and a clock's *tag* is
/// its numeric value at one instant. A *tag relation* is an equation between tags. Clocks that are tied by an
/// increasing affine relation share one variable, so most relations need no solving during a step. For
/// example, after `tag relation ms = 1000 * s`, both clocks are in one *group*, and their tags are `x` and
/// `x / 1000` for the group's variable x.
///
/// The *script* is the parsed TESL file, and not the IR's Script. A clock is a *time scale* if it is declared
/// as an `int-clock` or a `rational-clock`, or if a constraint measures time on it. Its tags are then called
/// *dates*. For example, the Sporadic constraint `b sporadic 2.5 on t` requires b to tick when t has the date
/// 2.5.
namespace assay::tesl {

/// A statement whose constraints are in force.
struct ActiveConstraint {
  std::uint32_t statement;
  std::uint64_t since;  ///< The first instant to which it applies.

  bool operator==(const ActiveConstraint&) const = default;
};

/// Says which constraints of the script are in force, and what else the solver needs of the clocks. A worker
/// that has the script can compile the constraints from this alone.
///
/// A *scenario* is a directive or a line of a recorded trace that gives some ticks and tags of one instant. A
/// *policy* is a rule that says which of the possible next instants the solver keeps.
struct ConstraintSet {
  std::vector<ActiveConstraint> constraints;
  std::set<ClockId> given_tag_clocks;    ///< Their tags may be given by a scenario, or needed by a policy.
  std::set<ClockId> equated_tag_clocks;  ///< A scenario may equate their tags with other tags.
  std::set<ClockId> never_free_clocks;   ///< Their ticks are always decided, and never left free.

  bool operator==(const ConstraintSet&) const = default;
};

using TagGroupId = std::uint32_t;

/// Clocks whose tags are tied by increasing affine relations, and which therefore share one variable.
struct TagGroup {
  /// The variable is scaled so that it is an integer exactly when all integer clocks have integer tags.
  bool is_integer = false;
  /// Some clock of the group is a time scale. The solver then tracks the group with a *zone*: a set of bounds
  /// on the differences between points in time.
  bool has_zone = false;
  bool never_decreases = false;
  bool is_in_equations = false;  ///< It occurs in equations that each step must solve.
  /// Its absolute value matters, so its zone must measure from time 0.
  bool needs_origin = false;
  std::uint64_t max_lag = 0;  ///< The number of instants for which those equations look back on it.
};

/// The tag of a clock is `factor` * x + `offset`, where x is the variable of its group.
struct TagMapping {
  TagGroupId group;
  Rational factor = 1, offset;

  Rational variable_at(const Rational& tag) const { return (tag - offset) / factor; }
  /// A Ball is a rational `value` with a bound, `radius`, on its rounding error.
  Ball variable_at(const Ball& tag) const {
    return {variable_at(tag.value), tag.is_exact() ? 0 : tag.radius / std::abs(factor.to_double())};
  }
};

struct TagEquation {
  const TagRelation* relation;
  ActiveConstraint source;
  /// The equation only defines a tag that nothing else reads, so solving it can wait until a run is
  /// displayed.
  bool is_display_only = false;
};

/// The tag variables of a ConstraintSet, and the equations among them.
struct TagLayout {
  TagLayout(const TeslScript& script, const ConstraintSet& constraint_set);

  std::vector<TagGroup> groups;
  /// Indexed by clock. Empty for a clock without numeric tags.
  std::vector<std::optional<TagMapping>> mappings;
  std::vector<TagEquation> equations;  ///< The relations that grouping did not eliminate.
  /// The tags of some integer clocks can never all be integers.
  bool is_unsatisfiable = false;
};

}  // namespace assay::tesl
