#pragma once

#include <array>

#include "kernel/simulation/jit/lane_context.h"

/// Each SIMD *lane* holds one run, and a *word* is 32 random bits. A lane whose draw needs more words than
/// usual is marked for *fallback*, and a scalar simulator repeats its run. simulation_kernel.h defines the
/// terms of the JIT.
namespace assay::jit {

/// Emits the vector version of simulation::RandomStream, with one xoshiro128++ generator per lane. Each
/// method advances only the generators of the lanes in `drawing`.
class LaneRandomStream {
 public:
  /// Loads the generator state from the frame. `store` writes it back.
  LaneRandomStream(LaneContext& lanes, const FrameLayout& frame);
  void store() const;
  /// Loads the state again, after other code has changed it in the frame.
  void reload();
  bool has_drawn() const { return has_drawn_; }

  /// Emits `body`, in which each lane draws at most once, by `word`. The generators advance once for all
  /// these draws.
  void share_one_word(const std::function<void()>& body);

  SimdVector word(SimdVector drawing);
  SimdVector uniform_below(SimdVector count, SimdVector drawing);
  SimdVector uniform(SimdVector drawing);
  /// Draws a uniform, and returns only its first 32 bits.
  SimdVector leading_bits_of_uniform(SimdVector drawing);
  SimdVector exponential(SimdVector drawing) { return -elementary::quick_logarithm(uniform(drawing)); }
  /// Draws `count` consecutive normal samples. Each has a long dependency chain, so they are computed
  /// together.
  std::vector<SimdVector> normals(std::size_t count, SimdVector drawing);

  /// Returns for each threshold the lanes in which U >= threshold, where `word` holds the first 32 bits of U.
  /// A lane of `comparing` needs fallback if these bits do not decide a comparison.
  std::vector<SimdVector> pass_thresholds(SimdVector word, const std::vector<SimdVector>& thresholds,
                                          SimdVector comparing);

 private:
  template <std::size_t Count>
  std::array<SimdVector, Count> words(SimdVector drawing);

  SimdVector load(std::size_t word) const {
    return lanes_.builder().load(ir::Type::Int, {frame_.stream(word)});
  }

  LaneContext& lanes_;
  const FrameLayout& frame_;
  std::array<MutableVector, 4> state_;
  bool has_drawn_ = false;
  struct SharedWord {
    SimdVector value;
    MutableVector drawing;
  };
  std::optional<SharedWord> shared_;
};

}  // namespace assay::jit
