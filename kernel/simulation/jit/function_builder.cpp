#include "kernel/simulation/jit/function_builder.h"

#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

namespace assay::jit {
namespace {

/// Each pass also adds the idle time of 1/128 of a lane. So the loop always returns, and long runs can be
/// cancelled.
constexpr unsigned passes_per_idle_lane = 128;
constexpr unsigned refill_cost = 2;  // Measured in passes.

}  // namespace

MutableVector::MutableVector(SimdVector initial) : builder_(initial.builder()) {
  llvm::BasicBlock& entry = builder_->GetInsertBlock()->getParent()->getEntryBlock();
  slot_ = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(initial.value()->getType());
  builder_->CreateStore(initial.value(), slot_);
}

SimdVector MutableVector::get() const {
  return {*builder_, builder_->CreateLoad(slot_->getAllocatedType(), slot_)};
}

void MutableVector::set(SimdVector value) { builder_->CreateStore(resize_like(get(), value).value(), slot_); }

void MutableVector::set_where(SimdVector mask, SimdVector value) {
  set(select(mask, resize_like(get(), value), get()));
}

struct FunctionBuilder::LlvmBuilder : llvm::IRBuilder<llvm::InstSimplifyFolder> {
  LlvmBuilder(llvm::Module& module, const std::string& name, unsigned lanes)
      : IRBuilder(module.getContext(), llvm::InstSimplifyFolder(module.getDataLayout())),
        width(lanes),
        function(declare(module, name)) {
    function->addFnAttr(llvm::Attribute::NoUnwind);
    function->addFnAttr("prefer-vector-width", "512");
    // Without this alignment, each spilled register would straddle two cache lines.
    function->addFnAttr(llvm::Attribute::getWithStackAlignment(Context, llvm::Align(64)));
    SetInsertPoint(new_block());
  }

  llvm::Function* declare(llvm::Module& module, const std::string& name) {
    return llvm::cast<llvm::Function>(
        module.getOrInsertFunction(name, getInt64Ty(), getPtrTy(), getInt32Ty(), getInt32Ty(), getPtrTy())
            .getCallee());
  }

  llvm::BasicBlock* new_block() { return llvm::BasicBlock::Create(Context, "", function); }

  void when(llvm::Value* condition, const std::function<void()>& body, BranchLikelihood likelihood) {
    if (condition == getTrue()) {
      body();
      return;
    }
    llvm::BasicBlock* taken = new_block();
    llvm::BasicBlock* after = new_block();
    CreateCondBr(condition, taken, after,
                 likelihood == BranchLikelihood::Unlikely
                     ? llvm::MDBuilder(Context).createBranchWeights(1, 20)
                     : nullptr);
    SetInsertPoint(taken);
    body();
    CreateBr(after);
    SetInsertPoint(after);
  }

  llvm::Type* vector_of(ir::Type type) {
    llvm::Type* element = type == ir::Type::Real ? getDoubleTy() : getIntNTy(type == ir::Type::Int ? 32 : 1);
    return llvm::FixedVectorType::get(element, width);
  }

  llvm::Value* address(std::size_t offset) {
    return CreateConstGEP1_64(getInt8Ty(), function->getArg(0), offset);
  }

  llvm::Value* addresses(llvm::Type* vector, std::size_t offset, SimdVector slot) {
    llvm::Type* element = vector->getScalarType();
    const SimdVector lane(*this, CreateStepVector(vector_of(ir::Type::Int)));
    const SimdVector place = as_word(slot) * (element->isDoubleTy() ? width : 2 * width) + lane;
    return CreateGEP(element, address(offset), place.value());
  }

  /// Booleans are stored as ints.
  llvm::Value* storable(SimdVector value) {
    return value.is_mask() ? CreateZExt(value.value(), vector_of(ir::Type::Int)) : as_word(value).value();
  }

  SimdVector mask_of(llvm::Value* bits) {
    return {*this, CreateBitCast(CreateTrunc(bits, getIntNTy(width)), vector_of(ir::Type::Bool))};
  }
  llvm::Value* bits_of(SimdVector mask) {
    const unsigned lanes = mask.value()->getType()->isVectorTy() ? width : 1;
    return CreateZExt(CreateBitCast(mask.value(), getIntNTy(lanes)), getInt64Ty());
  }

