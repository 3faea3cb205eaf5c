#pragma once

#include <set>

#include "kernel/tesl/ball.h"
#include "kernel/tesl/script.h"

/// Chooses the variables that represent tags, the numeric values of TESL's clocks (see script.h). Clocks that
/// are tied by an increasing affine relation share one variable, so most tag relations need no solving during
/// a step. For example, after `tag relation ms = 1000 * s`, both clocks are in one *group*, and their tags
/// are x and x / 1000 for the group's variable x.
namespace assay::tesl {

/// A statement whose constraints are in force.
struct ActiveConstraint {
  std::uint32_t statement;
  std::uint64_t since;  ///< The first instant to which it applies.

  bool operator==(const ActiveConstraint&) const = default;
};

/// Describes a model. A worker that has the script can compile the model from this alone.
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
  /// The group measures dates or never decreases, so a Zone tracks it. Such a group is called a *time
  /// island*.
  bool has_zone = false;
  bool never_decreases = false;
  bool is_in_equations = false;  ///< It occurs in equations that each step must solve.
  /// Its absolute value matters, so its zone must keep time 0 as its origin.
  bool needs_origin = false;
  std::uint64_t max_lag = 0;  ///< The number of instants for which those equations look back on it.
};

/// The tag of a clock is `factor` * x + `offset`, where x is the variable of its group.
struct TagMapping {
  TagGroupId group;
  Rational factor = 1, offset;

  Rational variable_at(const Rational& tag) const { return (tag - offset) / factor; }
  Ball variable_at(const Ball& tag) const {
    return {variable_at(tag.value), tag.is_exact() ? 0 : tag.radius / std::abs(factor.to_double())};
  }
};

struct TagEquation {
  const TagRelation* relation;
  ActiveConstraint source;
  /// The equation only defines a quantity that nothing else reads, so solving it can wait until a run is
  /// displayed.
  bool is_display_only = false;
};

/// The tag variables of a specification, and the equations among them.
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
