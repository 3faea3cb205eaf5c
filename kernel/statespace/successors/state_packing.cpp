#include "kernel/statespace/successors/state_packing.h"

#include "kernel/support/widest_vectors.h"

namespace assay::statespace {

StatePacking::StatePacking(const ir::Model& model, const std::vector<ir::VarId>& variables,
                           const jit::FrameLayout& layout)
    : layout_(model, variables) {
  for (const ir::VarId id : variables) slots_.push_back(layout.variable(id) / sizeof(LaneRow));
}

// In a frame, the two halves of a lane's real are adjacent, so the reals of all lanes fill two rows.

ASSAY_ON_WIDEST_VECTORS void StatePacking::pack(const AlignedLaneRow* frame, AlignedLaneRow* words) const {
  for (auto next_slot = slots_.begin(); const BitField& field : layout_.fields()) {
    const std::size_t slot = *next_slot++;
    if (field.is_real) {
      for (unsigned half = 0; half < 2 * lane_count; ++half)
        words[field.word + half % 2].row[half / 2] = frame[slot + half / lane_count].row[half % lane_count];
    } else if (field.shift == 0) {
      words[field.word].row = frame[slot].row - field.low;
    } else {
      words[field.word].row |= (frame[slot].row - field.low) << field.shift;
    }
  }
}

ASSAY_ON_WIDEST_VECTORS void StatePacking::unpack(const AlignedLaneRow* words, AlignedLaneRow* frame) const {
  for (auto next_slot = slots_.begin(); const BitField& field : layout_.fields()) {
    const std::size_t slot = *next_slot++;
    if (field.is_real) {
      for (unsigned half = 0; half < 2 * lane_count; ++half)
        frame[slot + half / lane_count].row[half % lane_count] = words[field.word + half % 2].row[half / 2];
    } else {
      frame[slot].row = ((words[field.word].row >> field.shift) & field.mask) + field.low;
    }
  }
}

std::uint64_t StatePacking::bits_of(std::size_t position, const PackedWord* words) const {
  return layout_.fields()[position].bits(words);
}

}  // namespace assay::statespace
