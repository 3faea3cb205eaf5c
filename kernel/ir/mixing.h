#pragma once

namespace assay::ir {

/// BinaryOp::Mix, for a word or a vector of them: Wellons' lowbias32 of a combination of the two. Schedulers
/// are stored by their numbers, so this is part of the draw protocol.
template <class Word>
Word mix(Word a, Word b) {
  Word x = a * 0x2C1B'3C6DU + b * 0x297A'2D39U + 0x68E3'1DA5U;
  x = (x ^ (x >> 16U)) * 0x7FEB'352DU;
  x = (x ^ (x >> 15U)) * 0x846C'A68BU;
  return (x ^ (x >> 16U)) >> 1U;
}

}  // namespace assay::ir
