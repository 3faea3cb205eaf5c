#include "kernel/simulation/jit/kernel_compiler.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <bit>
#include <mutex>

#include "kernel/ir/optimize.h"
#include "kernel/simulation/jit/code_template.h"
#include "kernel/simulation/jit/kernel_emitter.h"
#include "kernel/simulation/jit/mode_analysis.h"
#include "kernel/simulation/jit/procedure_emitter.h"
#include "kernel/simulation/jit/sparse_runtime.h"
#include "kernel/simulation/jit/transition_table.h"
#include "kernel/support/errors.h"
#include "kernel/support/lru_cache.h"

namespace assay::jit {
namespace {

constexpr std::size_t max_cache_entries = 32;

/// Models that differ only in their constants have the same key.
struct CodeCacheKey {
  InstructionSet instructions;
  std::vector<std::uint64_t> structure;

  bool operator==(const CodeCacheKey&) const = default;
};

struct CodeCacheEntry {
  std::vector<std::uint64_t> constants;
  std::vector<std::optional<std::size_t>> places;  // Set for the constants that have been seen to vary.
  std::shared_ptr<const MachineCode> code;
};

struct CodeCache {
  std::mutex mutex;
  LruCache<CodeCacheKey, CodeCacheEntry> entries{max_cache_entries};
};

decltype(SimulationKernel::make_runtime) runtime_maker(const ir::Program& program,
                                                       const SteppingMethod& method,
                                                       const FrameLayout& layout,
                                                       InstructionSet instructions) {
  if (const auto* plan = std::get_if<TablePlan>(&method))
    return std::bind_front(make_transition_table, *plan);
  if (const auto* plan = std::get_if<SparsePlan>(&method))
    return std::bind_front(make_sparse_runtime,
                           std::make_shared<OptionRoutines>(*plan, program, layout, instructions));
  return {};
}

}  // namespace

SimulationKernel KernelCompiler::compile(const ir::Program& given, const CodegenStrategy& strategy,
                                         unsigned width) {
  ensure(std::has_single_bit(width) && width <= max_width, "the number of lanes is not supported");
  const std::optional<ir::Program> optimized =
      std::holds_alternative<ir::Script>(given.model.behaviour) && strategy.is_for_plain_runs
          ? std::optional(optimize(given))
          : std::nullopt;
  const ir::Program& program = optimized ? *optimized : given;
  const FrameLayout layout = lay_out_frame(program, strategy.method, width);
  auto context = std::make_unique<llvm::LLVMContext>();
  auto module = std::make_unique<llvm::Module>("model", *context);
  emit_kernel(program, strategy, layout, instructions_, *module);
  CodeTemplate code_template(*module);

  auto make_runtime = runtime_maker(program, strategy.method, layout, instructions_);

  static auto& cache = *new CodeCache;  // Leaked, because LLVM may be destroyed first at exit.
  const std::scoped_lock lock(cache.mutex);
  CodeCacheEntry& entry = cache.entries.find_or_add({instructions_, code_template.structure}, [&] {
    return CodeCacheEntry{code_template.constants,
                          std::vector<std::optional<std::size_t>>(code_template.constants.size())};
  });
  for (std::size_t i = 0; i < code_template.constants.size(); ++i) {
    if (entry.places[i] || entry.constants[i] == code_template.constants[i]) continue;
    entry.places[i] = i;
    entry.code.reset();
  }
  if (!entry.code) {
    code_template.parameterize(entry.places);
    entry.code = std::make_shared<MachineCode>(std::move(context), std::move(module), instructions_);
    ++compilations_;
  }
  return {layout,
          entry.code,
          std::move(code_template.constants),
          strategy.is_for_plain_runs,
          strategy.is_in_lockstep(),
          optimized ? find_mode_variable(*optimized) : std::nullopt,
          std::move(make_runtime)};
}

std::unique_ptr<const MachineCode> compile_procedures(const ir::Model& model,
                                                      const std::vector<ir::ProcedureId>& procedures,
                                                      const std::vector<ir::VarId>& observed,
                                                      const FrameLayout& frame) {
  auto context = std::make_unique<llvm::LLVMContext>();
  auto module = std::make_unique<llvm::Module>("model", *context);
  const std::vector<std::string> entries =
      emit_procedures(model, procedures, observed, ScratchPolicy::Kept, frame, *module);
  return std::make_unique<MachineCode>(std::move(context), std::move(module), allowed_instruction_set(),
                                       entries);
}

}  // namespace assay::jit
