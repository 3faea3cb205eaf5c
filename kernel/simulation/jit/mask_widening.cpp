#include "kernel/simulation/jit/mask_widening.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>

#include <map>

namespace assay::jit {
namespace {

using llvm::Instruction;
using llvm::Value;

bool is_mask(const Value* value) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  return vector != nullptr && vector->getNumElements() > 1 && vector->isIntOrIntVectorTy(1);
}

/// Returns whether the instruction makes a mask from masks, bit by bit.
bool is_mask_logic(const Instruction& instruction) {
  const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&instruction);
  return is_mask(&instruction) &&
         (instruction.isBitwiseLogicOp() || llvm::isa<llvm::PHINode>(instruction) ||
          (comparison != nullptr && comparison->isEquality() && is_mask(comparison->getOperand(0))));
}

bool is_zero(const Value* value) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(value);
  return constant != nullptr && constant->isNullValue();
}

class MaskWidener {
 public:
  explicit MaskWidener(llvm::Function& function) : code_(function.getContext()) {
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
      for (Instruction& instruction : *block) instructions_.push_back(&instruction);
    }
  }

  void run() {
    choose_sizes();
    for (Instruction* instruction : instructions_) {
      code_.SetInsertPoint(instruction);
      if (is_mask_logic(*instruction)) {
        widened_[instruction] = widen_logic(*instruction);
        continue;
      }
      rewrite_user(*instruction);
      if (!is_mask(instruction)) continue;
      code_.SetInsertPoint(instruction->getNextNode());
      widened_[instruction] = code_.CreateSExt(instruction, type_of(instruction, size_of(instruction)));
    }
    for (Instruction* instruction : instructions_) {
      if (auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction); phi != nullptr && is_mask(phi))
        complete(*phi);
    }
  }

 private:
  /// A combination of masks has the size of the smallest, which takes the fewest registers. A mask that comes
  /// from no comparison has the size of its smallest user.
  void choose_sizes() {
    bool has_changed = true;
    const auto limit = [&](const Value* mask, unsigned size) {
      unsigned& chosen = sizes_.try_emplace(mask, size + 1).first->second;
      has_changed = has_changed || size < chosen;
      chosen = std::min(chosen, size);
    };
    while (std::exchange(has_changed, false)) {
      for (const Instruction* instruction : instructions_) {
        if (is_mask_logic(*instruction)) {
          for (const Value* operand : instruction->operands()) {
            if (sizes_.count(operand) != 0) limit(instruction, sizes_.lookup(operand));
          }
        } else if (is_mask(instruction) && llvm::isa<llvm::CmpInst>(instruction)) {
          limit(instruction, instruction->getOperand(0)->getType()->getScalarSizeInBits());
        }
      }
    }
    const auto from_comparisons = sizes_;
    for (const Instruction* user : llvm::reverse(instructions_)) {
      for (const Value* operand : user->operands()) {
        if (!is_mask(operand) || from_comparisons.count(operand) != 0) continue;
        if (is_mask_logic(*user)) limit(operand, size_of(user));
        if (llvm::isa<llvm::SelectInst>(user)) limit(operand, user->getType()->getScalarSizeInBits());
      }
    }
  }

  unsigned size_of(const Value* mask) const { return sizes_.count(mask) != 0 ? sizes_.lookup(mask) : 32; }
  llvm::Type* type_of(const Value* mask, unsigned size) {
    return mask->getType()->getWithNewType(code_.getIntNTy(size));
  }

  /// Returns the mask as ints of that size, for use at the insertion point.
  Value* widened(Value* mask, unsigned size) {
    if (llvm::isa<llvm::Constant>(mask)) return code_.CreateSExt(mask, type_of(mask, size));
    Value*& converted = converted_[{mask, size, code_.GetInsertBlock()}];
    if (converted == nullptr) converted = code_.CreateSExtOrTrunc(widened_.lookup(mask), type_of(mask, size));
    return converted;
  }

  Value* widen_logic(Instruction& logic) {
    const unsigned size = size_of(&logic);
    if (llvm::isa<llvm::PHINode>(logic))
      return code_.CreatePHI(type_of(&logic, size), logic.getNumOperands());
    Value* a = widened(logic.getOperand(0), size);
    Value* b = widened(logic.getOperand(1), size);
    const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&logic);
    if (comparison == nullptr)
      return code_.CreateBinOp(llvm::cast<llvm::BinaryOperator>(logic).getOpcode(), a, b);
    Value* differs = code_.CreateXor(a, b);
    return comparison->getPredicate() == llvm::CmpInst::ICMP_NE ? differs : code_.CreateNot(differs);
  }

  void complete(llvm::PHINode& phi) {
    for (unsigned i = 0; i < phi.getNumIncomingValues(); ++i) {
      code_.SetInsertPoint(phi.getIncomingBlock(i)->getTerminator());
      llvm::cast<llvm::PHINode>(widened_.lookup(&phi))
          ->addIncoming(widened(phi.getIncomingValue(i), size_of(&phi)), phi.getIncomingBlock(i));
    }
  }

  void rewrite_user(Instruction& user) {
    const unsigned size = user.getType()->getScalarSizeInBits();
    if (user.getNumOperands() > 0 && is_mask(user.getOperand(0)) && !is_mask(&user)) {
      auto* select = llvm::dyn_cast<llvm::SelectInst>(&user);
      if (select != nullptr || llvm::isa<llvm::SExtInst>(user)) {
        user.replaceAllUsesWith(select != nullptr ? widen_select(*select)
                                                  : widened(user.getOperand(0), size));
        return;
      }
    }
    for (llvm::Use& operand : user.operands()) {
      if (is_mask(operand)) operand.set(code_.CreateIsNeg(widened(operand, size_of(operand))));
    }
  }

  /// A blend (the instruction that selects between two vectors) is slower than a bitwise operation, so it is
  /// avoided where one such operation is enough.
  Value* widen_select(llvm::SelectInst& select) {
    llvm::Type* type = select.getType();
    Value* mask = widened(select.getCondition(), type->getScalarSizeInBits());
    Value* yes = select.getTrueValue();
    Value* no = select.getFalseValue();
    const auto masked = [&](Value* value, Value* by) {
      return code_.CreateBitCast(code_.CreateAnd(code_.CreateBitCast(value, by->getType()), by), type);
    };
    if (is_zero(no)) return masked(yes, mask);
    if (is_zero(yes)) return masked(no, code_.CreateNot(mask));
    if (auto* change = llvm::dyn_cast<llvm::BinaryOperator>(yes);
        change != nullptr && change->getOperand(0) == no) {
      const auto* constant = llvm::dyn_cast<llvm::Constant>(change->getOperand(1));
      const Instruction::BinaryOps op = change->getOpcode();
      if (constant != nullptr && constant->isOneValue() && (op == Instruction::Add || op == Instruction::Sub))
        return op == Instruction::Add ? code_.CreateSub(no, mask) : code_.CreateAdd(no, mask);
      if (op == Instruction::Add || op == Instruction::Sub || op == Instruction::Xor || op == Instruction::Or)
        return code_.CreateBinOp(op, no, masked(change->getOperand(1), mask));
    }
    // There is no blend by the sign bits of 16-bit ints, but there is one for bytes.
    llvm::Type* blended =
        type->getScalarSizeInBits() != 16
            ? type
            : llvm::FixedVectorType::get(code_.getInt8Ty(), type->getPrimitiveSizeInBits() / 8);
    Value* signs = code_.CreateIsNeg(blended == type ? mask : code_.CreateBitCast(mask, blended));
    return code_.CreateBitCast(
        code_.CreateSelect(signs, code_.CreateBitCast(yes, blended), code_.CreateBitCast(no, blended)), type);
  }

  llvm::IRBuilder<> code_;
  // Each comes before its users, except for phi nodes, which merge values where branches or loops join.
  std::vector<Instruction*> instructions_;
  llvm::DenseMap<const Value*, unsigned> sizes_;
  llvm::DenseMap<const Value*, Value*> widened_;
  std::map<std::tuple<const Value*, unsigned, const llvm::BasicBlock*>, Value*> converted_;
};

}  // namespace

void widen_masks(llvm::Function& function) { MaskWidener(function).run(); }

}  // namespace assay::jit
