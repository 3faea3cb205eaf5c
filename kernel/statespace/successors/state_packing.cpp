#include "kernel/statespace/successors/state_packing.h"

#include <algorithm>
#include <bit>

#include "kernel/support/widest_vectors.h"

namespace assay::statespace {

StatePacking::StatePacking(const ir::Model& model, const std::vector<ir::VarId>& variables,
                           const jit::FrameLayout& layout) {
  constexpr unsigned word_bits = 32;
  std::size_t open_word = 0;
  unsigned used = word_bits;
  for (const ir::VarId id : variables) {
    const std::size_t slot = layout.variable(id) / sizeof(LaneRow);
    if (model[id].type == ir::Type::Real) {
      fields_.push_back({slot, size_, true});
      size_ += 2;
      continue;
    }
    const ir::Range& range = model[id].range;
    const auto bits =
        static_cast<unsigned>(std::bit_width(static_cast<PackedWord>(range.high - range.low) | 1U));
    if (used + bits > word_bits) {
      open_word = size_++;
      used = 0;
    }
    fields_.push_back({slot, open_word, false, used, ~PackedWord{0} >> (word_bits - bits),
                       static_cast<PackedWord>(static_cast<std::int32_t>(range.low))});
    used += bits;
  }
}

// In a frame, the two halves of a lane's real are adjacent, so the reals of all lanes fill two rows.

ASSAY_ON_WIDEST_VECTORS void StatePacking::pack(const AlignedLaneRow* frame, AlignedLaneRow* words) const {
  for (const BitField& field : fields_) {
    if (field.is_real) {
      for (unsigned half = 0; half < 2 * lane_count; ++half)
        words[field.word + half % 2].row[half / 2] =
            frame[field.slot + half / lane_count].row[half % lane_count];
    } else if (field.shift == 0) {
      words[field.word].row = frame[field.slot].row - field.low;
    } else {
      words[field.word].row |= (frame[field.slot].row - field.low) << field.shift;
    }
  }
}

ASSAY_ON_WIDEST_VECTORS void StatePacking::unpack(const AlignedLaneRow* words, AlignedLaneRow* frame) const {
  for (const BitField& field : fields_) {
    if (field.is_real) {
      for (unsigned half = 0; half < 2 * lane_count; ++half)
        frame[field.slot + half / lane_count].row[half % lane_count] =
            words[field.word + half % 2].row[half / 2];
    } else {
      frame[field.slot].row = ((words[field.word].row >> field.shift) & field.mask) + field.low;
    }
  }
}

std::uint64_t StatePacking::bits_of(std::size_t position, const PackedWord* words) const {
  const BitField& field = fields_[position];
  if (field.is_real) return (std::uint64_t{words[field.word + 1]} << 32U) | words[field.word];
  return (words[field.word] >> field.shift) & field.mask;
}

}  // namespace assay::statespace
