#pragma once

#include <set>

#include "kernel/tesl/ball.h"
#include "kernel/tesl/script.h"

namespace assay::tesl {

/// A constraint that is in force.
struct Enactment {
  std::uint32_t statement;
  std::uint64_t since;  ///< Its first instant.

  bool operator==(const Enactment&) const = default;
};

/// What a model is made from. A worker that has the script needs no more.
struct Recipe {
  std::vector<Enactment> constraints;
  std::set<Clock> dated;    ///< Their tags may be given, or asked for by a policy.
  std::set<Clock> related;  ///< Their tags may be said to equal others.
  std::set<Clock> watched;  ///< They are never left free.

  bool operator==(const Recipe&) const = default;
};

using GroupId = std::uint32_t;

/// Clocks whose tags are tied by rising affine relations, and so are one variable.
struct Group {
  bool is_integer = false;  ///< The variable is scaled so that just its whole values make all int tags whole.
  bool has_zone = false;    ///< It measures dates, or never decreases: it is a time island.
  bool never_decreases = false;
  bool is_in_equations = false;  ///< In those that a step must solve.
  bool needs_origin = false;
  std::uint64_t memory = 0;  ///< How many instants those look back on it.
};

/// A clock's tag is `factor` times its group's variable, plus `offset`.
struct Placing {
  GroupId group;
  Rational factor = 1, offset;

  Rational variable_at(const Rational& tag) const { return (tag - offset) / factor; }
  Ball variable_at(const Ball& tag) const {
    return {variable_at(tag.value), tag.is_exact() ? 0 : tag.radius / std::abs(factor.to_double())};
  }
};

struct Equation {
  const Relation* relation;
  Enactment enactment;
  /// It only gives a value to a quantity that nothing else reads, and so can wait until a run is shown.
  bool is_for_show = false;
};

/// The tags of a specification.
struct Scales {
  Scales(const Script& script, const Recipe& recipe);

  std::vector<Group> groups;
  std::vector<std::optional<Placing>> placings;  ///< By clock, if it has numbers for tags.
  std::vector<Equation> equations;               ///< Those that no group stands for.
  bool is_impossible = false;                    ///< Some int tags cannot all be whole.
};

}  // namespace assay::tesl
