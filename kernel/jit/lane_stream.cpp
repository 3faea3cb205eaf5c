#include "kernel/jit/lane_stream.h"

#include <cmath>

#include "kernel/sim/stream.h"

namespace assay::jit {

LaneStream::LaneStream(Lanes& lanes, const std::array<Vector, 4>& state)
    : lanes_(lanes), state_{Cell(state[0]), Cell(state[1]), Cell(state[2]), Cell(state[3])} {}

template <std::size_t Count>
std::array<Vector, Count> LaneStream::words(Vector drawing) {
  std::array<Vector, 4> next{state(0), state(1), state(2), state(3)};
  std::array<Vector, Count> result;
  for (Vector& word : result) word = sim::next_word(next);
  for (std::size_t i = 0; i < next.size(); ++i) state_.at(i).set_where(drawing, next.at(i));
  return result;
}

Vector LaneStream::word(Vector drawing) { return words<1>(drawing).front(); }

Vector LaneStream::below(Vector count, Vector drawing) {
  const Vector digits = word(drawing);
  lanes_.cast_doubt(drawing && is_below(-count, digits * count));
  return high_product(digits, count);
}

Vector LaneStream::uniform(Vector drawing) {
  const auto [high, low] = words<2>(drawing);
  const Vector from_one_to_two = real_from_words((high >> 12) ^ 0x3FF0'0000, (high << 20) ^ (low >> 12));
  return from_one_to_two - (1 - 0x1p-53);
}

Vector LaneStream::passes(Vector word, Vector threshold, Vector asking) {
  const std::optional<double> known = threshold.constant();
  if (!known) {
    const Vector rest = threshold * 0x1p32 - word_to_real(word);
    const Vector passed = rest <= 0;
    lanes_.cast_doubt(asking && !passed && rest < 1);
    return passed;
  }
  const bool is_inside = *known > 0 && *known < 1;
  if (!is_inside) return threshold <= 0;
  const double leading = std::floor(*known * 0x1p32);
  if (leading != *known * 0x1p32) lanes_.cast_doubt(asking && word == leading);
  return !is_below(word, leading);
}

}  // namespace assay::jit
