#pragma once

#include "kernel/logic/problem.h"

/// The engines that ask Z3. Its ints are exact and are checked for overflow. Its reals round and overflow
/// as the model's do, unless exact ones are asked for.
namespace assay::smt {

inline constexpr std::uint64_t default_depth = 50;

struct Inquiry {
  const logic::Problem& problem;
  const logic::Budget& budget;
  std::vector<std::pair<ir::VarId, ir::Value>> pins;  ///< Of state 0.
  bool tries_induction;
  logic::Arithmetic arithmetic;
  std::optional<double> effort;  ///< For a search that is only worth a try. About so many seconds.
  /// Whether the interpreter too finds it a witness, and whether it ends in a fault.
  std::function<bool(const logic::Witness&)> confirms, confirms_fault;
};

/// Looks at ever longer runs, until one is a witness, none can be, or induction shows that none will be.
logic::Finding search(const Inquiry& inquiry);

// The next two are about all states in the variables' ranges, whether or not a run comes to them.

/// The values that the tableau's conditions can have together.
struct Letters {
  std::vector<std::vector<bool>> admitted, all;
  bool may_be_too_many = false;  ///< Z3 could not rule some out that floating point may not have.
  logic::Finding effort;         ///< With a limit, some are missing.
};
Letters find_letters(const logic::Problem& problem, logic::Arithmetic arithmetic,
                     const logic::Budget& budget);

/// Its witness is a state that meets the condition and that the problem admits, but that differs from each
/// admitted initial state in some carried variable.
logic::Finding find_false_start(const logic::Problem& problem, ir::ExprId condition,
                                logic::Arithmetic arithmetic, const logic::Budget& budget);

/// Of declarations and assertions in SMT-LIB. Nothing if Z3 gives up, or if it is cancelled, which another
/// thread asks.
std::optional<bool> is_satisfiable(const std::string& script, const std::function<bool()>& is_cancelled);

}  // namespace assay::smt
