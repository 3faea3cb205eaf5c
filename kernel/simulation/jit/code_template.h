#pragma once

#include <cstdint>
#include <vector>

namespace llvm {
class Module;
class Use;
}  // namespace llvm

namespace assay::jit {

/// Splits an LLVM module into its numeric constants and everything else, which is its structure. Two modules
/// with equal structure differ only in these constants, so they can share machine code.
struct CodeTemplate {
  explicit CodeTemplate(llvm::Module& module);

  /// Rewrites each function to load the marked constants from its last argument, which must point to
  /// `constants`.
  void parameterize(const std::vector<bool>& marked);

  std::vector<std::uint64_t> structure;
  std::vector<std::uint64_t> constants;  ///< The bit patterns, with one entry per use.
  std::vector<llvm::Use*> uses;
};

}  // namespace assay::jit
