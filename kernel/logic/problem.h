#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "kernel/ir/uniform.h"
#include "kernel/logic/clause.h"
#include "kernel/logic/tableau.h"

/// What is asked of an exhaustive engine, and what it answers.
namespace assay::logic {

enum class Origin : bool {
  Initial,
  Anywhere,  ///< State 0 has any values in the variables' ranges, but no fault.
};

/// What a proof takes the model's reals for. Stored in files by number.
enum class Arithmetic : std::uint8_t {
  Float,  ///< What they are: they round and overflow.
  Real,   ///< Exact ones, which no run computes with.
};

/// Is there a run of the model that meets the hypothesis and the goal? All draws are free. A run that ends in
/// a fault counts if the goal is met by then, and the hypothesis not yet refuted.
struct Problem {
  /// A model without a script is given one. Throws InputError.
  Problem(ir::Model subject, const Clause& assumed, const Clause& sought, Origin from = Origin::Initial);

  ir::Block start() const { return {{ir::Call{model.script->start}}}; }
  ir::Block step() const { return history.advance + ir::Block{{ir::Call{model.script->step}}}; }
  bool speaks_of_fault() const { return tableau[tableau.goal()].speaks_of_fault; }

  ir::Model model;
  Origin origin;
  History history;                        ///< It starts after the script has, even if that faults.
  std::optional<ir::ExprId> is_deadlock;  ///< If the model had moves.
  Formula hypothesis, goal;
  ir::ExprId admits;  ///< The part of the hypothesis that is about state 0 alone. The tableau has the rest.
  Tableau tableau;
  std::vector<ir::VarId> observed;  ///< What the hypothesis and the goal read.
  std::vector<ir::VarId> carried;   ///< With the obligations, these settle all that a run can do next.
  std::vector<ir::UniformInput> uniform_inputs;
  bool may_fault = false;
  bool rounds = false;  ///< It has an operation on reals that is not exact.
};

/// Which initial states a search begins with.
struct Roots {
  std::vector<ir::Value> values;  ///< Of the variables that it was told would be pinned.
  /// For the explicit engine: those whose hash leaves the remainder `share` of `shares`.
  std::uint64_t share = 0, shares = 1;
  bool is_only_first = false;
};

struct Witness {
  /// What leads to each state, the first included. From Origin::Anywhere, that is the state itself.
  std::vector<ir::Choices> steps;
  /// For an endless run: the steps from this one on repeat for ever. It is never the first.
  std::optional<std::size_t> loop_start;
  /// By step, a value for each of the problem's uniform inputs, in place of what its draw gives. Without
  /// them, the draws count.
  std::vector<std::vector<ir::Value>> inputs;
};

/// Why an engine stopped short. Stored in files by number.
enum class Limit : std::uint8_t {
  None,
  Memory,
  Depth,
  Cancelled,
  Solver,     ///< It gave up.
  Spurious,   ///< Its witnesses do not replay.
  Unbounded,  ///< A variable takes ever new values.
  Rounding,   ///< There is a proof with exact reals, but none was found with rounding.
  Trial,      ///< It was only to be tried, and nothing was found.
};

struct Coverage {
  std::uint64_t initial_states = 0, states = 0, transitions = 0;  ///< Of the explicit engine.
  std::uint64_t depth = 0;  ///< No run of fewer steps than this is a finite witness.
};

struct Finding {
  std::optional<Witness> witness;
  std::optional<Witness> fault;      ///< A run whose fault leaves the goal open.
  Limit limit = Limit::None;         ///< With none and no witness, there is no witness.
  bool has_seen_all_faults = false;  ///< Also later than the goal looks, unless that speaks of them.
  bool has_deadlock = false;
  bool rests_on_reals = false;  ///< Exact ones stood in for floating point.
  std::optional<ir::VarId> unbounded;
  Coverage coverage;
};

struct Budget {
  std::uint64_t memory;                ///< In bytes.
  std::optional<std::uint64_t> depth;  ///< In steps.
  const std::atomic<bool>* cancelled;
  std::function<void(const Coverage&)> report = [](const Coverage&) {};

  bool is_cancelled() const { return cancelled->load(std::memory_order_relaxed); }
};

}  // namespace assay::logic