  unsigned width;
  llvm::Function* function;
};

FunctionBuilder::FunctionBuilder(llvm::Module& module, const std::string& name, unsigned width)
    : code_(std::make_shared<LlvmBuilder>(module, name, width)) {}

SimdVector FunctionBuilder::broadcast(SimdVector scalar) const {
  return {*code_, code_->CreateVectorSplat(code_->width, scalar.value())};
}

SimdVector FunctionBuilder::first_running_value(SimdVector value) const {
  llvm::Value* lane =
      code_->CreateBinaryIntrinsic(llvm::Intrinsic::cttz, code_->function->getArg(1), code_->getFalse());
  return {*code_, code_->CreateExtractElement(value.value(), lane)};
}

SimdVector FunctionBuilder::constant(ir::Type type, double value) const {
  llvm::Type* vector = is_scalar_ ? code_->vector_of(type)->getScalarType() : code_->vector_of(type);
  if (type == ir::Type::Real) return {*code_, llvm::ConstantFP::get(vector, value)};
  return {*code_, llvm::ConstantInt::getSigned(vector, static_cast<std::int64_t>(value))};
}

SimdVector FunctionBuilder::running_lanes() const { return code_->mask_of(code_->function->getArg(1)); }
SimdVector FunctionBuilder::fresh_lanes() const { return code_->mask_of(code_->function->getArg(2)); }

SimdVector FunctionBuilder::load(ir::Type type, std::size_t offset) const {
  if (type == ir::Type::Bool) return load(ir::Type::Int, offset) != 0;
  return {*code_, code_->CreateAlignedLoad(code_->vector_of(type), code_->address(offset), llvm::Align(8))};
}

void FunctionBuilder::store(std::size_t offset, SimdVector value) const {
  code_->CreateAlignedStore(code_->storable(value), code_->address(offset), llvm::Align(8));
}

void FunctionBuilder::store_lane_set(std::size_t offset, SimdVector mask) const {
  code_->CreateStore(code_->CreateTrunc(code_->bits_of(mask), code_->getInt32Ty()), code_->address(offset));
}

SimdVector FunctionBuilder::gather(ir::Type type, std::size_t offset, SimdVector slot,
                                   SimdVector mask) const {
  if (type == ir::Type::Bool) return gather(ir::Type::Int, offset, slot, mask) != 0;
  llvm::Type* vector = code_->vector_of(type);
  return {*code_, code_->CreateMaskedGather(vector, code_->addresses(vector, offset, slot), llvm::Align(4),
                                            mask.value(), constant(type, 0).value())};
}

SimdVector FunctionBuilder::look_up(std::size_t offset, SimdVector place, SimdVector mask) const {
  llvm::Value* addresses = code_->CreateGEP(code_->getDoubleTy(), code_->address(offset), place.value());
  return {*code_, code_->CreateMaskedGather(code_->vector_of(ir::Type::Real), addresses, llvm::Align(8),
                                            mask.value(), constant(ir::Type::Real, 0).value())};
}

void FunctionBuilder::scatter(std::size_t offset, SimdVector slot, SimdVector value, SimdVector mask) const {
  llvm::Value* stored = code_->storable(value);
  code_->CreateMaskedScatter(stored, code_->addresses(stored->getType(), offset, slot), llvm::Align(4),
                             mask.value());
}

void FunctionBuilder::when_any(SimdVector mask, const std::function<void()>& body,
                               BranchLikelihood likelihood) const {
  if (!mask.is_never()) code_->when(code_->CreateIsNotNull(code_->bits_of(mask)), body, likelihood);
}

void FunctionBuilder::every_nth_pass(SimdVector passes_made, unsigned period,
                                     const std::function<void()>& body) const {
  code_->when(((passes_made & (period - 1)) == 0).value(), body,
              period > 2 ? BranchLikelihood::Unlikely : BranchLikelihood::Unknown);
}

void FunctionBuilder::while_any(const std::function<SimdVector()>& test,
                                const std::function<void(SimdVector)>& body) const {
  llvm::BasicBlock* head = code_->new_block();
  code_->CreateBr(head);
  code_->SetInsertPoint(head);
  const SimdVector mask = test();
  llvm::BasicBlock* taken = code_->new_block();
  llvm::BasicBlock* after = code_->new_block();
  code_->CreateCondBr(code_->CreateIsNotNull(code_->bits_of(mask)), taken, after);
  code_->SetInsertPoint(taken);
  body(mask);
  code_->CreateBr(head);
  code_->SetInsertPoint(after);
}

void FunctionBuilder::emit_main_loop(const std::function<PassResult(SimdVector)>& pass,
                                     bool may_take_long) const {
  LlvmBuilder& code = *code_;
  const auto count = [&](SimdVector mask) {
    return SimdVector(code, code.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, code.bits_of(mask)));
  };

  MutableVector idled({code, code.getInt64(0)});
  MutableVector passes_made({code, code.getInt64(0)});
  llvm::BasicBlock* head = code.new_block();
  code.CreateBr(head);
  code.SetInsertPoint(head);

  const auto [running, idle, must_stop] = pass(passes_made.get());
  const auto any = [&](SimdVector mask) {
    return SimdVector(code, code.CreateIsNotNull(code.bits_of(mask)));
  };
  passes_made.set(passes_made.get() + 1);
  const SimdVector total = idled.get() + count(idle) * passes_per_idle_lane + (may_take_long ? 32 : 1);
  idled.set(total);
  llvm::BasicBlock* after = code.new_block();
  code.CreateCondBr(
      (any(running) && !any(must_stop) && total < refill_cost * code.width * passes_per_idle_lane).value(),
      head, after);
  code.SetInsertPoint(after);
}

FunctionBuilder::ReturnedMasks FunctionBuilder::call(const std::string& name, SimdVector running,
                                                     SimdVector fresh) const {
  LlvmBuilder& code = *code_;
  const auto argument = [&](SimdVector mask) {
    return code.CreateTrunc(code.bits_of(mask), code.getInt32Ty());
  };
  llvm::Value* result = code.CreateCall(
      code.declare(*code.function->getParent(), name),
      {code.function->getArg(0), argument(running), argument(fresh), code.function->getArg(3)});
  return {code.mask_of(result), code.mask_of(code.CreateLShr(result, 32))};
}

void FunctionBuilder::emit_return(SimdVector lanes, SimdVector needs_fallback) const {
  code_->CreateRet(
      code_->CreateOr(code_->bits_of(lanes), code_->CreateShl(code_->bits_of(needs_fallback), 32)));
}

}  // namespace assay::jit
