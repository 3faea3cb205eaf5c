#include "kernel/jit/compiler.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <list>
#include <mutex>

#include "kernel/base/errors.h"
#include "kernel/ir/streamline.h"
#include "kernel/jit/kernel_emitter.h"
#include "kernel/jit/modes.h"
#include "kernel/jit/procedure_emitter.h"
#include "kernel/jit/shape.h"

namespace assay::jit {
namespace {

constexpr std::size_t max_families = 32;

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

struct Family {
  std::string cpu;
  std::vector<std::uint64_t> outline, numbers;
  std::vector<bool> varies;
  std::shared_ptr<const MachineCode> code;
};

struct Library {
  Family& family_of(const Shape& shape, const std::string& cpu) {
    const auto is_it = [&](const Family& family) {
      return family.cpu == cpu && family.outline == shape.outline;
    };
    if (const auto known = std::ranges::find_if(families, is_it); known != families.end()) {
      families.splice(families.begin(), families, known);
    } else {
      families.push_front({cpu, shape.outline, shape.numbers, std::vector<bool>(shape.numbers.size())});
      if (families.size() > max_families) families.pop_back();
    }
    return families.front();
  }

  std::mutex mutex;
  std::list<Family> families;  // The most recently used entry comes first.
};

}  // namespace

Compiler::Compiler(Target target) : target_(std::move(target)) {
  if (target_.cpu.empty()) target_.cpu = allowed_cpu();
  ensure(std::has_single_bit(target_.width.value_or(1)) && target_.width <= max_width,
         "the number of lanes is not supported");
}

/// More lanes hide more latency, but spill more registers. A DTMC step works mostly on 16-bit ints, and an
/// AVX-512 register holds 32 of them.
unsigned Compiler::width_for(const ir::Program& program) const {
  if (target_.width) return *target_.width;
  if (!host_has("avx512f") || !target_.cpu.empty()) return 8;
  const ir::Model& model = program.model;
  return !model.script && model.time == ir::Time::Discrete && model.moves.size() <= 64 ? 32 : 16;
}

Kernel Compiler::compile(const ir::Program& given, const Tactics& tactics) {
  const std::optional<ir::Program> leaner =
      given.model.script && tactics.is_for_plain_runs ? std::optional(streamlined(given)) : std::nullopt;
  const ir::Program& program = leaner ? *leaner : given;
  ensure(!tactics.is_chained() || !tactics.chain.control.fields.empty(),
         "a chain has nothing to tell its links apart");
  const FrameLayout layout(program, width_for(program));
  auto context = std::make_unique<llvm::LLVMContext>();
  auto module = std::make_unique<llvm::Module>("model", *context);
  emit_kernel(program, tactics, layout, *module);
  Shape shape(*module);

  static auto& library = *new Library;  // Leaked, because LLVM may be destroyed first at exit.
  const std::scoped_lock lock(library.mutex);
  Family& family = library.family_of(shape, target_.cpu);
  for (std::size_t i = 0; i < shape.numbers.size(); ++i) {
    if (family.varies[i] || family.numbers[i] == shape.numbers[i]) continue;
    family.varies[i] = true;
    family.code.reset();
  }
  if (!family.code) {
    shape.make_variable(family.varies);
    family.code = std::make_shared<MachineCode>(std::move(context), std::move(module), target_.cpu);
    ++compilations_;
  }
  return {layout,
          family.code,
          std::move(shape.numbers),
          tactics.is_for_plain_runs,
          tactics.is_in_lockstep(),
          leaner ? find_mode(*leaner) : std::nullopt};
}

std::unique_ptr<const MachineCode> compile_procedures(const ir::Model& model,
                                                      const std::vector<ir::ProcedureId>& procedures,
                                                      const std::vector<ir::VarId>& observed,
                                                      const FrameLayout& frame) {
  auto context = std::make_unique<llvm::LLVMContext>();
  auto module = std::make_unique<llvm::Module>("model", *context);
  const std::vector<std::string> entries =
      emit_procedures(model, procedures, observed, Scratch::Kept, frame, *module);
  return std::make_unique<MachineCode>(std::move(context), std::move(module), allowed_cpu(), entries);
}

}  // namespace assay::jit
