#include "kernel/simulation/jit/packed_masks.h"

namespace assay::jit {
namespace {

/// This is less than the 16 bits available, so that the processor can fill several words in parallel.
constexpr unsigned masks_per_word = 12;

double bit_at(unsigned place) { return 1U << (place % masks_per_word); }

}  // namespace

void PackedMasks::push_back(SimdVector mask) {
  if (mask.is_never()) {
    bit_positions_.emplace_back();
    return;
  }
  if (used_ % masks_per_word == 0) words_.emplace_back(as_short(builder_.constant(ir::Type::Int, 0)));
  words_.back().set_where(mask, words_.back().get() ^ bit_at(used_));
  bit_positions_.emplace_back(used_++);
}

SimdVector PackedMasks::operator[](std::size_t i) const {
  if (!bit_positions_[i]) return builder_.never();
  return (words_[*bit_positions_[i] / masks_per_word].get() & bit_at(*bit_positions_[i])) != 0;
}

SimdVector PackedMasks::overlap() const {
  SimdVector any = builder_.never();
  SimdVector several = any;
  for (const MutableVector& cell : words_) {
    const SimdVector word = cell.get();
    several = several || (word & (word - 1)) != 0 || (any && word != 0);
    any = any || word != 0;
  }
  return several;
}

void PackedMasks::narrow(std::size_t i, SimdVector keep) {
  if (!bit_positions_[i]) return;
  MutableVector& word = words_[*bit_positions_[i] / masks_per_word];
  word.set(select(keep, word.get(), word.get() & (-1 - bit_at(*bit_positions_[i]))));
}

void PackedMasks::narrow_all(SimdVector keep) {
  for (MutableVector& word : words_) word.set(select(keep, word.get(), 0));
}

}  // namespace assay::jit
