#include "kernel/simulation/jit/function_builder.h"

#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

namespace assay::jit {
namespace {

// The time to leave the compiled function and start new runs in its idle lanes, in iterations of its loop.
constexpr double refill_cost = 1.5;
// With more idle lanes than this, it is better to refill them than to wait for the end of a period.
constexpr double max_idle_share_while_waiting = 0.75;

llvm::Align alignment_of(Slot slot) { return llvm::Align(bytes_of(slot.storage)); }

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

  llvm::Type* element_of(Storage storage) {
    return storage == Storage::Real ? getDoubleTy() : getIntNTy(8 * bytes_of(storage));
  }

  llvm::Value* address(std::size_t offset, SimdVector more_bytes = 0) {
    llvm::Value* base = function->getArg(0);
    if (more_bytes.value() != nullptr)
      base = CreatePtrAdd(base, CreateZExt(more_bytes.value(), getInt64Ty()));
    return CreateConstGEP1_64(getInt8Ty(), base, offset);
  }

  llvm::Value* address(Slot slot) {
    if (first_lane == nullptr) return address(slot.offset);
    const SimdVector lane(*this, CreateZExt(first_lane, getInt64Ty()));
    return address(slot.offset, lane * static_cast<double>(bytes_of(slot.storage)));
  }

  llvm::Value* addresses(Slot first, std::size_t stride, SimdVector slot) {
    const SimdVector lane(*this, CreateStepVector(vector_of(ir::Type::Int)));
    const std::size_t elements_per_slot = stride / bytes_of(first.storage);
    const SimdVector place = as_word(slot) * static_cast<double>(elements_per_slot) + lane;
    return CreateGEP(element_of(first.storage), address(first), place.value());
  }

  llvm::Value* storable(Storage storage, SimdVector value) {
    if (storage == Storage::Short) return as_short(value).value();
    return value.is_mask() ? CreateZExt(value.value(), vector_of(ir::Type::Int)) : as_word(value).value();
  }

  SimdVector mask_of(llvm::Value* bits) {
    return {*this, CreateBitCast(CreateTrunc(bits, getIntNTy(width)), vector_of(ir::Type::Bool))};
  }
  llvm::Value* bits_of(SimdVector mask) {
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(mask.value()->getType());
    const unsigned lanes = vector != nullptr ? vector->getNumElements() : 1;
    return CreateZExt(CreateBitCast(mask.value(), getIntNTy(lanes)), getInt64Ty());
  }

  ReturnedMasks masks_of(llvm::Value* result) { return {mask_of(result), mask_of(CreateLShr(result, 32))}; }

  /// The sets are those of the callee's own lanes. `first` is null unless the callee works on a slice.
  llvm::Value* call(const std::string& name, llvm::Value* running, llvm::Value* fresh, llvm::Value* first) {
    running = CreateTrunc(running, getInt32Ty());
    if (first != nullptr) running = CreateOr(running, CreateShl(first, slice_width));
    return CreateCall(declare(*function->getParent(), name),
                      {function->getArg(0), running, CreateTrunc(fresh, getInt32Ty()), function->getArg(3)});
  }

  unsigned width;
  llvm::Function* function;
  llvm::Value* first_lane = nullptr;  // Null if the function works on all lanes of the frame.
};

FunctionBuilder::FunctionBuilder(llvm::Module& module, const std::string& name, unsigned width)
    : code_(std::make_shared<LlvmBuilder>(module, name, width)) {}

FunctionBuilder FunctionBuilder::for_one_lane(llvm::Module& module, const std::string& name) {
  FunctionBuilder builder(module, name, 1);
  builder.code_->first_lane = builder.function().getArg(1);
  builder.code_->function->removeFnAttr(llvm::Attribute::StackAlignment);
  return builder;
}

FunctionBuilder FunctionBuilder::for_slice(llvm::Module& module, const std::string& name) {
  FunctionBuilder builder(module, name, slice_width);
  // The number of the slice's first lane is passed above the bits of its running lanes.
  builder.code_->first_lane = builder.code_->CreateLShr(builder.function().getArg(1), slice_width);
  return builder;
}

llvm::Function& FunctionBuilder::function() const { return *code_->function; }
unsigned FunctionBuilder::width() const { return code_->width; }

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

SimdVector FunctionBuilder::any(SimdVector mask) const {
  return {*code_, code_->CreateIsNotNull(code_->bits_of(mask))};
}

SimdVector FunctionBuilder::count(SimdVector mask) const {
  return {*code_, code_->CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, code_->bits_of(mask))};
}

