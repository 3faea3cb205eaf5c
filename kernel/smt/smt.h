#pragma once

#include "kernel/logic/search_problem.h"

/// The interface of the SMT engines, which use Z3: bounded model checking (BMC), k-induction, and queries
/// about arbitrary states. Ints are mathematical integers with overflow checks. Reals round and overflow as
/// they do in the model, unless exact reals are requested.
namespace assay::smt {

inline constexpr std::uint64_t default_depth = 50;

/// The input of `search`. A *witness* is a run that satisfies a search problem's *hypothesis* (the
/// assumptions) and its *goal* (usually the negated property). A *fault* is a run-time error of the model,
/// which ends the run.
struct BmcProblem {
  const logic::SearchProblem& problem;
  const logic::SearchBudget& budget;
  std::vector<std::pair<ir::VarId, ir::Value>> fixed_values;  ///< Values that variables must have in state 0.
  bool tries_induction;
  logic::Arithmetic arithmetic;
  std::optional<double> effort;  ///< If it is set, it limits the search to about this many seconds.
  /// These replay a candidate in the interpreter. The first says whether it is a witness, and the second
  /// whether it ends in a fault.
  std::function<bool(const logic::Witness&)> confirms, confirms_fault;
};

/// Searches at increasing depth, until it finds a witness, no longer run exists, or k-induction proves that
/// there is no witness.
logic::SearchResult search(const BmcProblem& task);

// The next two functions are about all states within the variables' ranges, whether reachable or not.

/// A *letter* is a combination of truth values for the atomic conditions of the problem's formulas. `initial`
/// lists the letters of the states that satisfy the initial constraint, and `all` those of all states.
struct FeasibleLetters {
  std::vector<std::vector<bool>> initial, all;
  bool may_be_spurious = false;  ///< Some letters may be impossible in floating point.
  logic::SearchResult result;    ///< If it has a limit, some letters are missing.
};
FeasibleLetters find_letters(const logic::SearchProblem& problem, logic::Arithmetic arithmetic,
                             const logic::SearchBudget& budget);

/// Searches for a state that satisfies the condition and the initial constraint, but differs from every
/// initial state that satisfies that constraint. Only the *carried* variables are compared, which are those
/// that a later step may read. The witness is that state.
logic::SearchResult find_non_initial_state(const logic::SearchProblem& problem, ir::ExprId condition,
                                           logic::Arithmetic arithmetic, const logic::SearchBudget& budget);

/// Checks a script of SMT-LIB declarations and assertions. Returns nothing if Z3 gives up or is cancelled.
/// `is_cancelled` is called from another thread.
std::optional<bool> is_satisfiable(const std::string& script, const std::function<bool()>& is_cancelled);

}  // namespace assay::smt
