#pragma once

namespace llvm {
class Function;
}

namespace assay::jit {

/// Rewrites the masks of a function, which are vectors of bits, as vectors of ints that are 0 or -1.
///
/// That is what a processor without mask registers works with. LLVM would get there too, but it chooses the
/// size of the ints from the number of lanes alone, so it packs and unpacks a mask around most operations.
/// Here each mask keeps the size of the comparisons that it comes from.
void widen_masks(llvm::Function& function);

}  // namespace assay::jit
