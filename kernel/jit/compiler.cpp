#include "kernel/jit/compiler.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>
#include <bit>

#include <list>
#include <mutex>
#include "kernel/base/errors.h"
#include "kernel/jit/kernel_emitter.h"
#include "kernel/jit/procedure_emitter.h"
#include "kernel/jit/shape.h"

namespace assay::jit {
namespace {

constexpr std::size_t max_families = 32;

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
  std::list<Family> families;  // The most recently used first.
};

}  // namespace

Compiler::Compiler(Target target) : target_(std::move(target)) {
  ensure(std::has_single_bit(target_.width.value_or(1)) && target_.width <= max_width,
         "the number of lanes is not supported");
}

/// More lanes hide more latency, but spill more. Only a discrete step on AMD's cores gains by two registers'
/// worth.
unsigned Compiler::width_for(const ir::Program& program) const {
  static const bool has_wide_registers = llvm::sys::getHostCPUFeatures().lookup("avx512f");
  if (target_.width) return *target_.width;
  if (!has_wide_registers) return 8;
  static const bool is_amd = llvm::sys::getHostCPUName().starts_with("znver");
  const ir::Model& model = program.model;
  return is_amd && !model.script && model.time == ir::Time::Discrete && model.moves.size() <= 64 ? 32 : 16;
}

Kernel Compiler::compile(const ir::Program& program, const Chain& chain) {
  ensure(chain.links.empty() || !chain.control.fields.empty(), "a chain has nothing to tell its links apart");
  const FrameLayout layout(program, width_for(program));
  auto context = std::make_unique<llvm::LLVMContext>();
  auto module = std::make_unique<llvm::Module>("model", *context);
  emit_kernel(program, chain, layout, *module);
  Shape shape(*module);

  static auto& library = *new Library;  // Never destroyed, since LLVM may be gone by then.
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
  return {layout, family.code, std::move(shape.numbers), !chain.links.empty()};
}

std::unique_ptr<const MachineCode> compile_procedures(const ir::Model& model,
                                                      const std::vector<ir::ProcedureId>& procedures,
                                                      const std::vector<ir::VarId>& observed,
                                                      const FrameLayout& frame) {
  auto context = std::make_unique<llvm::LLVMContext>();
  auto module = std::make_unique<llvm::Module>("model", *context);
  const std::vector<std::string> entries = emit_procedures(model, procedures, observed, frame, *module);
  return std::make_unique<MachineCode>(std::move(context), std::move(module), "", entries);
}

}  // namespace assay::jit
