#pragma once

#include "kernel/tesl/codec.h"
#include "kernel/tesl/cubes.h"
#include "kernel/tesl/scales.h"

/// The discrete part of a TESL specification: which clocks may tick together, given what has ticked before.
/// The part about tags and dates is in timing_state.h.
namespace assay::tesl {

/// Encodes the constraints on ticks as propositional clauses over one instant. The control state consists of
/// the counters and bits that the constraints carry from one instant to the next. It is stored as bytes, and
/// the clauses read it through extra variables called flags.
class Control {
 public:
  /// A time delay, with the variables that describe it at the instant when its source ticks.
  struct Start {
    const TimeDelay* delay;
    Clock starts;
    std::optional<Clock> is_met_at_once;  ///< Only for a delay of zero.
  };
  /// Under the policy `asap`, a clock whose ticks only serve to precede other ticks may get a tick at an
  /// earlier instant. `variable` is true at the instant that needs such a tick.
  struct Loan {
    Clock clock, variable;
  };

  Control(const Script& script, const Recipe& recipe);

  const Clauses& clauses() const { return clauses_; }
  const std::vector<Start>& starts() const { return starts_; }
  const std::vector<Loan>& loans() const { return loans_; }

  std::string initial() const;
  /// Resets `cube` and assigns its flags from the control state at the start of `state`. Returns the length
  /// of that control state in bytes.
  std::size_t raise_flags(std::string_view state, std::uint64_t instant, bool lends, Cube& cube) const;
  /// Writes the control state that follows `cube`. `given` is the cube before any choice was made: if a
  /// scenario makes a clock absent there, this instant cannot get a retroactive tick of it later.
  void advance(std::string_view state, const Cube& cube, const Cube& given, bool lends, Writer& next) const;
  /// Projects a control state onto `subset`, which has only some of these constraints and no retroactive
  /// ticks.
  std::string projected(std::string_view state, const Control& fewer) const;
  /// Whether a `kills` constraint has killed the clock, at the instant of `cube` or before.
  bool is_dead(const Cube& cube, Clock clock) const;

 private:
  /// A constraint that carries state from one instant to the next.
  struct Part {
    const Constraint* constraint;
    std::optional<Clock> is_active;
    Clock flag;  // The first of its consecutive flags.
    std::optional<Clock> loan;
  };

  void add(const Constraint& constraint, std::optional<Clock> is_active);
  void find_loans(const Script& script, const Recipe& recipe);

  Clauses clauses_;
  std::vector<Part> parts_;
  std::vector<Start> starts_;
  std::vector<Loan> loans_;
  // For each instant at which constraints come into force, the flag that activates them.
  std::map<std::uint64_t, Clock> beginnings_;
};

}  // namespace assay::tesl
