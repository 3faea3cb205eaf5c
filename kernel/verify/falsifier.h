#pragma once

#include "kernel/simulation/random_stream.h"
#include "kernel/verify/replayed_run.h"

/// Falsification by random testing with boundary values, which quickly refutes most false properties.
namespace assay::verify {

/// Looks for a witness among generated runs. Each run either holds its draws constant, which is how a tank
/// gets filled, or redraws them at a rate of its own. Draws are often at the ends of their ranges, and an
/// input is often at or next to a constant of the model. The runs depend only on the problem.
class Falsifier {
 public:
  /// Indexed by variable, as for ReplayedRun::take_step.
  using DrawOverrides = std::vector<std::optional<ir::Value>>;

  /// `model` is the model from which the problem was made. All arguments must outlive the falsifier.
  Falsifier(const ir::Model& model, const logic::SearchProblem& problem, const logic::SearchBudget& budget);

  /// Searches for about that many interpreter operations. State 0 must have the fixed values. No proper
  /// prefix of the returned witness is a witness.
  std::optional<logic::Witness> find(const std::vector<std::pair<ir::VarId, ir::Value>>& fixed_values,
                                     double operations);

  /// Returns draws that do not violate the hypothesis for a while, if they are repeated in every step after
  /// that start.
  std::vector<DrawOverrides> find_constant_draws(const ir::DrawValues& start, std::size_t wanted);

 private:
  enum class DrawStyle : std::uint8_t { Lowest, Highest, Middle, Boundary, BoundaryInputs };

  static DrawStyle style_of(std::size_t run);
  /// Redraws each value with probability `fraction`.
  void redraw(DrawOverrides& draws, DrawStyle style, double fraction);
  std::optional<logic::Witness> shortest_witness_prefix(const ReplayedRun& run) const;
  std::optional<logic::Witness> find_lasso(const ReplayedRun& run);

  const ir::Model& model_;
  const logic::SearchProblem& problem_;
  const logic::SearchBudget& budget_;
  std::vector<ir::Draw> draws_;
  std::vector<std::vector<ir::Value>> boundaries_;  // The boundary values of each uniform input.
  std::optional<std::vector<ir::VarId>> relevant_;  // The carried variables in the cone of influence.
  simulation::RandomStream random_{0, 0};
};

}  // namespace assay::verify
