#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace llvm {
class Function;
class Module;
class Use;
}  // namespace llvm

namespace assay::jit {

/// Splits an LLVM module into its numeric constants and everything else, which is its structure. Two modules
/// with equal structure differ only in these constants, so they can share machine code.
struct CodeTemplate {
  explicit CodeTemplate(llvm::Module& module);
  /// Takes a function that calls no other. Its offsets into the frame count as constants too.
  explicit CodeTemplate(llvm::Function& function);

  /// Rewrites the code to load each constant that has a place from that place in a table of 64-bit entries.
  /// The table is the last argument of each function.
  void parameterize(const std::vector<std::optional<std::size_t>>& places);

  std::vector<std::uint64_t> structure;
  std::vector<std::uint64_t> constants;  ///< The bit patterns, with one entry per use.
  std::vector<llvm::Use*> uses;
};

}  // namespace assay::jit
