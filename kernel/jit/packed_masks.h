#pragma once

#include <optional>
#include <vector>

#include "kernel/jit/builder.h"

namespace assay::jit {

/// A list of masks, held as the bits of int vectors. A processor has at most eight mask registers, and
/// spilling dozens of masks costs more than all else in a step.
class PackedMasks {
 public:
  explicit PackedMasks(const Builder& builder) : builder_(builder) {}

  void push_back(Vector mask);
  /// Unpacks it here, so ask only where it is needed.
  Vector operator[](std::size_t i) const;
  /// The lanes that are in more than one.
  Vector overlap() const;

  /// Takes the lanes out of mask i that are not in `keep`.
  void narrow(std::size_t i, Vector keep);
  void narrow_all(Vector keep);

 private:
  const Builder& builder_;
  std::vector<std::optional<unsigned>> places_;  // A mask that is known to be empty has none.
  unsigned used_ = 0;
  std::vector<Cell> words_;
};

}  // namespace assay::jit
