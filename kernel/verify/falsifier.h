#pragma once

#include "kernel/sim/stream.h"
#include "kernel/verify/run.h"

/// Falsification by random testing with boundary values, which quickly refutes most false properties.
namespace assay::verify {

/// Looks for a witness among generated runs. Each run either holds its draws constant, which is how a tank
/// gets filled, or redraws them at a rate of its own. Draws are often at the ends of their ranges, and an
/// input is often at or next to a constant of the model. The runs depend only on the problem.
class Falsifier {
 public:
  /// Indexed by variable, as for ReplayedRun::take_step.
  using Draws = std::vector<std::optional<ir::Value>>;

  /// `model` is the model from which the problem was made. All arguments must outlive the falsifier.
  Falsifier(const ir::Model& model, const logic::Problem& problem, const logic::Budget& budget);

  /// Searches for about that many interpreter operations. State 0 must have the fixed values. No proper
  /// prefix of the returned witness is a witness.
  std::optional<logic::Witness> find(const std::vector<std::pair<ir::VarId, ir::Value>>& pins,
                                     double operations);

  /// Returns draws that do not violate the hypothesis for a while, if they are repeated in every step after
  /// that start.
  std::vector<Draws> find_steady_draws(const ir::Choices& start, std::size_t wanted);

 private:
  enum class Style : std::uint8_t { Lowest, Highest, Middle, Boundary, BoundaryInputs };

  static Style style_of(std::size_t run);
  /// Redraws each value with probability `fraction`.
  void vary(Draws& draws, Style style, double share);
  std::optional<logic::Witness> find_in(const Run& run) const;
  std::optional<logic::Witness> find_lasso(const Run& run);

  const ir::Model& model_;
  const logic::Problem& problem_;
  const logic::Budget& budget_;
  std::vector<ir::Draw> draws_;
  std::vector<std::vector<ir::Value>> boundaries_;  // The boundary values of each uniform input.
  std::optional<std::vector<ir::VarId>> relevant_;  // The carried variables in the cone of influence.
  sim::Stream chance_{0, 0};
};

}  // namespace assay::verify
