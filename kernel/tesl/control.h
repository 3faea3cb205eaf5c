#pragma once

#include "kernel/tesl/codec.h"
#include "kernel/tesl/cubes.h"
#include "kernel/tesl/scales.h"

namespace assay::tesl {

/// The constraints as far as they are about ticks: the clauses of an instant, and the counters and bits that
/// go from one instant to the next. Those are bytes here, and the clauses see them as flags.
class Control {
 public:
  /// A time delay, and the variables that say what becomes of it in its first instant.
  struct Start {
    const TimeDelay* delay;
    Clock starts;
    std::optional<Clock> is_met_at_once;  ///< For a delay of zero.
  };
  /// Under `asap`, a clock that only precedes others may be given a tick in the past. Its variable says that
  /// it is.
  struct Loan {
    Clock clock, variable;
  };

  Control(const Script& script, const Recipe& recipe);

  const Clauses& clauses() const { return clauses_; }
  const std::vector<Start>& starts() const { return starts_; }
  const std::vector<Loan>& loans() const { return loans_; }

  std::string initial() const;
  /// The flags of a state. Returns the state's length.
  std::size_t raise_flags(std::string_view state, std::uint64_t instant, bool lends, Cube& cube) const;
  /// `given` is the cube before any choice, in which a scenario may forbid a tick in the past.
  void advance(std::string_view state, const Cube& cube, const Cube& given, bool lends, Writer& next) const;
  /// The state as another control has it, which has some of these constraints and no loans.
  std::string projected(std::string_view state, const Control& fewer) const;
  /// Whether the cube has it killed.
  bool is_dead(const Cube& cube, Clock clock) const;

 private:
  /// A constraint with a state.
  struct Part {
    const Constraint* constraint;
    std::optional<Clock> is_active;
    Clock flag;  // The first of them.
    std::optional<Clock> loan;
  };

  void add(const Constraint& constraint, std::optional<Clock> is_active);
  void find_loans(const Script& script, const Recipe& recipe);

  Clauses clauses_;
  std::vector<Part> parts_;
  std::vector<Start> starts_;
  std::vector<Loan> loans_;
  std::map<std::uint64_t, Clock> beginnings_;  // By instant: the flag of the constraints that begin there.
};

}  // namespace assay::tesl
