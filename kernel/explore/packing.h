#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernel/jit/frame.h"

namespace assay::explore {

using Word = std::uint32_t;
using Words = std::span<const Word>;

inline constexpr unsigned lane_count = 16;
/// A word of each lane.
using Row = Word __attribute__((vector_size(lane_count * sizeof(Word)), aligned(sizeof(Word))));
/// Containers drop the attributes of a Row.
struct alignas(sizeof(Row)) Lanes {
  Row row;
};

/// Gives each of some variables the bits that its range needs, and moves them between a frame of compiled
/// code and words, for all lanes at once. Equal lists of ranges are packed alike.
class Packing {
 public:
  Packing(const ir::Model& model, const std::vector<ir::VarId>& variables, const jit::FrameLayout& layout);

  /// In words.
  std::size_t size() const { return size_; }
  void pack(const Lanes* frame, Lanes* words) const;
  void unpack(const Lanes* words, Lanes* frame) const;
  /// Tells apart the values of the variable at that place in the list.
  std::uint64_t bits_of(std::size_t place, const Word* words) const;

 private:
  struct Field {
    std::size_t slot;  // In the frame.
    std::size_t word;
    bool is_real;  // It has two whole words.
    unsigned shift;
    Word mask, low;
  };

  std::vector<Field> fields_;
  std::size_t size_ = 0;
};

}  // namespace assay::explore
