#pragma once

#include <optional>
#include <vector>

#include "kernel/simulation/jit/function_builder.h"

namespace assay::jit {

/// A list of masks, stored as the bits of int vectors. A processor has at most eight mask registers, and
/// spilling dozens of masks would cost more than the rest of a step.
class PackedMasks {
 public:
  explicit PackedMasks(const FunctionBuilder& builder) : builder_(builder) {}

  void push_back(SimdVector mask);
  /// Emits code that unpacks mask i, so call it only where the mask is needed.
  SimdVector operator[](std::size_t i) const;
  /// Returns the lanes that are in more than one mask.
  SimdVector overlap() const;

  /// Removes from mask i the lanes that are not in `keep`.
  void narrow(std::size_t i, SimdVector keep);
  void narrow_all(SimdVector keep);

 private:
  const FunctionBuilder& builder_;
  std::vector<std::optional<unsigned>> bit_positions_;  // Bit positions. A mask known to be empty has none.
  unsigned used_ = 0;
  std::vector<MutableVector> words_;
};

}  // namespace assay::jit
