#pragma once

#include <string>

#include "kernel/logic/problem.h"
#include "kernel/stats/proportion_bounds.h"

namespace assay::verify {

using logic::Limit;

// These four are stored in files by number.
enum class Engine : std::uint8_t { Auto, Explicit, Bmc, Induction, Simulation };
enum class Verdict : std::uint8_t { Unknown, Holds, Violated };
/// Why a verdict is unknown, if no limit is to blame.
enum class Hitch : std::uint8_t {
  None,
  Fault,    ///< A run ends in one.
  Vacuous,  ///< No run meets the hypothesis.
  Error,    ///< The input is at fault.
};

/// What a property that is proved still lacks, for want of budget. The limit was met only in looking for
/// that.
enum class Shortfall : std::uint8_t {
  None,
  Faults,  ///< They are not ruled out.
  Run,     ///< None is shown to meet the hypothesis.
};

std::string_view name_of(Engine engine);
/// For the essence of a task.
std::string name_of(Engine engine, logic::Arithmetic arithmetic);
std::string_view name_of(Verdict verdict);

/// What came of one leaf.
struct Outcome {
  Verdict verdict = Verdict::Unknown;
  Limit limit = Limit::None;
  Hitch hitch = Hitch::None;
  Engine engine = Engine::Auto;
  logic::Coverage coverage;
  bool rests_on_reals = false;
  bool has_deadlock = false;
  Shortfall shortfall = Shortfall::None;
  std::optional<bool> is_triggered;  ///< Of a property that holds and has a trigger, if that is known.
  bool is_splittable = false;        ///< It is out of memory, and fewer initial states might fit.
  std::string remark;                ///< A fault or an error, rendered, or else a note on a sample.
  /// A counterexample, an example for `E`, or the way to the fault. It has been replayed.
  std::optional<logic::Witness> witness;
  std::string story;     ///< That run in words.
  stats::Counts counts;  ///< Of a sample: the runs that meet the hypothesis, or may.
  double seconds = 0;
  std::uint64_t parts = 1;  ///< How many leaves it took.

  bool is_pending() const { return limit == Limit::Cancelled; }
  /// Whether more memory or depth might change it.
  bool is_over_budget() const {
    return limit == Limit::Memory || limit == Limit::Depth || limit == Limit::Spurious;
  }
  /// Why it is unknown, and what was covered. Empty if it is not.
  std::string reason() const;
};

}  // namespace assay::verify
