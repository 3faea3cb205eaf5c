#include "kernel/simulation/jit/lane_random_stream.h"

#include <cmath>
#include <utility>

#include "kernel/simulation/random_stream.h"
#include "kernel/support/errors.h"

namespace assay::jit {

LaneRandomStream::LaneRandomStream(LaneContext& lanes, const FrameLayout& frame)
    : lanes_(lanes),
      frame_(frame),
      state_{MutableVector(load(0)), MutableVector(load(1)), MutableVector(load(2)), MutableVector(load(3))} {
}

void LaneRandomStream::store() const {
  for (std::size_t i = 0; i < state_.size(); ++i)
    lanes_.builder().store({frame_.stream(i)}, state_.at(i).get());
}

void LaneRandomStream::reload() {
  for (std::size_t i = 0; i < state_.size(); ++i) state_.at(i).set(load(i));
}

template <std::size_t Count>
std::array<SimdVector, Count> LaneRandomStream::words(SimdVector drawing) {
  ensure(!shared_, "a draw cannot share its word");
  has_drawn_ = has_drawn_ || !drawing.is_never();
  std::array<SimdVector, 4> next{state_[0].get(), state_[1].get(), state_[2].get(), state_[3].get()};
  std::array<SimdVector, Count> result;
  for (SimdVector& word : result) word = simulation::next_word(next);
  for (std::size_t i = 0; i < next.size(); ++i) state_.at(i).set_where(drawing, next.at(i));
  return result;
}

SimdVector LaneRandomStream::word(SimdVector drawing) {
  if (!shared_) return words<1>(drawing).front();
  shared_->drawing.set(shared_->drawing.get() || drawing);
  return shared_->value;
}

void LaneRandomStream::share_one_word(const std::function<void()>& body) {
  const SimdVector no_lanes = lanes_.builder().never();
  shared_ = {word(no_lanes), MutableVector(no_lanes)};
  body();
  word(std::exchange(shared_, std::nullopt)->drawing.get());
}

SimdVector LaneRandomStream::leading_bits_of_uniform(SimdVector drawing) { return words<2>(drawing).front(); }

SimdVector LaneRandomStream::uniform_below(SimdVector count, SimdVector drawing) {
  const SimdVector digits = word(drawing);
  lanes_.request_fallback(drawing && unsigned_less(-count, digits * count));
  return multiply_high(digits, count);
}

SimdVector LaneRandomStream::uniform(SimdVector drawing) {
  const auto [high, low] = words<2>(drawing);
  const SimdVector from_one_to_two = real_from_words((high >> 12) ^ 0x3FF0'0000, (high << 20) ^ (low >> 12));
  return from_one_to_two - (1 - 0x1p-53);
}

std::vector<SimdVector> LaneRandomStream::normals(std::size_t count, SimdVector drawing) {
  std::vector<SimdVector> for_radii(count);
  std::vector<SimdVector> for_angles(count);
  for (std::size_t i = 0; i < count; ++i) {
    for_radii[i] = uniform(drawing);
    for_angles[i] = uniform(drawing);
  }
  return split_evenly(elementary::gaussian(concatenate(for_radii), concatenate(for_angles)), count);
}

std::vector<SimdVector> LaneRandomStream::pass_thresholds(SimdVector word,
                                                          const std::vector<SimdVector>& thresholds,
                                                          SimdVector comparing) {
  std::vector<SimdVector> passed;
  // A comparison of doubles costs more than a minimum, so only the nearest threshold is tested for a tie.
  std::optional<SimdVector> least_distance;
  for (const SimdVector threshold : thresholds) {
    const std::optional<double> known = threshold.constant();
    if (!known) {
      const SimdVector rest = threshold * 0x1p32 - word_to_real(word);
      const SimdVector distance = abs(rest);
      least_distance =
          least_distance ? select(distance < *least_distance, distance, *least_distance) : distance;
      passed.push_back(rest <= 0);
    } else if (*known > 0 && *known < 1) {
      const double leading = std::floor(*known * 0x1p32);
      if (leading != *known * 0x1p32) lanes_.request_fallback(comparing && word == leading);
      passed.push_back(!unsigned_less(word, leading));
    } else {
      passed.push_back(threshold <= 0);
    }
  }
  if (least_distance) lanes_.request_fallback(comparing && *least_distance < 1);
  return passed;
}

}  // namespace assay::jit
