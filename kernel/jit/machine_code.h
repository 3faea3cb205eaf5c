#pragma once

#include <memory>
#include <string>

#include "kernel/jit/frame.h"

namespace llvm {
class LLVMContext;
class Module;
namespace orc {
class LLJIT;
}
}  // namespace llvm

namespace assay::jit {

/// A module's KernelFunction, optimised and loaded into this process.
class MachineCode {
 public:
  MachineCode(std::unique_ptr<llvm::LLVMContext> context, std::unique_ptr<llvm::Module> module,
              const std::string& cpu);
  ~MachineCode();

  KernelFunction* function() const { return function_; }

 private:
  std::unique_ptr<llvm::orc::LLJIT> jit_;
  KernelFunction* function_;
};

}  // namespace assay::jit
