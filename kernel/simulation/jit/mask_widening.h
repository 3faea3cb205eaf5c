#pragma once

namespace llvm {
class Function;
}

namespace assay::jit {

/// An LLVM pass for processors without AVX-512. A *mask* is a vector with one bit for each SIMD lane, which
/// selects the lanes in which an operation takes effect. The pass rewrites the masks of a function as vectors
/// of ints that are 0 or -1.
///
/// A processor without mask registers needs that form. LLVM would convert the masks too, but it chooses the
/// size of the ints from the number of lanes alone, so it packs and unpacks a mask around most operations.
/// Here each mask keeps the size of the comparisons that it comes from.
void widen_masks(llvm::Function& function);

}  // namespace assay::jit
