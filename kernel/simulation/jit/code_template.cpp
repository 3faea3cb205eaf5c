#include "kernel/simulation/jit/code_template.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "kernel/support/errors.h"

namespace assay::jit {
namespace {

std::uint64_t code_of(const llvm::Type& type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type);
  const std::uint64_t lanes = vector != nullptr ? vector->getNumElements() : 0;
  return (lanes << 32U) | (type.getScalarSizeInBits() << 8U) | type.getScalarType()->getTypeID();
}

std::uint64_t bits_of(const llvm::Constant& constant) {
  const llvm::Constant* scalar = constant.getType()->isVectorTy() ? constant.getSplatValue() : &constant;
  if (const auto* real = llvm::dyn_cast_or_null<llvm::ConstantFP>(scalar))
    return real->getValue().bitcastToAPInt().getZExtValue();
  const auto* integer = llvm::dyn_cast_or_null<llvm::ConstantInt>(scalar);
  ensure(integer != nullptr, "a kernel has a constant that is not one number");
  return integer->getZExtValue();
}

using LlvmValueIds = llvm::DenseMap<const llvm::Value*, std::uint64_t>;

void number_values(const llvm::Function& function, LlvmValueIds& ids) {
  const auto number = [&](const llvm::Value& value) { ids.try_emplace(&value, ids.size()); };
  number(function);
  for (const llvm::Argument& argument : function.args()) number(argument);
  for (const llvm::BasicBlock& block : function) number(block);
  for (const llvm::Instruction& instruction : llvm::instructions(function)) number(instruction);
}

/// Encodes the operand's type and then its kind: 0 for a computed value, 1 for a constant that goes into
/// `constants`, 2 for a constant that is part of the structure, 3 for a vector with unequal elements, and 4
/// for an undefined value. A *splat* is LLVM's word for a vector whose elements are all equal.
void add_operand(CodeTemplate& code_template, llvm::Use& use, const LlvmValueIds& ids,
                 bool are_offsets_constants) {
  std::vector<std::uint64_t>& structure = code_template.structure;
  const llvm::Type& type = *use->getType();
  structure.push_back(code_of(type));
  const auto* constant = llvm::dyn_cast<llvm::Constant>(use);
  if (const auto* callee = llvm::dyn_cast<llvm::Function>(use)) {
    structure.insert(structure.end(), {callee->getIntrinsicID(), ids.lookup(use)});
  } else if (constant == nullptr) {
    structure.insert(structure.end(), {0, ids.lookup(use)});
  } else if (llvm::isa<llvm::UndefValue>(constant)) {
    structure.push_back(4);
  } else if (type.isVectorTy() && constant->getSplatValue() == nullptr) {
    structure.push_back(3);
    for (unsigned i = 0; constant->getAggregateElement(i) != nullptr; ++i)
      structure.push_back(bits_of(*constant->getAggregateElement(i)));
  } else if (type.isVectorTy() ? type.getScalarSizeInBits() > 1
                               : are_offsets_constants && llvm::isa<llvm::GetElementPtrInst>(use.getUser())) {
    structure.push_back(1);
    code_template.constants.push_back(bits_of(*constant));
    code_template.uses.push_back(&use);
  } else {
    structure.insert(structure.end(), {2, bits_of(*constant)});
  }
}

void add_function(CodeTemplate& code_template, llvm::Function& function, const LlvmValueIds& ids,
                  bool are_offsets_constants) {
  std::vector<std::uint64_t>& structure = code_template.structure;
  structure.push_back(function.getInstructionCount());
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    // Alignments and alloca types are omitted, because the types and the width determine them.
    const auto* comparison = llvm::dyn_cast<llvm::CmpInst>(&instruction);
    structure.insert(structure.end(),
                     {instruction.getOpcode(), code_of(*instruction.getType()), instruction.getNumOperands(),
                      comparison != nullptr ? std::uint64_t{comparison->getPredicate()} : 0});
    if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction))
      structure.insert(structure.end(), shuffle->getShuffleMask().begin(), shuffle->getShuffleMask().end());
    for (llvm::Use& use : instruction.operands()) add_operand(code_template, use, ids, are_offsets_constants);
  }
}

}  // namespace

CodeTemplate::CodeTemplate(llvm::Module& module) {
  LlvmValueIds ids;
  for (const llvm::Function& function : module) number_values(function, ids);
  for (llvm::Function& function : module) add_function(*this, function, ids, false);
}

CodeTemplate::CodeTemplate(llvm::Function& function) {
  LlvmValueIds ids;
  number_values(function, ids);
  add_function(*this, function, ids, true);
}

void CodeTemplate::parameterize(const std::vector<std::optional<std::size_t>>& places) {
  for (std::size_t i = 0; i < uses.size(); ++i) {
    if (!places[i]) continue;
    auto* user = llvm::cast<llvm::Instruction>(uses[i]->getUser());
    llvm::Type* type = uses[i]->get()->getType();
    llvm::IRBuilder<> code(user);
    llvm::Value* table = std::prev(user->getFunction()->arg_end());
    llvm::LoadInst* number =
        code.CreateLoad(type->getScalarType(), code.CreateConstGEP1_64(code.getInt64Ty(), table, *places[i]));
    number->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(user->getContext(), {}));
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    uses[i]->set(vector != nullptr ? code.CreateVectorSplat(vector->getNumElements(), number) : number);
  }
}

}  // namespace assay::jit
