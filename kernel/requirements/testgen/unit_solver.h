#pragma once

#include "kernel/requirements/testgen/mcdc_conditions.h"

/// Finds the inputs of unit tests, by Z3 and by a local search on branch distances (see
/// reachability/branch_distance.h). The *goal* of a test is a condition that must hold where one decision is
/// evaluated. mcdc_conditions.h defines decisions and condition vectors.
namespace assay::testgen {

/// The code that a unit test runs: a call of a module, or a tick of an instance. Its decisions share it.
struct TestedUnit {
  TestedUnit(const InstrumentedModel& instrumented, ir::ProcedureId procedure,
             const reachability::FactIndex& facts);

  ir::Block code;
  reachability::Footprint footprint;
  double operations;  ///< The cost of running the code once.
};

ir::ProcedureId unit_of(const InstrumentedModel& instrumented, const InstrumentedModel::Owner& owner);

/// Finds states from which a module call or a tick reaches a goal at one of its decisions. Z3 proposes a
/// state, and the interpreter checks it. If rounding or numerical integration makes the proposal miss the
/// goal, a local search repairs it.
class UnitSolver {
 public:
  /// A start state, including the values of the draws, and the condition vector that it gives.
  struct UnitTestInput {
    ir::State state;
    ConditionVector vector;
  };

  struct UnitSolverResult {
    std::optional<UnitTestInput> input;
    bool is_impossible = false;
  };

  /// The states stay within the ranges, and in the mode to which the decision belongs.
  UnitSolver(const TestBinding& binding, const smt::ScannedModel& scanned, const Decision& decision,
             const TestedUnit& unit, std::vector<ir::Range> ranges, const smt::SolverBudget& solver_budget);

  /// It returns an input that ends in a fault only if it finds no other.
  UnitSolverResult find(const reachability::ReachabilityGoal& reach_goal);
  bool is_impossible(const reachability::ReachabilityGoal& reach_goal);
  bool is_met_by(const reachability::ReachabilityGoal& reach_goal, const UnitTestInput& input) {
    return score_state(reach_goal, input.state).distance == 0;
  }
  /// Runs the code from the input, and returns a test that expects the values that the code has written.
  TestCase record(const UnitTestInput& input);

 private:
  struct CandidateScore {
    bool is_invalid = true;  ///< The code faults, or the state violates `Footprint::facts`.
    double distance = ir::infinity;
    ConditionVector vector;

    bool is_better_than(const CandidateScore& other) const {
      return std::tie(is_invalid, distance) < std::tie(other.is_invalid, other.distance);
    }
    bool is_solution() const { return !is_invalid && distance == 0; }
  };

  bool run(ir::StateView state);
  CandidateScore score_state(const reachability::ReachabilityGoal& reach_goal, ir::StateView state,
                             bool flips_decision = false);
  ir::State guess_from(const std::optional<smt::ReachabilitySolver::ProbeSolution>& solution) const;
  std::optional<UnitTestInput> local_search(const reachability::ReachabilityGoal& reach_goal,
                                            ir::State state);
  bool secant_step(const reachability::ReachabilityGoal& reach_goal, ir::VarId id, ir::State& state,
                   CandidateScore& best);
  void perturb(ir::State& state, const std::vector<ir::VarId>& variables, double fraction);
  ir::Value clamp_to_domain(ir::VarId id, ir::Value value) const;
  bool is_outcome_observable(const reachability::ReachabilityGoal& reach_goal, ir::StateView state);
  smt::ReachabilitySolver& solver_for(reachability::FlowAbstraction flows);

  const TestBinding& binding_;
  const smt::ScannedModel& scanned_;
  const ir::Model& model_;
  const Decision& decision_;
  smt::SolverBudget solver_budget_;
  const ir::Block& code_;
  const reachability::Footprint& footprint_;
  std::vector<ir::Range> ranges_;
  std::vector<ir::VarId> free_variables_;
  std::map<reachability::FlowAbstraction, smt::ReachabilitySolver> solvers_;
  reachability::BlockRunner runner_;
  simulation::RandomStream random_{0, 0};
  double max_evaluations_, evaluations_left_ = 0;
  bool may_fault_ = false;
};

}  // namespace assay::testgen