SimdVector FunctionBuilder::running_lanes() const { return code_->mask_of(code_->function->getArg(1)); }
SimdVector FunctionBuilder::fresh_lanes() const { return code_->mask_of(code_->function->getArg(2)); }

SimdVector FunctionBuilder::load(ir::Type type, Slot slot) const {
  llvm::Type* vector = llvm::FixedVectorType::get(code_->element_of(slot.storage), code_->width);
  const SimdVector value(*code_, code_->CreateAlignedLoad(vector, code_->address(slot), alignment_of(slot)));
  if (type != ir::Type::Bool) return value;
  return slot.storage == Storage::Short ? value < 0 : value > 0;
}

void FunctionBuilder::store(Slot slot, SimdVector value) const {
  code_->CreateAlignedStore(code_->storable(slot.storage, value), code_->address(slot), alignment_of(slot));
}

SimdVector FunctionBuilder::load_scalar(Slot from, SimdVector more_bytes) const {
  return {*code_, code_->CreateAlignedLoad(code_->element_of(from.storage),
                                           code_->address(from.offset, more_bytes), alignment_of(from))};
}

void FunctionBuilder::emit_compiler_barrier() const {
  code_->CreateFence(llvm::AtomicOrdering::SequentiallyConsistent, llvm::SyncScope::SingleThread);
}

void FunctionBuilder::prefetch(std::size_t offset, SimdVector more_bytes) const {
  // The numbers ask for data, for reading, in the nearest cache.
  code_->CreateIntrinsic(
      llvm::Intrinsic::prefetch, {code_->getPtrTy()},
      {code_->address(offset, more_bytes), code_->getInt32(0), code_->getInt32(3), code_->getInt32(1)});
}

SimdVector FunctionBuilder::load_elements(unsigned count, Slot from, SimdVector more_bytes) const {
  return {*code_, code_->CreateAlignedLoad(llvm::FixedVectorType::get(code_->element_of(from.storage), count),
                                           code_->address(from.offset, more_bytes), alignment_of(from))};
}

void FunctionBuilder::reset(const FrameLayout::ResetRegion& region, SimdVector mask) const {
  const Slot first = region.first;
  const auto element_bytes = static_cast<double>(bytes_of(first.storage));
  MutableVector done(for_scalars().constant(ir::Type::Int, 0));  // In bytes of the initial values.
  while_any(
      [&] { return done.get() < element_bytes * static_cast<double>(region.initial_values.size()); },
      [&](SimdVector) {
        const SimdVector initial = load_scalar({region.initial_values_offset, first.storage}, done.get());
        const SimdVector place = done.get() * width();
        const SimdVector value = select(mask, broadcast(initial), load_elements(width(), first, place));
        code_->CreateAlignedStore(value.value(), code_->address(first.offset, place), alignment_of(first));
        done.set(done.get() + element_bytes);
      });
}

void FunctionBuilder::store_elements(std::size_t offset, SimdVector value, SimdVector more_bytes) const {
  code_->CreateAlignedStore(value.value(), code_->address(offset, more_bytes), llvm::Align(4));
}

void FunctionBuilder::add_to(std::size_t offset, SimdVector amount) const {
  const SimdVector old(*code_, code_->CreateLoad(code_->getInt64Ty(), code_->address(offset)));
  store_elements(offset, old + amount, 0);
}

SimdVector FunctionBuilder::load_lane_set(std::size_t offset) const {
  return code_->mask_of(load_scalar({offset}).value());
}

void FunctionBuilder::store_lane_set(std::size_t offset, SimdVector mask) const {
  code_->CreateStore(code_->CreateTrunc(code_->bits_of(mask), code_->getInt32Ty()), code_->address(offset));
}

SimdVector FunctionBuilder::gather(ir::Type type, Slot first, std::size_t stride, SimdVector slot,
                                   SimdVector mask) const {
  if (type == ir::Type::Bool) return gather(ir::Type::Int, first, stride, slot, mask) != 0;
  // Without a mask, a processor that cannot gather needs no branch for each lane.
  llvm::Value* addresses = code_->addresses(first, stride, select(mask, slot, 0));
  return {*code_, code_->CreateMaskedGather(code_->vector_of(type), addresses, alignment_of(first))};
}

SimdVector FunctionBuilder::look_up(std::size_t offset, SimdVector place) const {
  llvm::Value* addresses = code_->CreateGEP(code_->getDoubleTy(), code_->address(offset), place.value());
  return {*code_, code_->CreateMaskedGather(code_->vector_of(ir::Type::Real), addresses, llvm::Align(8))};
}

