#pragma once

#include "kernel/testgen/rig.h"

/// What sequences are to do.
namespace assay::testgen {

/// How many of the anatomy's queries are of each kind, in this order.
struct Wishes {
  std::size_t goals = 0, invariants = 0, assumptions = 0;
};

struct Goal {
  enum class Kind : std::uint8_t {
    Required,   ///< If it is missed, that is told.
    Invariant,  ///< The nearest run is taken.
    Welcome,    ///< A run that meets it is taken.
    Waypoint,   ///< It only guides.
  };

  Kind kind;
  std::string what;
  reach::Target target;
  std::optional<std::size_t> module;
};

struct Errand {
  reach::Terrain terrain;
  std::vector<Goal> goals;
  bool is_for_coverage;
};

/// With no goal or invariant of the user's, all modes, transitions, guards and conditions. Adds probes.
/// Throws InputError.
Errand plan_errand(Anatomy& anatomy, const Wishes& wishes);

}  // namespace assay::testgen
