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
/// with equal structure differ only in these constants, so they can share machine code. This lets the JIT
/// compile once for all points of a sweep over constants.
struct CodeTemplate {
  explicit CodeTemplate(llvm::Module& module);
  /// Takes a function that calls no other. The byte offsets of its memory accesses count as constants too, so
  /// functions that differ only in the variables that they use have equal structure.
  explicit CodeTemplate(llvm::Function& function);

  /// Rewrites the code so that it loads constant i from entry `places[i]` of a table of 64-bit values. A
  /// constant without such an index stays in the code. The table is the last argument of each function.
  void parameterize(const std::vector<std::optional<std::size_t>>& places);

  std::vector<std::uint64_t> structure;
  std::vector<std::uint64_t> constants;  ///< The bit patterns, with one entry per use.
  /// For each constant, the operand of an LLVM instruction that holds it.
  std::vector<llvm::Use*> uses;
};

}  // namespace assay::jit
