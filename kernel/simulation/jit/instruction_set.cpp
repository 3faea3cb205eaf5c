#include "kernel/simulation/jit/instruction_set.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>
#include <cstdlib>
#include <string>

#include "kernel/support/environment.h"
#include "kernel/support/errors.h"

namespace assay::jit {

InstructionSet host_instruction_set() {
  static const llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
  if (features.lookup("avx512bw")) return InstructionSet::Avx512;
  return features.lookup("avx2") ? InstructionSet::Avx2 : InstructionSet::Basic;
}

InstructionSet allowed_instruction_set() {
  const std::string most = environment_variable("ASSAY_VECTORS").value_or("");
  if (most.empty() || most == "avx512") return host_instruction_set();
  if (most == "avx2") return std::min(host_instruction_set(), InstructionSet::Avx2);
  if (most == "none") return InstructionSet::Basic;
  throw MachineError("ASSAY_VECTORS is '" + most + "', but must be avx512, avx2 or none");
}

}  // namespace assay::jit