void FunctionBuilder::scatter(Slot first, std::size_t stride, SimdVector slot, SimdVector value,
                              SimdVector mask) const {
  code_->CreateMaskedScatter(code_->storable(first.storage, value), code_->addresses(first, stride, slot),
                             alignment_of(first), mask.value());
}

void FunctionBuilder::when_any(SimdVector mask, const std::function<void()>& body,
                               BranchLikelihood likelihood) const {
  if (!mask.is_never()) code_->when(any(mask).value(), body, likelihood);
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
  code_->CreateCondBr(any(mask).value(), taken, after);
  code_->SetInsertPoint(taken);
  body(mask);
  code_->CreateBr(head);
  code_->SetInsertPoint(after);
}

void FunctionBuilder::emit_main_loop(const std::function<PassResult(SimdVector)>& pass, unsigned max_passes,
                                     unsigned period) const {
  LlvmBuilder& code = *code_;
  MutableVector idled({code, code.getInt64(0)});
  MutableVector passes_made({code, code.getInt64(0)});
  llvm::BasicBlock* head = code.new_block();
  code.CreateBr(head);
  code.SetInsertPoint(head);

  const auto [running, idle, must_stop] = pass(passes_made.get());
  passes_made.set(passes_made.get() + 1);
  const SimdVector total = idled.get() + count(idle) * max_passes + refill_cost * code.width;
  idled.set(total);
  llvm::BasicBlock* after = code.new_block();
  SimdVector goes_on = total < refill_cost * code.width * max_passes;
  if (period > 1) {
    const SimdVector phase(code, code.CreateURem(passes_made.get().value(), code.getInt64(period)));
    goes_on = goes_on || (phase != 0 && count(idle) < max_idle_share_while_waiting * code.width);
  }
  code.CreateCondBr((any(running) && !must_stop && goes_on).value(), head, after);
  code.SetInsertPoint(after);
}

FunctionBuilder::ReturnedMasks FunctionBuilder::call(const std::string& name, SimdVector running,
                                                     SimdVector fresh) const {
  LlvmBuilder& code = *code_;
  return code.masks_of(code.call(name, code.bits_of(running), code.bits_of(fresh), code.first_lane));
}

FunctionBuilder::ReturnedMasks FunctionBuilder::call_for_each_slice(const std::string& name,
                                                                    SimdVector running,
                                                                    SimdVector fresh) const {
  constexpr std::uint64_t one_slice = (1U << slice_width) - 1;
  LlvmBuilder& code = *code_;
  MutableVector rest({code, code.bits_of(running)});
  MutableVector result({code, code.bits_of(fresh)});
  while_any([&] { return rest.get() != 0; },
            [&](SimdVector) {
              llvm::Value* lanes = rest.get().value();
              llvm::Value* first =
                  code.CreateAnd(code.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, lanes, code.getTrue()),
                                 -std::uint64_t{slice_width});
              llvm::Value* others = code.CreateNot(code.CreateShl(code.getInt64(one_slice), first));
              llvm::Value* returned = code.call(
                  name, code.CreateAnd(code.CreateLShr(lanes, first), one_slice),
                  code.CreateLShr(result.get().value(), first), code.CreateTrunc(first, code.getInt32Ty()));
              result.set({code, code.CreateOr(code.CreateAnd(result.get().value(), others),
                                              code.CreateShl(returned, first))});
              rest.set({code, code.CreateAnd(lanes, others)});
            });
  return code.masks_of(result.get().value());
}

SimdVector FunctionBuilder::call_runtime(std::size_t entry, SimdVector lanes) const {
  LlvmBuilder& code = *code_;
  llvm::Type* lane_set = code.getInt32Ty();
  return code.mask_of(code.CreateCall(llvm::FunctionType::get(lane_set, {code.getPtrTy(), lane_set}, false),
                                      code.CreateLoad(code.getPtrTy(), code.address(entry)),
                                      {code.CreateLoad(code.getPtrTy(), code.address(entry + sizeof(void*))),
                                       code.CreateTrunc(code.bits_of(lanes), lane_set)}));
}

void FunctionBuilder::emit_return(SimdVector real) const {
  code_->CreateRet(code_->CreateBitCast(real.value(), code_->getInt64Ty()));
}

void FunctionBuilder::emit_return(SimdVector lanes, SimdVector needs_fallback) const {
  code_->CreateRet(
      code_->CreateOr(code_->bits_of(lanes), code_->CreateShl(code_->bits_of(needs_fallback), 32)));
}

}  // namespace assay::jit
