#pragma once

#include <string>

#include "kernel/logic/search_problem.h"
#include "kernel/smc/stats/proportion_bounds.h"

/// The result of a verification task: its verdict, its witness, and the reason if the verdict is unknown.
///
/// A *task* is one search or one probability to sample, and a *leaf* is the part of a task that a worker
/// computes as one unit. A *witness* is the example or counterexample that a search finds. The *hypothesis*
/// is the conjunction of the assumptions. A *fault* is a run-time error of the model, which ends the run. A
/// property's *trigger* is the condition that makes it apply, such as the `a` in `whenever a then b`.
namespace assay::verify {

using logic::SearchLimit;

// Files store the numeric values of the next four enums.
enum class EngineKind : std::uint8_t { Auto, Explicit, Bmc, Induction, Simulation };
enum class VerificationVerdict : std::uint8_t { Unknown, Holds, Violated };
/// Why a verdict is unknown, if the cause is not a search limit.
enum class UnknownReason : std::uint8_t {
  None,
  Fault,    ///< A run ends in a fault.
  Vacuous,  ///< No run satisfies the hypothesis.
  Error,    ///< The user's input has an error.
};

/// What remains to be shown when the property itself is proved. The search limit was reached while trying to
/// show this.
enum class UnprovedCondition : std::uint8_t {
  None,
  FaultFreedom,  ///< Faults are not ruled out.
  NonVacuity,    ///< No run is shown to satisfy the hypothesis.
};

std::string_view name_of(EngineKind engine);
/// This name is a part of a task's identity.
std::string name_of(EngineKind engine, logic::Arithmetic arithmetic);
std::string_view name_of(VerificationVerdict verdict);

/// The result of one leaf (see verification_task.h), or the merged result of several.
struct VerificationResult {
  VerificationVerdict verdict = VerificationVerdict::Unknown;
  SearchLimit limit = SearchLimit::None;
  UnknownReason unknown_reason = UnknownReason::None;
  EngineKind engine = EngineKind::Auto;
  logic::SearchStatistics statistics;
  bool used_exact_reals = false;
  bool has_deadlock = false;
  UnprovedCondition unproved = UnprovedCondition::None;
  /// If the property holds: whether its trigger is reachable, if that is known.
  std::optional<bool> is_triggered;
  bool is_splittable = false;      ///< The search ran out of memory, but might fit with fewer initial states.
  bool needs_all_workers = false;  ///< The leaf is pending, because one worker's memory is too small.
  std::string message;             ///< A rendered fault or error, or a note about a sample.
  /// A counterexample, an example for `E`, or a run to the fault. It has been replayed in the interpreter.
  std::optional<logic::Witness> witness;
  std::string trace_text;       ///< The witness as text.
  stats::OutcomeCounts counts;  ///< For a sample: the runs that satisfy the hypothesis, or may do so.
  double seconds = 0;
  std::uint64_t parts = 1;  ///< The number of leaves that were merged into it.

  /// Whether the leaf has still to be computed, because its search has not started or was interrupted.
  bool is_pending() const { return limit == SearchLimit::Cancelled; }
  /// Whether more memory or more depth might change the verdict.
  bool is_over_budget() const {
    return limit == SearchLimit::Memory || limit == SearchLimit::Depth || limit == SearchLimit::Spurious;
  }
  /// Says why the verdict is unknown and how much was searched. It is empty for other verdicts.
  std::string reason() const;
};

}  // namespace assay::verify
