#pragma once

#include <cstdint>
#include <vector>

namespace llvm {
class Module;
class Use;
}  // namespace llvm

namespace assay::jit {

/// Code taken apart into the numbers that it computes with and everything else. Two modules
/// with one outline differ in nothing but those numbers.
struct Shape {
  explicit Shape(llvm::Module& module);

  /// Makes each function fetch the marked numbers from its last argument, which is to hold `numbers`.
  void make_variable(const std::vector<bool>& marked);

  std::vector<std::uint64_t> outline;
  std::vector<std::uint64_t> numbers;  ///< Their bits, once for each use.
  std::vector<llvm::Use*> uses;
};

}  // namespace assay::jit
