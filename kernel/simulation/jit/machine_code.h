#pragma once

#include <memory>
#include <string>

#include "kernel/simulation/jit/frame_layout.h"

namespace llvm {
class LLVMContext;
class Module;
namespace orc {
class LLJIT;
}
}  // namespace llvm

namespace assay::jit {

/// Optimises an LLVM module, compiles it with ORC's LLJIT, and keeps the machine code loaded in this process.
class MachineCode {
 public:
  MachineCode(std::unique_ptr<llvm::LLVMContext> context, std::unique_ptr<llvm::Module> module,
              const std::string& cpu, const std::vector<std::string>& entries = {kernel_name});
  ~MachineCode();

  KernelFunction* function(std::size_t entry = 0) const { return functions_[entry]; }

 private:
  std::unique_ptr<llvm::orc::LLJIT> jit_;
  std::vector<KernelFunction*> functions_;
};

}  // namespace assay::jit
