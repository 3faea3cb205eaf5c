#pragma once

#include "kernel/sim/stream.h"
#include "kernel/verify/run.h"

namespace assay::verify {

/// Looks for a witness among made-up runs, which refute most false claims at once. Each run holds its draws,
/// as it takes to fill a tank, or changes them at a pace of its own. They are often at the ends of their
/// ranges, and an input is often at a constant of the model or next to one. The runs depend on nothing but
/// the problem.
class Falsifier {
 public:
  /// By variable, as for Run::take_step.
  using Draws = std::vector<std::optional<ir::Value>>;

  /// `model` is what the problem was made of. All must outlive it.
  Falsifier(const ir::Model& model, const logic::Problem& problem, const logic::Budget& budget);

  /// With about that many operations of the interpreter. State 0 must have the pinned values. No shorter
  /// beginning of the witness is one too.
  std::optional<logic::Witness> find(const std::vector<std::pair<ir::VarId, ir::Value>>& pins,
                                     double operations);

  /// Draws that do not refute the hypothesis for a while, if they are made in each step after that start.
  std::vector<Draws> find_steady_draws(const ir::Choices& start, std::size_t wanted);

 private:
  enum class Style : std::uint8_t { Lowest, Highest, Middle, Boundary, BoundaryInputs };

  static Style style_of(std::size_t run);
  /// Draws that share of them anew.
  void vary(Draws& draws, Style style, double share);
  std::optional<logic::Witness> find_in(const Run& run) const;
  std::optional<logic::Witness> find_lasso(const Run& run);

  const ir::Model& model_;
  const logic::Problem& problem_;
  const logic::Budget& budget_;
  std::vector<ir::Draw> draws_;
  std::vector<std::vector<ir::Value>> boundaries_;  // By uniform input.
  std::optional<std::vector<ir::VarId>> relevant_;  // Of the carried variables.
  sim::Stream chance_{0, 0};
};

}  // namespace assay::verify
