#include "kernel/jit/packed_masks.h"

namespace assay::jit {
namespace {

/// This is less than the 16 bits available, so that the processor can fill several words in parallel.
constexpr unsigned masks_per_word = 12;

double bit_at(unsigned place) { return 1U << (place % masks_per_word); }

}  // namespace

void PackedMasks::push_back(Vector mask) {
  if (mask.is_never()) {
    places_.emplace_back();
    return;
  }
  if (used_ % masks_per_word == 0) words_.emplace_back(as_short(builder_.constant(ir::Type::Int, 0)));
  words_.back().set_where(mask, words_.back().get() ^ bit_at(used_));
  places_.emplace_back(used_++);
}

Vector PackedMasks::operator[](std::size_t i) const {
  if (!places_[i]) return builder_.never();
  return (words_[*places_[i] / masks_per_word].get() & bit_at(*places_[i])) != 0;
}

Vector PackedMasks::overlap() const {
  Vector any = builder_.never();
  Vector several = any;
  for (const Cell& cell : words_) {
    const Vector word = cell.get();
    several = several || (word & (word - 1)) != 0 || (any && word != 0);
    any = any || word != 0;
  }
  return several;
}

void PackedMasks::narrow(std::size_t i, Vector keep) {
  if (!places_[i]) return;
  Cell& word = words_[*places_[i] / masks_per_word];
  word.set(select(keep, word.get(), word.get() & (-1 - bit_at(*places_[i]))));
}

void PackedMasks::narrow_all(Vector keep) {
  for (Cell& word : words_) word.set(select(keep, word.get(), 0));
}

}  // namespace assay::jit
