#pragma once

#include <span>
#include <vector>

#include "kernel/jit/lane_stream.h"

/// Emits random choices among weighted alternatives, with one choice per SIMD lane. The code consumes the
/// same random numbers and gives the same results as sim::TransitionEvaluator.
namespace assay::jit {

struct Share {
  Vector open;
  Vector weight;  ///< Undefined in lanes where the alternative is disabled.
};
using Shares = std::vector<Share>;

struct Choice {
  Shares shares;
  Vector lanes;  ///< The lanes that make this choice.
};

/// For each alternative of a choice, the lanes that took it.
using Masks = std::vector<Vector>;

Vector any_open(std::span<const Share> shares);
/// Sums pairwise, in the same order as sim::total_weight.
Vector total(std::span<const Share> shares);

/// Finds the alternative that contains the point `fraction * total weight`, like sim::select_by_weight. The
/// result is stored as an int, so it takes no mask register until `won_by` is called.
class Race {
 public:
  Race(const Choice& choice, Vector fraction, Lanes& lanes);
  Vector won_by(std::size_t share) const;

 private:
  struct Path {
    unsigned depth = 0, turns = 0;  // `turns` has one bit per level, which is set for the right half.
  };

  std::optional<Vector> left_total(std::span<const Share> shares, std::size_t first, Path path,
                                   const Masks& turns_so_far);

  const Builder& builder_;
  std::vector<std::optional<Path>> paths_;  // Indexed by alternative.
  Vector turns_;
};

// The choices in one call must have disjoint lanes, so that one draw serves all of them.

std::vector<Masks> choose_by_rate(const std::vector<Choice>& choices, LaneStream& stream, Lanes& lanes);
std::vector<Masks> choose_by_count(const std::vector<Choice>& choices, LaneStream& stream,
                                   const Builder& builder);

struct Branching {
  Masks taken;
  std::optional<Vector> number;  ///< The index of the branch, if it was computed arithmetically.
};
Branching choose_by_probability(const Choice& choice, LaneStream& stream, Lanes& all_lanes);

/// The probabilities a / b and 1 - a / b, where a and b are small ints.
struct Ratio {
  Vector a, b;
};
std::optional<Ratio> as_ratio(const ir::Command& command, Lanes& lanes);
/// Chooses with integer arithmetic only. A lane in which a / b is not a probability needs fallback.
Branching choose_by_ratio(const Ratio& ratio, Vector choosing, LaneStream& stream, Lanes& lanes);

}  // namespace assay::jit
