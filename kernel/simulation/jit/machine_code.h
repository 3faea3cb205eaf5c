#pragma once

#include <memory>
#include <string>

#include "kernel/simulation/jit/frame_layout.h"
#include "kernel/simulation/jit/instruction_set.h"
#include "kernel/support/errors.h"

namespace llvm {
class LLVMContext;
class Module;
namespace orc {
class LLJIT;
}
}  // namespace llvm

namespace assay::jit {

/// The system does not let this process make memory executable, as under systemd's MemoryDenyWriteExecute.
struct ExecutionDenied : MachineError {
  ExecutionDenied()
      : MachineError("this machine does not allow executable memory, which compiled models need") {}
};

/// Optimises an LLVM module, compiles it with LLVM's just-in-time compiler (the class LLJIT of its ORC
/// library), and keeps the machine code loaded in this process.
class MachineCode {
 public:
  /// Throws ExecutionDenied.
  MachineCode(std::unique_ptr<llvm::LLVMContext> context, std::unique_ptr<llvm::Module> module,
              InstructionSet instructions, const std::vector<std::string>& entries = {kernel_name});
  ~MachineCode();

  KernelFunction* function(std::size_t entry = 0) const { return functions_[entry]; }

 private:
  std::unique_ptr<llvm::orc::LLJIT> jit_;
  std::vector<KernelFunction*> functions_;
};

}  // namespace assay::jit
