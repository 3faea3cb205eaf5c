#pragma once

#include <string>

#include "kernel/logic/problem.h"
#include "kernel/stats/proportion_bounds.h"

/// The result of a verification task: its verdict, its witness, and the reason if the verdict is unknown.
namespace assay::verify {

using logic::Limit;

// Files store the numeric values of the next four enums.
enum class Engine : std::uint8_t { Auto, Explicit, Bmc, Induction, Simulation };
enum class Verdict : std::uint8_t { Unknown, Holds, Violated };
/// Why a verdict is unknown, if the cause is not a search limit.
enum class Hitch : std::uint8_t {
  None,
  Fault,  ///< A run ends in a fault.
  Vacuous,  ///< No run satisfies the hypothesis.
  Error,  ///< The user's input has an error.
};

/// What remains to be shown when the property itself is proved. The search limit was reached while trying to
/// show this.
enum class Shortfall : std::uint8_t {
  None,
  Faults,  ///< Faults are not ruled out.
  Run,  ///< No run is shown to satisfy the hypothesis.
};

std::string_view name_of(Engine engine);
/// This name is a part of a task's identity.
std::string name_of(Engine engine, logic::Arithmetic arithmetic);
std::string_view name_of(Verdict verdict);

/// The result of one leaf.
struct Outcome {
  Verdict verdict = Verdict::Unknown;
  Limit limit = Limit::None;
  Hitch hitch = Hitch::None;
  Engine engine = Engine::Auto;
  logic::Coverage coverage;
  bool rests_on_reals = false;
  bool has_deadlock = false;
  Shortfall shortfall = Shortfall::None;
  /// If the property holds: whether its trigger is reachable, if that is known.
  std::optional<bool> is_triggered;
  bool is_splittable = false;  ///< It ran out of memory, and fewer initial states might fit.
  std::string remark;  ///< A rendered fault or error, or a note about a sample.
  /// A counterexample, an example for `E`, or a run to the fault. It has been replayed in the interpreter.
  std::optional<logic::Witness> witness;
  std::string story;  ///< The witness as text.
  stats::Counts counts;  ///< For a sample: the runs that satisfy the hypothesis, or may do so.
  double seconds = 0;
  std::uint64_t parts = 1;  ///< The number of leaves that were merged into it.

  bool is_pending() const { return limit == Limit::Cancelled; }
  /// Whether more memory or more depth might change the verdict.
  bool is_over_budget() const {
    return limit == Limit::Memory || limit == Limit::Depth || limit == Limit::Spurious;
  }
  /// Says why the verdict is unknown and how much was searched. It is empty for other verdicts.
  std::string reason() const;
};

}  // namespace assay::verify
