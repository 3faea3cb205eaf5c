#include "kernel/jit/builder.h"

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

Cell::Cell(Vector initial) : builder_(initial.builder()) {
  llvm::BasicBlock& entry = builder_->GetInsertBlock()->getParent()->getEntryBlock();
  slot_ = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(initial.value()->getType());
  builder_->CreateStore(initial.value(), slot_);
}

Vector Cell::get() const { return {*builder_, builder_->CreateLoad(slot_->getAllocatedType(), slot_)}; }

void Cell::set(Vector value) { builder_->CreateStore(sized_like(get(), value).value(), slot_); }

void Cell::set_where(Vector mask, Vector value) { set(select(mask, sized_like(get(), value), get())); }

struct Builder::Code : llvm::IRBuilder<llvm::InstSimplifyFolder> {
  Code(llvm::Module& module, const std::string& name, unsigned lanes)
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

  void when(llvm::Value* condition, const std::function<void()>& body, Odds odds) {
    if (condition == getTrue()) {
      body();
      return;
    }
    llvm::BasicBlock* taken = new_block();
    llvm::BasicBlock* after = new_block();
    CreateCondBr(condition, taken, after,
                 odds == Odds::Low ? llvm::MDBuilder(Context).createBranchWeights(1, 20) : nullptr);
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

  llvm::Value* addresses(llvm::Type* vector, std::size_t offset, Vector slot) {
    llvm::Type* element = vector->getScalarType();
    const Vector lane(*this, CreateStepVector(vector_of(ir::Type::Int)));
    const Vector place = as_word(slot) * (element->isDoubleTy() ? width : 2 * width) + lane;
    return CreateGEP(element, address(offset), place.value());
  }

  /// Booleans are stored as ints.
  llvm::Value* storable(Vector value) {
    return value.is_mask() ? CreateZExt(value.value(), vector_of(ir::Type::Int)) : as_word(value).value();
  }

  Vector mask_of(llvm::Value* bits) {
    return {*this, CreateBitCast(CreateTrunc(bits, getIntNTy(width)), vector_of(ir::Type::Bool))};
  }
  llvm::Value* bits_of(Vector mask) {
    const unsigned lanes = mask.value()->getType()->isVectorTy() ? width : 1;
    return CreateZExt(CreateBitCast(mask.value(), getIntNTy(lanes)), getInt64Ty());
  }

  unsigned width;
  llvm::Function* function;
};

Builder::Builder(llvm::Module& module, const std::string& name, unsigned width)
    : code_(std::make_shared<Code>(module, name, width)) {}

Vector Builder::spread(Vector single) const {
  return {*code_, code_->CreateVectorSplat(code_->width, single.value())};
}

Vector Builder::single_of(Vector value) const {
  llvm::Value* lane =
      code_->CreateBinaryIntrinsic(llvm::Intrinsic::cttz, code_->function->getArg(1), code_->getFalse());
  return {*code_, code_->CreateExtractElement(value.value(), lane)};
}

Vector Builder::constant(ir::Type type, double value) const {
  llvm::Type* vector = is_single_ ? code_->vector_of(type)->getScalarType() : code_->vector_of(type);
  if (type == ir::Type::Real) return {*code_, llvm::ConstantFP::get(vector, value)};
  return {*code_, llvm::ConstantInt::getSigned(vector, static_cast<std::int64_t>(value))};
}

Vector Builder::running_lanes() const { return code_->mask_of(code_->function->getArg(1)); }
Vector Builder::fresh_lanes() const { return code_->mask_of(code_->function->getArg(2)); }

Vector Builder::load(ir::Type type, std::size_t offset) const {
  if (type == ir::Type::Bool) return load(ir::Type::Int, offset) != 0;
  return {*code_, code_->CreateAlignedLoad(code_->vector_of(type), code_->address(offset), llvm::Align(8))};
}

void Builder::store(std::size_t offset, Vector value) const {
  code_->CreateAlignedStore(code_->storable(value), code_->address(offset), llvm::Align(8));
}

void Builder::store_lane_set(std::size_t offset, Vector mask) const {
  code_->CreateStore(code_->CreateTrunc(code_->bits_of(mask), code_->getInt32Ty()), code_->address(offset));
}

Vector Builder::gather(ir::Type type, std::size_t offset, Vector slot, Vector mask) const {
  if (type == ir::Type::Bool) return gather(ir::Type::Int, offset, slot, mask) != 0;
  llvm::Type* vector = code_->vector_of(type);
  return {*code_, code_->CreateMaskedGather(vector, code_->addresses(vector, offset, slot), llvm::Align(4),
                                            mask.value(), constant(type, 0).value())};
}

Vector Builder::look_up(std::size_t offset, Vector place, Vector mask) const {
  llvm::Value* addresses = code_->CreateGEP(code_->getDoubleTy(), code_->address(offset), place.value());
  return {*code_, code_->CreateMaskedGather(code_->vector_of(ir::Type::Real), addresses, llvm::Align(8),
                                            mask.value(), constant(ir::Type::Real, 0).value())};
}

void Builder::scatter(std::size_t offset, Vector slot, Vector value, Vector mask) const {
  llvm::Value* stored = code_->storable(value);
  code_->CreateMaskedScatter(stored, code_->addresses(stored->getType(), offset, slot), llvm::Align(4),
                             mask.value());
}

void Builder::when_any(Vector mask, const std::function<void()>& body, Odds odds) const {
  if (!mask.is_never()) code_->when(code_->CreateIsNotNull(code_->bits_of(mask)), body, odds);
}

void Builder::when_due(Vector passes_made, unsigned period, const std::function<void()>& body) const {
  code_->when(((passes_made & (period - 1)) == 0).value(), body, period > 2 ? Odds::Low : Odds::Unknown);
}

void Builder::while_any(const std::function<Vector()>& test, const std::function<void(Vector)>& body) const {
  llvm::BasicBlock* head = code_->new_block();
  code_->CreateBr(head);
  code_->SetInsertPoint(head);
  const Vector mask = test();
  llvm::BasicBlock* taken = code_->new_block();
  llvm::BasicBlock* after = code_->new_block();
  code_->CreateCondBr(code_->CreateIsNotNull(code_->bits_of(mask)), taken, after);
  code_->SetInsertPoint(taken);
  body(mask);
  code_->CreateBr(head);
  code_->SetInsertPoint(after);
}

void Builder::repeat(const std::function<Pass(Vector)>& pass, bool may_take_long) const {
  Code& code = *code_;
  const auto count = [&](Vector mask) {
    return Vector(code, code.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, code.bits_of(mask)));
  };

