#pragma once

#include "kernel/tesl/run.h"

/// CTL model checking of a TESL specification, for `@ctl`. It labels an explicit state graph with fixed
/// points, and uses a three-valued abstraction (may and must edges) where the graph is too large.
///
/// A TESL run is a sequence of *instants*. At each one, a *clock* (an event or a time scale) may *tick*, and
/// may have a numeric value, its *tag*. The atoms of a formula say that a clock ticks. The *script* is the
/// parsed TESL file, and the *model* is the compiled form of its constraints.
namespace assay::tesl {

struct CtlResult {
  std::optional<bool> holds;
  /// A counterexample, as far as a single run can be one. It has only ticks, and no tags.
  std::optional<TeslRun> run;
  std::optional<std::size_t> loop_start;
  std::uint64_t states = 0;
  bool is_vacuous = false;  ///< The specification has no infinite run.

  std::string_view verdict() const {
    if (!holds) return "unknown";
    return *holds ? "holds" : "violated";
  }
};

/// Evaluates the formula at a root before instant 1, where no clock ticks.
///
/// The state graph may be infinite. Where its exploration is cut off, it continues in an abstract graph,
/// which has only the constraints whose state is finite. Abstract edges are may edges, and exact ones are
/// must edges. The formula holds if it is true when every uncertainty is resolved against it. It is violated
/// if it is false when every uncertainty is resolved in its favour.
CtlResult check_ctl(const TeslScript& script, const std::vector<ActiveConstraint>& constraints,
                    const CtlFormula& formula);

}  // namespace assay::tesl
