#pragma once

#include <span>
#include <vector>

#include "kernel/simulation/jit/lane_random_stream.h"

/// Emits random choices among weighted alternatives, with one choice per SIMD lane. The code consumes the
/// same random numbers and gives the same results as simulation::TransitionEvaluator.
///
/// Each lane holds one run. A *word* is 32 random bits. If one word cannot decide a choice exactly, the lane
/// is marked for *fallback*, and a scalar simulator repeats its run. simulation_kernel.h defines the terms of
/// the JIT.
namespace assay::jit {

struct LaneAlternative {
  SimdVector enabled;
  SimdVector weight;  ///< Undefined in lanes where the alternative is disabled.
};
using LaneAlternatives = std::vector<LaneAlternative>;

struct LaneChoice {
  LaneAlternatives alternatives;
  SimdVector lanes;  ///< The lanes that make this choice.
};

/// For each alternative of a choice, the lanes that took it.
using Masks = std::vector<SimdVector>;

SimdVector any_enabled(std::span<const LaneAlternative> alternatives);
/// Sums pairwise, in the same order as simulation::total_weight.
SimdVector total_weight(std::span<const LaneAlternative> alternatives);

/// The race between exponential delays in a CTMC. It finds the alternative that contains the point `fraction
/// * total weight`, like simulation::select_by_weight. The result is stored as an int, so it takes no mask
/// register until `won_by` is called.
class Race {
 public:
  Race(const LaneChoice& choice, SimdVector fraction, LaneContext& lanes);
  SimdVector won_by(std::size_t alternative) const;

 private:
  struct TreePath {
    unsigned depth = 0, turns = 0;  // `turns` has one bit per level, which is set for the right half.
  };

  /// For each inner node of a tree of partial sums, the weight of its left half. The children of node i are
  /// 2i + 1 and 2i + 2.
  using LeftTotals = std::vector<std::optional<SimdVector>>;

  void add_subtree(std::span<const LaneAlternative> alternatives, std::size_t first, TreePath path,
                   std::size_t node, LeftTotals& tree);
  static LeftTotals descend(const LeftTotals& tree, SimdVector goes_right);

  const FunctionBuilder& builder_;
  std::vector<std::optional<TreePath>> paths_;  // Indexed by alternative.
  double not_racing_;  // A bit above all turns, which is set in the lanes that make no choice.
  SimdVector turns_;
};

/// The running totals of alternatives whose weights are counts. They replace the masks of the alternatives,
/// of which there may be far more than the processor has registers.
class PrefixCounts {
 public:
  explicit PrefixCounts(const FunctionBuilder& builder);

  void push_back(const LaneAlternative& alternative, double max_weight);
  SimdVector total() const { return total_; }
  SimdVector has_several_enabled() const { return enabled_count_ > 1; }
  /// Returns the lanes in which the alternative contains the point. A negative point is in none.
  SimdVector contains(std::size_t alternative, SimdVector point) const;
  /// Takes the counts of CountedRates, and the leading bits of the uniform of a race. Returns a point in the
  /// alternative that the rates themselves would select. A lane in which rounding could change that
  /// alternative needs fallback.
  SimdVector race(SimdVector word, SimdVector racing, LaneContext& lanes) const;

 private:
  /// The totals start again from 0 after this many alternatives, so that the processor can add up several
  /// groups at once.
  static constexpr std::size_t group_size = 16;
  struct Interval {
    SimdVector group_start;
    SimdVector before, after;  // Counted from the start of the group.
  };

  std::vector<Interval> intervals_;
  SimdVector zero_, total_, enabled_count_;
  double max_total_ = 0;
};

/// Draws a point below the total in the lanes of `drawing`, and returns 0 in the others.
SimdVector draw_point(SimdVector total, SimdVector drawing, LaneRandomStream& stream,
                      const FunctionBuilder& builder);

// The choices in one call must have disjoint lanes, so that one draw serves all of them.

std::vector<Masks> choose_by_rate(const std::vector<LaneChoice>& choices, LaneRandomStream& stream,
                                  LaneContext& lanes);
std::vector<Masks> choose_by_count(const std::vector<LaneChoice>& choices, LaneRandomStream& stream,
                                   const FunctionBuilder& builder);

struct BranchSelection {
  Masks taken;
  std::optional<SimdVector> branch_index;  ///< The index of the branch, if it was computed arithmetically.
};
BranchSelection choose_by_probability(const LaneChoice& choice, LaneRandomStream& stream,
                                      LaneContext& all_lanes);

bool has_few_constant_weights(const LaneAlternatives& branches);
/// Takes choices that satisfy `has_few_constant_weights`. Each lane selects the thresholds of its choice, so
/// that one comparison serves all choices. `drawing` is the union of their lanes. Mask i has the lanes that
/// are past branch i.
Masks pass_constant_thresholds(const std::vector<LaneChoice>& choices, SimdVector drawing,
                               LaneRandomStream& stream, LaneContext& lanes);
/// Turns those masks into the lanes that take each branch of one command.
Masks branches_between(const Masks& passed, std::size_t branches, SimdVector choosing);

/// The probabilities a / b and 1 - a / b, where a and b are small ints.
struct IntegerRatio {
  SimdVector a, b;
};
std::optional<IntegerRatio> as_ratio(const ir::Command& command, LaneContext& lanes);
/// Chooses with integer arithmetic only. A lane in which a / b is not a probability needs fallback.
BranchSelection choose_by_ratio(const IntegerRatio& ratio, SimdVector choosing, LaneRandomStream& stream,
                                LaneContext& lanes);

}  // namespace assay::jit
