#pragma once

#include "kernel/base/diagnostic.h"
#include "kernel/logic/problem.h"
#include "kernel/sim/run.h"

namespace assay::verify {

/// A witness as the interpreter makes it. It owes nothing to the engine that found it: whatever the choices
/// are, this is a run of the model.
class Run {
 public:
  struct Step {
    ir::State state;
    ir::Choices choices;
    std::optional<ir::ActionId> action;
  };

  /// `model` is what the problem was made of. Both must outlive it.
  Run(const ir::Model& model, const logic::Problem& problem, const logic::Witness& witness);
  /// For many lassos of one problem, with its `relevant_carried` worked out beforehand.
  Run(const ir::Model& model, const logic::Problem& problem, const logic::Witness& witness,
      const std::vector<ir::VarId>& relevant);
  /// With no state yet, for whoever makes up a witness step by step.
  Run(const ir::Model& model, const logic::Problem& problem) : model_(model), problem_(problem) {}

  /// By variable: what draws are to yield, as far as they can, and the values of uniform inputs.
  using StandIns = std::span<const std::optional<ir::Value>>;
  /// The choices are for the draws that have no stand-in. After a fault it does nothing.
  void take_step(const ir::Choices& choices, StandIns stand_ins);

  const std::vector<Step>& steps() const { return steps_; }
  /// Its steps, and the iterations of the loops in them.
  double work() const { return static_cast<double>(steps_.size()) + iterations_; }
  /// The state that follows the last.
  std::optional<std::size_t> loop_start() const { return loop_start_; }
  /// The one that ends it. Of a model with moves, that is an error.
  const std::optional<Diagnostic>& fault() const { return fault_; }

  /// Whether it meets the problem's hypothesis and goal, however it goes on.
  bool is_witness() const;
  /// Whether it has not refuted the hypothesis.
  bool may_meet_hypothesis() const { return holds(problem_.hypothesis, true); }
  /// Whether it meets the formula, whose past must be among the problem's.
  bool satisfies(const logic::Formula& formula) const { return holds(formula, false); }
  /// A condition of the problem that has no value in one of its states: in the last such state.
  std::optional<Diagnostic> find_undefined() const;

  logic::Witness witness() const;
  /// A line for each state, with what has changed.
  std::string story() const;

 private:
  void replay_step(const logic::Witness& witness, std::size_t step);
  void close_loop(const logic::Witness& witness, const std::vector<ir::VarId>& relevant);
  void check_moves();
  bool holds(const logic::Formula& formula, bool is_favoured) const;
  void end_in(const sim::RunError& error);

  const ir::Model& model_;
  const logic::Problem& problem_;
  std::vector<Step> steps_;
  std::optional<std::size_t> loop_start_;
  std::optional<Diagnostic> fault_;
  bool sets_inputs_ = false;
  double iterations_ = 0;
};

/// A witness of a slice of the problem, as one of the whole. The draws that the slice lacks yield 0 if they
/// can.
logic::Witness with_dropped_draws(const ir::Model& model, const logic::Problem& problem,
                                  const std::vector<ir::VarId>& dropped, const logic::Witness& witness);

}  // namespace assay::verify
