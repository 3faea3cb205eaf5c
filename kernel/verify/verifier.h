#pragma once

#include "kernel/verify/task.h"

namespace assay::verify {

/// That every run of the model which meets the hypothesis has the property, or that some run does.
struct Conjecture {
  SharedModel model;
  logic::Clause hypothesis, property;
  bool is_existential = false;
  Engine engine = Engine::Auto;
  std::vector<ir::VarId> pinned;  ///< Each part gives them their initial values.
  logic::Origin origin = logic::Origin::Initial;
  /// Whether "holds" is withheld if a run faults and the property does not speak of that, or if there is no
  /// run.
  bool is_wary = true;

  /// For a model with moves, which has no fault of its own: the variable by which the clauses speak of one.
  std::optional<ir::VarId> fault;
  std::optional<std::uint64_t> depth;  ///< If it is known to need just that much, whatever the budget is.

  /// The search for what would settle it. Throws InputError.
  logic::Problem problem() const;
};

/// Throws InputError, also for an explicit search of what is plainly infinite.
std::unique_ptr<Task> make_verifier(Conjecture conjecture);

}  // namespace assay::verify
