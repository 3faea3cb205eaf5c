#include "kernel/simulation/jit/machine_code.h"

#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>

#include <mutex>

#include "kernel/support/errors.h"

namespace assay::jit {
namespace {

/// The code is already vectorised, so the full pipeline would take longer and gain nothing.
constexpr const char* passes = "function(sroa,early-cse,instsimplify,adce)";

void check(llvm::Error error) {
  if (error) throw MachineError("cannot compile the model: " + llvm::toString(std::move(error)));
}

template <class T>
T checked(llvm::Expected<T> result) {
  check(result.takeError());
  return std::move(*result);
}

llvm::orc::JITTargetMachineBuilder describe_machine(const std::string& cpu) {
  static std::once_flag initialised;
  std::call_once(initialised, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
  });
  llvm::orc::JITTargetMachineBuilder machine = checked(llvm::orc::JITTargetMachineBuilder::detectHost());
  if (!cpu.empty()) machine.setCPU(cpu).setFeatures("");
  machine.getOptions().AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return machine;
}

void optimise(llvm::Module& module, llvm::TargetMachine& machine) {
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
  llvm::ModulePassManager pipeline;
  check(builder.parsePassPipeline(pipeline, passes));
  pipeline.run(module, modules);
}

}  // namespace

MachineCode::MachineCode(std::unique_ptr<llvm::LLVMContext> context, std::unique_ptr<llvm::Module> module,
                         const std::string& cpu, const std::vector<std::string>& entries) {
  llvm::orc::ThreadSafeModule owned(std::move(module), std::move(context));
  llvm::orc::JITTargetMachineBuilder machine = describe_machine(cpu);
  jit_ = checked(llvm::orc::LLJITBuilder().setJITTargetMachineBuilder(machine).create());
  owned.getModuleUnlocked()->setDataLayout(jit_->getDataLayout());
  optimise(*owned.getModuleUnlocked(), *checked(machine.createTargetMachine()));
  check(jit_->addIRModule(std::move(owned)));
  for (const std::string& entry : entries)
    functions_.push_back(checked(jit_->lookup(entry)).toPtr<KernelFunction>());
}

MachineCode::~MachineCode() = default;

}  // namespace assay::jit