  Cell idled({code, code.getInt64(0)});
  Cell passes_made({code, code.getInt64(0)});
  llvm::BasicBlock* head = code.new_block();
  code.CreateBr(head);
  code.SetInsertPoint(head);

  const auto [running, idle, pressing] = pass(passes_made.get());
  const auto any = [&](Vector mask) { return Vector(code, code.CreateIsNotNull(code.bits_of(mask))); };
  passes_made.set(passes_made.get() + 1);
  const Vector total = idled.get() + count(idle) * passes_per_idle_lane + (may_take_long ? 32 : 1);
  idled.set(total);
  llvm::BasicBlock* after = code.new_block();
  code.CreateCondBr(
      (any(running) && !any(pressing) && total < refill_cost * code.width * passes_per_idle_lane).value(),
      head, after);
  code.SetInsertPoint(after);
}

Builder::Returned Builder::call(const std::string& name, Vector running, Vector fresh) const {
  Code& code = *code_;
  const auto argument = [&](Vector mask) { return code.CreateTrunc(code.bits_of(mask), code.getInt32Ty()); };
  llvm::Value* result = code.CreateCall(
      code.declare(*code.function->getParent(), name),
      {code.function->getArg(0), argument(running), argument(fresh), code.function->getArg(3)});
  return {code.mask_of(result), code.mask_of(code.CreateLShr(result, 32))};
}

void Builder::finish(Vector lanes, Vector in_doubt) const {
  code_->CreateRet(code_->CreateOr(code_->bits_of(lanes), code_->CreateShl(code_->bits_of(in_doubt), 32)));
}

}  // namespace assay::jit
