#include "kernel/simulation/jit/kernel_compiler.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Host.h>

#include <bit>
#include <cstdlib>
#include <mutex>

#include "kernel/ir/optimize.h"
#include "kernel/simulation/jit/code_template.h"
#include "kernel/simulation/jit/kernel_emitter.h"
#include "kernel/simulation/jit/mode_analysis.h"
#include "kernel/simulation/jit/procedure_emitter.h"
#include "kernel/support/errors.h"
#include "kernel/support/lru_cache.h"
#include "kernel/support/match.h"

namespace assay::jit {
namespace {

constexpr std::size_t max_cache_entries = 32;

bool host_has(const char* feature) {
  static const llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
  return features.lookup(feature);
}

/// Returns an older processor than the host if ASSAY_VECTORS restricts the instruction set, and otherwise "".
std::string allowed_cpu() {
  const char* setting = std::getenv("ASSAY_VECTORS");  // NOLINT(concurrency-mt-unsafe): nothing sets one.
  const std::string most = setting != nullptr ? setting : "";
  if (most.empty() || most == "avx512") return "";
  if (most == "avx2") return host_has("avx512f") ? "x86-64-v3" : "";
  if (most == "none") return host_has("avx") ? "x86-64" : "";
  throw MachineError("ASSAY_VECTORS is '" + most + "', but must be avx512, avx2 or none");
}

/// Models that differ only in their constants have the same key.
struct CodeCacheKey {
  std::string cpu;
  std::vector<std::uint64_t> structure;

  bool operator==(const CodeCacheKey&) const = default;
};

struct CodeCacheEntry {
  std::vector<std::uint64_t> constants;
  std::vector<bool> varies;
  std::shared_ptr<const MachineCode> code;
};

struct CodeCache {
  std::mutex mutex;
  LruCache<CodeCacheKey, CodeCacheEntry> entries{max_cache_entries};
};

}  // namespace

KernelCompiler::KernelCompiler(JitTarget target) : target_(std::move(target)) {
  if (target_.cpu.empty()) target_.cpu = allowed_cpu();
  ensure(std::has_single_bit(target_.width.value_or(1)) && target_.width <= max_width,
         "the number of lanes is not supported");
}

/// More lanes hide more latency, but spill more registers. A DTMC step works mostly on 16-bit ints, and an
/// AVX-512 register holds 32 of them.
unsigned KernelCompiler::width_for(const ir::Program& program) const {
  if (target_.width) return *target_.width;
  if (!host_has("avx512f") || !target_.cpu.empty()) return 8;
  return match(
      program.model.behaviour,
      [](const ir::GuardedCommands& commands) {
        return commands.time == ir::Time::Discrete && commands.moves.size() <= 64 ? 32U : 16U;
      },
      [](const ir::Script&) { return 16U; });
}

SimulationKernel KernelCompiler::compile(const ir::Program& given, const CodegenStrategy& strategy) {
  const std::optional<ir::Program> optimized =
      std::holds_alternative<ir::Script>(given.model.behaviour) && strategy.is_for_plain_runs
          ? std::optional(optimize(given))
          : std::nullopt;
  const ir::Program& program = optimized ? *optimized : given;
  ensure(!strategy.is_chained() || !strategy.chain.control.fields.empty(),
         "a chain has nothing to tell its links apart");
  const FrameLayout layout(program, width_for(program));
  auto context = std::make_unique<llvm::LLVMContext>();
  auto module = std::make_unique<llvm::Module>("model", *context);
  emit_kernel(program, strategy, layout, *module);
  CodeTemplate code_template(*module);

  static auto& cache = *new CodeCache;  // Leaked, because LLVM may be destroyed first at exit.
  const std::scoped_lock lock(cache.mutex);
  CodeCacheEntry& entry = cache.entries.find_or_add({target_.cpu, code_template.structure}, [&] {
    return CodeCacheEntry{code_template.constants, std::vector<bool>(code_template.constants.size())};
  });
  for (std::size_t i = 0; i < code_template.constants.size(); ++i) {
    if (entry.varies[i] || entry.constants[i] == code_template.constants[i]) continue;
    entry.varies[i] = true;
    entry.code.reset();
  }
  if (!entry.code) {
    code_template.parameterize(entry.varies);
    entry.code = std::make_shared<MachineCode>(std::move(context), std::move(module), target_.cpu);
    ++compilations_;
  }
  return {layout,
          entry.code,
          std::move(code_template.constants),
          strategy.is_for_plain_runs,
          strategy.is_in_lockstep(),
          optimized ? find_mode_variable(*optimized) : std::nullopt};
}

std::unique_ptr<const MachineCode> compile_procedures(const ir::Model& model,
                                                      const std::vector<ir::ProcedureId>& procedures,
                                                      const std::vector<ir::VarId>& observed,
                                                      const FrameLayout& frame) {
  auto context = std::make_unique<llvm::LLVMContext>();
  auto module = std::make_unique<llvm::Module>("model", *context);
  const std::vector<std::string> entries =
      emit_procedures(model, procedures, observed, ScratchPolicy::Kept, frame, *module);
  return std::make_unique<MachineCode>(std::move(context), std::move(module), allowed_cpu(), entries);
}

}  // namespace assay::jit
