#include "kernel/jit/shape.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "kernel/base/errors.h"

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

using Ids = llvm::DenseMap<const llvm::Value*, std::uint64_t>;

Ids number_values(const llvm::Module& module) {
  Ids ids;
  const auto number = [&](const llvm::Value& value) { ids.try_emplace(&value, ids.size()); };
  for (const llvm::Function& function : module) {
    number(function);
    for (const llvm::Argument& argument : function.args()) number(argument);
    for (const llvm::BasicBlock& block : function) number(block);
    for (const llvm::Instruction& instruction : llvm::instructions(function)) number(instruction);
  }
  return ids;
}

void add_operand(Shape& shape, llvm::Use& use, const Ids& ids) {
  std::vector<std::uint64_t>& outline = shape.outline;
  const llvm::Type& type = *use->getType();
  outline.push_back(code_of(type));
  const auto* constant = llvm::dyn_cast<llvm::Constant>(use);
  if (const auto* callee = llvm::dyn_cast<llvm::Function>(use)) {
    outline.insert(outline.end(), {callee->getIntrinsicID(), ids.lookup(use)});
  } else if (constant == nullptr) {
    outline.insert(outline.end(), {0, ids.lookup(use)});
  } else if (llvm::isa<llvm::UndefValue>(constant)) {
    outline.push_back(4);
  } else if (type.isVectorTy() && constant->getSplatValue() == nullptr) {
    outline.push_back(3);
    for (unsigned i = 0; constant->getAggregateElement(i) != nullptr; ++i)
      outline.push_back(bits_of(*constant->getAggregateElement(i)));
  } else if (type.isVectorTy() && type.getScalarSizeInBits() > 1) {
    outline.push_back(1);
    shape.numbers.push_back(bits_of(*constant));
    shape.uses.push_back(&use);
  } else {
    outline.insert(outline.end(), {2, bits_of(*constant)});
  }
}

}  // namespace

Shape::Shape(llvm::Module& module) {
  const Ids ids = number_values(module);
  for (llvm::Function& function : module) {
    outline.push_back(function.getInstructionCount());
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      // Shuffle masks, alignments and alloca types are omitted, because the types and the width determine
      // them.
      const auto* comparison = llvm::dyn_cast<llvm::CmpInst>(&instruction);
      outline.insert(outline.end(),
                     {instruction.getOpcode(), code_of(*instruction.getType()), instruction.getNumOperands(),
                      comparison != nullptr ? std::uint64_t{comparison->getPredicate()} : 0});
      for (llvm::Use& use : instruction.operands()) add_operand(*this, use, ids);
    }
  }
}

void Shape::make_variable(const std::vector<bool>& marked) {
  for (std::size_t i = 0; i < uses.size(); ++i) {
    if (!marked[i]) continue;
    auto* user = llvm::cast<llvm::Instruction>(uses[i]->getUser());
    const auto* type = llvm::cast<llvm::FixedVectorType>(uses[i]->get()->getType());
    llvm::IRBuilder<> code(user);
    llvm::Value* table = std::prev(user->getFunction()->arg_end());
    llvm::Value* number =
        code.CreateLoad(type->getElementType(), code.CreateConstGEP1_64(code.getInt64Ty(), table, i));
    uses[i]->set(code.CreateVectorSplat(type->getNumElements(), number));
  }
}

}  // namespace assay::jit
