#pragma once

/// The integer hash behind BinaryOp::Mix. A scheduler is stored only as its number, and this hash turns the
/// number into decisions. So stored results depend on it: see docs/internals/draws.md.
namespace assay::ir {

/// Applies Wellons' lowbias32 to a linear combination of a and b. Word is a 32-bit word or a vector of them.
template <class Word>
Word mix(Word a, Word b) {
  Word x = a * 0x2C1B'3C6DU + b * 0x297A'2D39U + 0x68E3'1DA5U;
  x = (x ^ (x >> 16U)) * 0x7FEB'352DU;
  x = (x ^ (x >> 15U)) * 0x846C'A68BU;
  return (x ^ (x >> 16U)) >> 1U;
}

}  // namespace assay::ir
