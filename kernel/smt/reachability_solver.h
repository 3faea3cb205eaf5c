#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <set>

#include "kernel/ir/uniform_draws.h"

/// Symbolic reachability of probes in a block of code, for lint and test generation. A *probe* is an IR
/// statement that marks a place in the code, such as a decision or a transition. Its *site* is its number.
///
/// A *draw* is one random value that the model takes. A *fault* is a run-time error of the model, which ends
/// the run.
namespace assay::smt {

using PartialAssignment = std::vector<std::pair<ir::VarId, ir::Value>>;
/// A goal is reached if any one of its conditions holds when the code passes that condition's probe.
using ReachabilityGoal = std::vector<ir::ProbeCondition>;

/// Limits the work of the solver.
struct SolverBudget {
  double effort = 1;  ///< The limit for one query. An effort of 1 takes about a second.
  const std::atomic<bool>* cancelled = nullptr;
};

/// What all solvers for one model share. A large model has a solver for each of its parts, so none of them
/// should have to scan all of its code. The model may gain expressions, but no statements.
struct ScannedModel {
  explicit ScannedModel(const ir::Model& scanned)
      : model(scanned), uniform_draws(find_uniform_draws(scanned)) {}

  const ir::Model& model;
  std::map<ir::VarId, ir::UniformDraw> uniform_draws;
};

/// Asks Z3 whether a sequence of steps can reach a goal without a fault on the way.
class ReachabilitySolver {
 public:
  struct StartConstraints {
    std::vector<ir::Range> ranges;  ///< The range of each variable before the first step.
    std::vector<ir::ExprId> facts;  ///< Conditions that hold before the first step.
    std::map<ir::ProcedureId, const ir::Block*> substitutes;  ///< Replacements for the bodies of procedures.
  };

  /// A run that Z3 has found: its first state, the values that each step needs, and the condition it reaches.
  struct ProbeSolution {
    struct SolutionStep {
      PartialAssignment draws, inputs;
    };

    ir::State start;
    std::vector<SolutionStep> steps;
    ir::ProbeCondition probe_condition;
    PartialAssignment watched_values;  ///< The values of the variables that the probe watches.
  };

  enum class SolverAnswer : std::uint8_t {
    Confirmed,
    Possible,  ///< Z3 has found a solution, but the callback did not confirm it.
    Impossible,
    Undecided,
  };

  struct SolverReply {
    SolverAnswer answer;
    std::optional<ProbeSolution> solution;  ///< The last solution that was tried.
  };

  /// Whether the last step may fault after it has passed the probe.
  enum class FaultPolicy : bool { AllowLaterFault, ForbidFault };
  /// Says whether the solution really reaches the goal, which the caller checks in the interpreter.
  using ConfirmCallback = std::function<bool(const ProbeSolution&)>;

  ReachabilitySolver(const ScannedModel& scanned, StartConstraints constraints, const SolverBudget& budget);
  ~ReachabilitySolver();

  /// Appends a step. After it, each variable in `fixed_values` must have its given value, and the assumption
  /// must hold.
  void append(const ir::Block& step, const PartialAssignment& fixed_values = {},
              std::optional<ir::ExprId> assumption = {});

  /// Looks for the goal in the last step. The search ends at the first solution that is confirmed.
  SolverReply find(const ReachabilityGoal& goal, FaultPolicy fault_policy, const ConfirmCallback& confirms);

  /// The probes that the last step may pass. It returns nothing if the solver has given up on the steps.
  std::optional<std::set<ir::SiteId>> passable_sites() const;

  /// The effort that has been spent so far.
  double spent() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace assay::smt
