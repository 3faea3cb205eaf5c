#pragma once

#include "kernel/logic/search_problem.h"
#include "kernel/simulation/simulator.h"
#include "kernel/support/diagnostic.h"

/// Replays a witness in the interpreter and evaluates the formulas on it, so that no engine has to be
/// trusted.
///
/// A *witness* is a run that satisfies a search problem's *hypothesis* (the assumptions) and its *goal*
/// (usually the negated property). A *fault* is a run-time error of the model, which ends the run. A *history
/// variable* holds a past value that a formula reads. A variable is *carried* if a later step may read it.
namespace assay::verify {

/// A run that the interpreter makes from a list of *choices*, which are the results of the model's random
/// draws. It is independent of the engine that found them: whatever the choices are, this is a real run of
/// the model.
class ReplayedRun {
 public:
  struct ReplayedStep {
    ir::State state;
    ir::DrawValues choices;
    std::optional<ir::ActionId> action;
  };

  /// `model` is the model from which the problem was made. Both must outlive the run.
  ReplayedRun(const ir::Model& model, const logic::SearchProblem& problem, const logic::Witness& witness);
  /// `relevant` is the result of `carried_variables_in_cone`: the variables whose values must repeat to close
  /// a loop. This overload is for callers that replay many lassos of one problem.
  ReplayedRun(const ir::Model& model, const logic::SearchProblem& problem, const logic::Witness& witness,
              const std::vector<ir::VarId>& relevant);
  /// Creates a run with no states, which the caller extends with `take_step`.
  ReplayedRun(const ir::Model& model, const logic::SearchProblem& problem)
      : model_(model), problem_(problem) {}

  /// Values that take the place of random ones, indexed by variable. A uniformly drawn input gets its value
  /// directly. Any other draw yields its value only if that is in the support of its distribution.
  using InputOverrides = std::span<const std::optional<ir::Value>>;
  /// Adds one state. The first call computes state 0. The draws that have no override take their results from
  /// `choices`, in order. After a fault, this does nothing.
  void take_step(const ir::DrawValues& choices, InputOverrides overrides);

  const std::vector<ReplayedStep>& steps() const { return steps_; }
  /// The number of steps, plus the number of loop iterations in them.
  double work() const { return static_cast<double>(steps_.size()) + iterations_; }
  /// For a lasso, the index of the state that follows the last one.
  std::optional<std::size_t> loop_start() const { return loop_start_; }
  /// The fault that ends the run, if any. A model of guarded commands has no faults, so there it is an error
  /// in the model.
  const std::optional<Diagnostic>& fault() const { return fault_; }

  /// Whether the run satisfies the problem's hypothesis and goal, however it continues.
  bool is_witness() const;
  /// Whether the run has not violated the hypothesis so far.
  bool may_meet_hypothesis() const { return holds(problem_.hypothesis, true); }
  /// Whether the run satisfies the formula, which may use only history variables that the problem has.
  bool satisfies(const logic::Formula& formula) const { return holds(formula, false); }
  /// Looks for a condition of the problem that is undefined in some state, and reports the last such state.
  std::optional<Diagnostic> find_undefined() const;

  logic::Witness witness() const;
  /// Returns one line for each state, with the variables that have changed.
  std::string trace_text() const;

 private:
  void replay_step(const logic::Witness& witness, std::size_t step);
  void close_loop(const logic::Witness& witness, const std::vector<ir::VarId>& relevant);
  void check_moves(const ir::GuardedCommands& commands);
  bool holds(const logic::Formula& formula, bool is_optimistic) const;
  void record_fault(const simulation::RunError& error);

  const ir::Model& model_;
  const logic::SearchProblem& problem_;
  std::vector<ReplayedStep> steps_;
  std::optional<std::size_t> loop_start_;
  std::optional<Diagnostic> fault_;
  bool sets_inputs_ = false;
  double iterations_ = 0;
};

/// Extends a witness of a slice (the problem after cone-of-influence reduction) to a witness of the whole
/// problem. The draws that the slice dropped yield 0 if they can.
logic::Witness with_dropped_draws(const ir::Model& model, const logic::SearchProblem& problem,
                                  const std::vector<ir::VarId>& dropped, const logic::Witness& witness);

}  // namespace assay::verify
