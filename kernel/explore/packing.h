#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernel/jit/frame.h"

/// Bit-packs model states into 32-bit words, for all SIMD lanes at once.
namespace assay::explore {

using Word = std::uint32_t;
using Words = std::span<const Word>;

inline constexpr unsigned lane_count = 16;
/// A vector with one word for each lane.
using Row = Word __attribute__((vector_size(lane_count * sizeof(Word)), aligned(sizeof(Word))));
/// Wraps a LaneRow for use in containers, which would drop its attributes.
struct alignas(sizeof(Row)) Lanes {
  Row row;
};

/// Gives each variable of a list just the bits that its range needs, and copies the variables between a frame
/// of the compiled code and packed words. Two lists with equal ranges get the same layout.
class Packing {
 public:
  Packing(const ir::Model& model, const std::vector<ir::VarId>& variables, const jit::FrameLayout& layout);

  /// The size of a packed state, in words.
  std::size_t size() const { return size_; }
  void pack(const Lanes* frame, Lanes* words) const;
  void unpack(const Lanes* words, Lanes* frame) const;
  /// Returns the packed bits of the variable at that position in the list. Distinct values have distinct
  /// bits.
  std::uint64_t bits_of(std::size_t place, const Word* words) const;

 private:
  struct Field {
    std::size_t slot;  // The index of the variable's row in the frame.
    std::size_t word;
    bool is_real;  // A real takes two whole words.
    unsigned shift;
    Word mask, low;
  };

  std::vector<Field> fields_;
  std::size_t size_ = 0;
};

}  // namespace assay::explore
