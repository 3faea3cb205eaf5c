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

  const std::vector<Step>& steps() const { return steps_; }
  /// The state that follows the last.
  std::optional<std::size_t> loop_start() const { return loop_start_; }
  /// The one that ends it. Of a model with moves, that is an error.
  const std::optional<Diagnostic>& fault() const { return fault_; }

  /// Whether it meets the problem's hypothesis and goal, however it goes on.
  bool is_witness() const;
  /// Whether it does so for the formula, whose past must be among the problem's.
  bool satisfies(const logic::Formula& formula) const { return holds(formula, false); }
  /// A condition of the problem that has no value in one of its states: in the last such state.
  std::optional<Diagnostic> find_undefined() const;

  logic::Witness witness() const;
  /// A line for each state, with what has changed.
  std::string story() const;

 private:
  void take_step(const ir::Choices& choices);
  void close_loop(std::span<const ir::Choices> loop);
  void check_moves();
  bool holds(const logic::Formula& formula, bool is_favoured) const;
  void end_in(const sim::RunError& error);

  const ir::Model& model_;
  const logic::Problem& problem_;
  std::vector<Step> steps_;
  std::optional<std::size_t> loop_start_;
  std::optional<Diagnostic> fault_;
};

}  // namespace assay::verify
