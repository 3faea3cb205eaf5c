#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernel/simulation/jit/frame_layout.h"
#include "kernel/statespace/state_layout.h"

/// Bit-packs model states into 32-bit words, for all SIMD lanes at once. A lane is one element of a vector,
/// and holds one state. A frame is the memory in which the compiled code keeps its variables.
namespace assay::statespace {

inline constexpr unsigned lane_count = 16;
/// A vector with one word for each lane.
using LaneRow =
    PackedWord __attribute__((vector_size(lane_count * sizeof(PackedWord)), aligned(sizeof(PackedWord))));
/// Wraps a LaneRow for use in containers, which would drop its attributes.
struct alignas(sizeof(LaneRow)) AlignedLaneRow {
  LaneRow row;
};

/// Copies a list of variables between a frame of the compiled code and the words of their StateLayout.
class StatePacking {
 public:
  StatePacking(const ir::Model& model, const std::vector<ir::VarId>& variables,
               const jit::FrameLayout& layout);

  /// The size of a packed state, in words.
  std::size_t size() const { return layout_.size(); }
  void pack(const AlignedLaneRow* frame, AlignedLaneRow* words) const;
  void unpack(const AlignedLaneRow* words, AlignedLaneRow* frame) const;
  /// Returns the packed bits of the variable at that position in the list. Distinct values have distinct
  /// bits.
  std::uint64_t bits_of(std::size_t position, const PackedWord* words) const;

 private:
  StateLayout layout_;
  std::vector<std::size_t> slots_;  // For each field, the index of its variable's row in the frame.
};

}  // namespace assay::statespace
