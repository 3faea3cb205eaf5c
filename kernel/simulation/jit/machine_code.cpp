#include "kernel/simulation/jit/machine_code.h"

#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/Memory.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <mutex>
#include <ranges>

#include "kernel/simulation/jit/mask_widening.h"
#include "kernel/support/errors.h"

namespace assay::jit {
namespace {

void check(llvm::Error error) {
  if (error) throw MachineError("cannot compile the model: " + llvm::toString(std::move(error)));
}

template <class T>
T checked(llvm::Expected<T> result) {
  check(result.takeError());
  return std::move(*result);
}

bool may_execute_own_code() {
  using llvm::sys::Memory;
  std::error_code error;
  const llvm::sys::OwningMemoryBlock page(
      Memory::allocateMappedMemory(1, nullptr, Memory::MF_READ | Memory::MF_WRITE, error));
  return error || !Memory::protectMappedMemory(page.getMemoryBlock(), Memory::MF_READ | Memory::MF_EXEC);
}

llvm::orc::JITTargetMachineBuilder describe_machine(InstructionSet instructions) {
  static std::once_flag initialised;
  std::call_once(initialised, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
  });
  llvm::orc::JITTargetMachineBuilder machine = checked(llvm::orc::JITTargetMachineBuilder::detectHost());
  if (instructions != host_instruction_set())
    machine.setCPU(instructions == InstructionSet::Avx2 ? "x86-64-v3" : "x86-64").setFeatures("");
  machine.getOptions().AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return machine;
}

void optimise(llvm::Module& module, llvm::TargetMachine& machine, InstructionSet instructions) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(call_graph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, call_graph, modules);
  const auto run = [&](const char* passes) {
    llvm::ModulePassManager pipeline;
    check(builder.parsePassPipeline(pipeline, passes));
    pipeline.run(module, modules);
  };
  // The code is already vectorised, so the full pipeline would take longer and gain nothing. These passes
  // turn stack variables into registers (sroa), share common subexpressions (early-cse), simplify
  // instructions, and remove dead stores (dse) and dead code (adce).
  run("function(sroa,early-cse<memssa>,instsimplify,dse,adce)");
  if (instructions == InstructionSet::Avx512) return;
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) widen_masks(function);
  }
  run("function(adce)");
}

/// The time to schedule a basic block is quadratic in its length. LLVM would merge blocks that are only
/// joined by a jump, so each piece ends in a test that the function's first argument is not null, which the
/// back end cannot decide.
void split_long_blocks(llvm::Function& function) {
  constexpr std::size_t max_length = 3000;
  constexpr std::size_t part_length = 500;
  std::vector<llvm::Instruction*> cuts;
  for (llvm::BasicBlock& block : function) {
    if (block.size() <= max_length) continue;
    std::size_t length = 0;
    for (llvm::Instruction& instruction :
         llvm::make_range(block.getFirstNonPHIOrDbgOrAlloca(), block.end())) {
      if (++length % part_length == 0) cuts.push_back(&instruction);
    }
  }
  for (llvm::Instruction* cut : cuts | std::views::reverse) {
    llvm::Value* is_null = llvm::IRBuilder(cut).CreateIsNull(function.getArg(0));
    SplitBlockAndInsertIfThen(is_null, cut, /*Unreachable=*/true);
  }
}

}  // namespace

MachineCode::MachineCode(std::unique_ptr<llvm::LLVMContext> context, std::unique_ptr<llvm::Module> module,
                         InstructionSet instructions, const std::vector<std::string>& entries) {
  llvm::orc::ThreadSafeModule owned(std::move(module), std::move(context));
  if (!may_execute_own_code()) throw ExecutionDenied();
  llvm::orc::JITTargetMachineBuilder machine = describe_machine(instructions);
  jit_ = checked(llvm::orc::LLJITBuilder().setJITTargetMachineBuilder(machine).create());
  owned.getModuleUnlocked()->setDataLayout(jit_->getDataLayout());
  optimise(*owned.getModuleUnlocked(), *checked(machine.createTargetMachine()), instructions);
  for (llvm::Function& function : *owned.getModuleUnlocked()) split_long_blocks(function);
  check(jit_->addIRModule(std::move(owned)));
  for (const std::string& entry : entries)
    functions_.push_back(checked(jit_->lookup(entry)).toPtr<KernelFunction>());
}

MachineCode::~MachineCode() = default;

}  // namespace assay::jit
