#pragma once

#include <cstdint>
#include <vector>

namespace llvm {
class Function;
class Use;
}  // namespace llvm

namespace assay::jit {

/// A function taken apart into the numbers that it computes with and everything else. Two functions
/// with one outline differ in nothing but those numbers.
struct Shape {
  explicit Shape(llvm::Function& function);

  /// Makes the function fetch the marked numbers from its last argument, which is to hold `numbers`.
  void make_variable(const std::vector<bool>& marked);

  std::vector<std::uint64_t> outline;
  std::vector<std::uint64_t> numbers;  ///< Their bits, once for each use.
  std::vector<llvm::Use*> uses;
};

}  // namespace assay::jit
