#pragma once

#include "kernel/simulation/random_stream.h"
#include "kernel/verify/replayed_run.h"

/// Falsification by random testing with boundary values, which quickly refutes most false properties.
namespace assay::verify {

/// Looks for a witness, which is a run that satisfies the problem's *hypothesis* (the assumptions) and *goal*
/// (usually the negated property), by simulating many runs. A *draw* is one random value that the model takes
/// in a step. Here the falsifier chooses the draws, and ignores their probabilities:
///
/// - Some runs repeat the same draws in every step. That drives a quantity to its limit, as an open valve
///   fills a tank. Other runs change their draws at a rate that is chosen for each run.
/// - Draws are often at the ends of their ranges, and an input is often at or next to a constant of the
///   model.
///
/// The seed is fixed, so the runs depend only on the problem.
class Falsifier {
 public:
  /// The value that each draw should yield, indexed by the variable that is drawn. See
  /// ReplayedRun::take_step.
  using DrawOverrides = std::vector<std::optional<ir::Value>>;

  /// `model` is the model from which the problem was made. All arguments must outlive the falsifier.
  Falsifier(const ir::Model& model, const logic::SearchProblem& problem, const logic::SearchBudget& budget);

  /// Searches until about `operations` interpreter operations are spent. In state 0, each variable in
  /// `fixed_values` must have the value that is paired with it. No proper prefix of the returned witness is a
  /// witness.
  std::optional<logic::Witness> find(const std::vector<std::pair<ir::VarId, ir::Value>>& fixed_values,
                                     double operations);

  /// Returns up to `wanted` sets of draws. With each set, a short run does not violate the hypothesis if it
  /// makes the draws `start` for state 0, and then repeats that set in every step.
  std::vector<DrawOverrides> find_constant_draws(const ir::DrawValues& start, std::size_t wanted);

 private:
  /// How a run chooses its draws. The first three put every draw at that point of its range. `Boundary`
  /// chooses at random and favours the ends. `BoundaryInputs` also sets inputs to the model's constants.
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
  // The state variables in the cone of influence. If their values repeat, the run has closed a loop.
  std::optional<std::vector<ir::VarId>> relevant_;
  simulation::RandomStream random_{0, 0};
};

}  // namespace assay::verify
