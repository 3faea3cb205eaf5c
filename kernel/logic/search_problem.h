#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "kernel/ir/uniform_draws.h"
#include "kernel/logic/annotated_formula.h"
#include "kernel/logic/tableau.h"

/// The input and the output of the exhaustive engines (explicit-state search and SMT). Each searches for a
/// witness: a run that satisfies a hypothesis and a goal. To verify a property, the goal is its negation.
namespace assay::logic {

enum class SearchOrigin : bool {
  Initial,
  AnyState,  ///< State 0 may have any values within the variables' ranges, but no fault.
};

/// How a proof interprets the model's reals. Files store the numeric values.
enum class Arithmetic : std::uint8_t {
  Float,  ///< As floating-point numbers, which round and overflow, as in a simulation.
  Real,   ///< As exact mathematical reals, which no run actually uses.
};

/// Throws InputError if the formula is too large, or has time bounds although time is continuous. A model
/// forgets its delays when it is lowered to a script, so this must be checked before.
void check_verifiable(const AnnotatedFormula& annotated, ir::Time time);

/// Asks whether some run satisfies both the hypothesis and the goal. All draws are nondeterministic. A run
/// that ends in a fault counts if it has satisfied the goal by then, and has not violated the hypothesis.
struct SearchProblem {
  /// A model with moves is first lowered to a script. Throws InputError.
  SearchProblem(ir::Model subject, const AnnotatedFormula& assumed, const AnnotatedFormula& sought,
                SearchOrigin from = SearchOrigin::Initial);

  ir::Block start() const { return {{ir::Call{model.script().start}}}; }
  ir::Block step() const { return history.advance + ir::Block{{ir::Call{model.script().step}}}; }
  bool mentions_fault() const { return tableau[tableau.goal()].mentions_fault; }

  ir::Model model;
  SearchOrigin origin;
  HistoryUpdates history;                 ///< Its start runs after the script's start, even if that faults.
  std::optional<ir::ExprId> is_deadlock;  ///< Present if the model had moves.
  Formula hypothesis, goal;
  ir::ExprId
      initial_constraint;  ///< The non-temporal conjuncts of the hypothesis. The tableau has the others.
  Tableau tableau;
  std::vector<ir::VarId> observed;  ///< The variables that the hypothesis and the goal read.
  std::vector<ir::VarId> carried;   ///< These and the obligations determine the possible futures of a run.
  std::vector<ir::UniformInput> uniform_inputs;
  bool may_fault = false;
  bool uses_rounding = false;  ///< Whether some operation on reals is inexact.
};

/// Selects the initial states from which a search starts.
struct InitialStateFilter {
  std::vector<ir::Value> fixed_values;  ///< One for each variable that the engine was told to fix.
  /// The explicit engine takes only the initial states with hash % partition_count == partition.
  std::uint64_t partition = 0, partition_count = 1;
  bool first_state_only = false;
};

/// A run that a search has found. The interpreter can replay it from the results of its draws. A lasso is a
/// run that ends in a loop.
struct Witness {
  /// The draws that lead to each state, including state 0. With SearchOrigin::AnyState, the first entry is
  /// state 0 itself.
  std::vector<ir::DrawValues> steps;
  /// For a lasso, the steps from this index on repeat for ever. It is never 0.
  std::optional<std::size_t> loop_start;
  /// For each step, the values of the problem's uniform inputs. They override the results of the inputs'
  /// draws. If this is empty, the draws are used.
  std::vector<std::vector<ir::Value>> inputs;
};

/// Why an engine stopped without a complete answer. Files store the numeric values.
enum class SearchLimit : std::uint8_t {
  None,
  Memory,
  Depth,
  Cancelled,
  Solver,       ///< The SMT solver gave up.
  Spurious,     ///< The witnesses that were found do not replay in the interpreter.
  Unbounded,    ///< A variable keeps taking new values.
  Rounding,     ///< There is a proof with exact reals, but none was found with floating point.
  QuickSearch,  ///< Only a short search was requested, and it found nothing.
};

struct SearchStatistics {
  std::uint64_t initial_states = 0, states = 0, transitions = 0;  ///< Set by the explicit engine.
  std::uint64_t depth = 0;  ///< There is no finite witness with fewer steps than this.
};

struct SearchResult {
  std::optional<Witness> witness;
  std::optional<Witness> fault;           ///< A run that faults while the goal is still undecided.
  SearchLimit limit = SearchLimit::None;  ///< If it is None and `witness` is empty, no witness exists.
  /// Whether the search covered all faults. Unless the goal mentions `fault`, that includes the faults after
  /// the last step on which the goal depends.
  bool has_seen_all_faults = false;
  bool has_deadlock = false;
  bool used_exact_reals = false;  ///< Exact reals were used in place of floating point.
  std::optional<ir::VarId> unbounded_variable;
  SearchStatistics statistics;
};

struct SearchBudget {
  std::uint64_t memory;                ///< In bytes.
  std::optional<std::uint64_t> depth;  ///< In steps.
  const std::atomic<bool>* cancelled;
  std::function<void(const SearchStatistics&)> report_progress = [](const SearchStatistics&) {};

  bool is_cancelled() const { return cancelled->load(std::memory_order_relaxed); }
};

}  // namespace assay::logic
