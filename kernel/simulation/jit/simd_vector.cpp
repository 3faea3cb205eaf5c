#include "kernel/simulation/jit/simd_vector.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsX86.h>

#include <algorithm>
#include <vector>

#include "kernel/support/errors.h"

namespace assay::jit {
namespace {

using llvm::CmpInst;
using llvm::Instruction;

llvm::Type* type_of(SimdVector vector) { return vector.value()->getType(); }

unsigned width_of(SimdVector vector) {
  return llvm::cast<llvm::FixedVectorType>(type_of(vector))->getNumElements();
}

llvm::Value* as(llvm::Type* type, SimdVector vector) {
  if (vector.value() != nullptr)
    return type_of(vector) == type ? vector.value()
                                   : vector.builder()->CreateSExtOrTrunc(vector.value(), type);
  if (type->isFPOrFPVectorTy()) return llvm::ConstantFP::get(type, *vector.constant());
  return llvm::ConstantInt::get(type,
                                static_cast<std::uint64_t>(static_cast<std::int64_t>(*vector.constant())));
}

/// Returns an operand that is not a literal, widened if another operand needs more bits.
SimdVector typed_operand(std::initializer_list<SimdVector> operands) {
  const auto* found = std::ranges::find_if(operands, [](SimdVector v) { return v.value() != nullptr; });
  ensure(found != operands.end(), "an operation has only bare numbers");
  const auto is_short = [](SimdVector v) {
    return v.value() != nullptr ? v.is_short() : fits_a_short(*v.constant());
  };
  return found->is_short() && !std::ranges::all_of(operands, is_short) ? as_word(*found) : *found;
}

bool is_real(SimdVector vector) { return type_of(vector)->isFPOrFPVectorTy(); }
llvm::Type* ints_like(SimdVector vector, unsigned bits) {
  return type_of(vector)->getWithNewType(vector.builder()->getIntNTy(bits));
}
llvm::Type* reals_like(SimdVector vector) {
  return type_of(vector)->getWithNewType(vector.builder()->getDoubleTy());
}

SimdVector arithmetic(Instruction::BinaryOps on_ints, Instruction::BinaryOps on_reals, SimdVector a,
                      SimdVector b) {
  const SimdVector prototype = typed_operand({a, b});
  llvm::IRBuilderBase& code = *prototype.builder();
  return {code, code.CreateBinOp(is_real(prototype) ? on_reals : on_ints, as(type_of(prototype), a),
                                 as(type_of(prototype), b))};
}

SimdVector bitwise(Instruction::BinaryOps op, SimdVector a, SimdVector b) { return arithmetic(op, op, a, b); }

SimdVector compare(CmpInst::Predicate on_ints, CmpInst::Predicate on_reals, SimdVector a, SimdVector b) {
  const SimdVector prototype = typed_operand({a, b});
  llvm::IRBuilderBase& code = *prototype.builder();
  return {code, code.CreateCmp(is_real(prototype) ? on_reals : on_ints, as(type_of(prototype), a),
                               as(type_of(prototype), b))};
}

SimdVector intrinsic(llvm::Intrinsic::ID id, std::initializer_list<SimdVector> operands) {
  const SimdVector prototype = typed_operand(operands);
  std::vector<llvm::Value*> values;
  for (const SimdVector operand : operands) values.push_back(as(type_of(prototype), operand));
  return {*prototype.builder(), prototype.builder()->CreateIntrinsic(id, {type_of(prototype)}, values)};
}

SimdVector cast(Instruction::CastOps op, SimdVector vector, llvm::Type* type) {
  return {*vector.builder(), vector.builder()->CreateCast(op, vector.value(), type)};
}

bool are_literals(SimdVector a, SimdVector b) { return a.value() == nullptr && b.value() == nullptr; }

}  // namespace

std::optional<double> SimdVector::constant() const {
  if (value_ == nullptr) return literal_;
  const auto* known = llvm::dyn_cast<llvm::Constant>(value_);
  if (known != nullptr && known->getType()->isVectorTy()) known = known->getSplatValue();
  if (const auto* real = llvm::dyn_cast_or_null<llvm::ConstantFP>(known))
    return real->getValue().convertToDouble();
  const auto* integer = llvm::dyn_cast_or_null<llvm::ConstantInt>(known);
  if (integer == nullptr) return std::nullopt;
  return integer->getBitWidth() == 1 ? static_cast<double>(integer->isOne())
                                     : static_cast<double>(integer->getSExtValue());
}

bool SimdVector::is_mask() const { return value_ != nullptr && value_->getType()->isIntOrIntVectorTy(1); }
bool SimdVector::is_short() const { return value_ != nullptr && value_->getType()->isIntOrIntVectorTy(16); }

SimdVector operator-(SimdVector a) {
  if (a.value() == nullptr) return -*a.constant();
  return is_real(a) ? SimdVector(*a.builder(), a.builder()->CreateFNeg(a.value())) : 0 - a;
}

SimdVector operator+(SimdVector a, SimdVector b) {
  return are_literals(a, b) ? *a.constant() + *b.constant()
                            : arithmetic(Instruction::Add, Instruction::FAdd, a, b);
}
SimdVector operator-(SimdVector a, SimdVector b) {
  return arithmetic(Instruction::Sub, Instruction::FSub, a, b);
}
SimdVector operator*(SimdVector a, SimdVector b) {
  return arithmetic(Instruction::Mul, Instruction::FMul, a, b);
}
SimdVector operator/(SimdVector a, SimdVector b) {
  return arithmetic(Instruction::SDiv, Instruction::FDiv, a, b);
}
SimdVector operator<(SimdVector a, SimdVector b) {
  return compare(CmpInst::ICMP_SLT, CmpInst::FCMP_OLT, a, b);
}
SimdVector operator<=(SimdVector a, SimdVector b) {
  return compare(CmpInst::ICMP_SLE, CmpInst::FCMP_OLE, a, b);
}
SimdVector operator==(SimdVector a, SimdVector b) {
  return compare(CmpInst::ICMP_EQ, CmpInst::FCMP_OEQ, a, b);
}
SimdVector operator!=(SimdVector a, SimdVector b) {
  return compare(CmpInst::ICMP_NE, CmpInst::FCMP_UNE, a, b);
}

SimdVector operator!(SimdVector mask) { return mask ^ 1; }
SimdVector operator&&(SimdVector a, SimdVector b) { return bitwise(Instruction::And, a, b); }
SimdVector operator||(SimdVector a, SimdVector b) { return bitwise(Instruction::Or, a, b); }

SimdVector select(SimdVector mask, SimdVector yes, SimdVector no) {
  llvm::Type* type = are_literals(yes, no) ? reals_like(mask) : type_of(typed_operand({yes, no}));
  if (type->isIntOrIntVectorTy(1)) {
    if (yes.constant()) return yes.is_never() ? !mask && no : mask || no;
    return (mask && yes) || (!mask && no);
  }
  return {*mask.builder(), mask.builder()->CreateSelect(mask.value(), as(type, yes), as(type, no))};
}

SimdVector operator&(SimdVector a, SimdVector b) { return bitwise(Instruction::And, a, b); }
SimdVector operator^(SimdVector a, SimdVector b) { return bitwise(Instruction::Xor, a, b); }
SimdVector operator<<(SimdVector word, unsigned bits) { return bitwise(Instruction::Shl, word, bits); }
SimdVector operator>>(SimdVector word, unsigned bits) { return bitwise(Instruction::LShr, word, bits); }
SimdVector bit_at(SimdVector place) { return bitwise(Instruction::Shl, 1, place & 31); }
SimdVector shift_signed_right(SimdVector value, unsigned bits) {
  return bitwise(Instruction::AShr, value, bits);
}
SimdVector rotl(SimdVector word, unsigned bits) {
  return intrinsic(llvm::Intrinsic::fshl, {word, word, SimdVector(bits)});
}
SimdVector unsigned_less(SimdVector a, SimdVector b) {
  return compare(CmpInst::ICMP_ULT, CmpInst::FCMP_OLT, a, b);
}

SimdVector unsigned_minimum(SimdVector a, SimdVector b) { return intrinsic(llvm::Intrinsic::umin, {a, b}); }

SimdVector multiply_high(SimdVector a, SimdVector b) { return as_word((as_long(a) * as_long(b)) >> 32); }

SimdVector multiply_high_shorts(SimdVector a, double b) {
  return as_short((cast(Instruction::ZExt, a, ints_like(a, 32)) * b) >> 16);
}

SimdVector word_to_real(SimdVector word) { return cast(Instruction::UIToFP, word, reals_like(word)); }

SimdVector real_from_words(SimdVector high, SimdVector low) {
  static_assert(std::endian::native == std::endian::little);
  const auto width = static_cast<int>(width_of(high));
  std::vector<int> interleaved;
  for (int lane = 0; lane < width; ++lane) interleaved.insert(interleaved.end(), {lane, width + lane});
  llvm::IRBuilderBase& code = *high.builder();
  return cast(Instruction::BitCast, {code, code.CreateShuffleVector(low.value(), high.value(), interleaved)},
              reals_like(high));
}

SimdVector as_short(SimdVector value) {
  return is_real(value) ? value : SimdVector(*value.builder(), as(ints_like(value, 16), value));
}
SimdVector as_word(SimdVector value) {
  return is_real(value) ? value : SimdVector(*value.builder(), as(ints_like(value, 32), value));
}
SimdVector reals_as_longs(SimdVector real) { return cast(Instruction::BitCast, real, ints_like(real, 64)); }
SimdVector as_long(SimdVector word) { return cast(Instruction::ZExt, as_word(word), ints_like(word, 64)); }
bool fits_a_short(double number) { return number >= INT16_MIN && number <= INT16_MAX; }
SimdVector resize_like(SimdVector other, SimdVector value) {
  return {*other.builder(), as(type_of(other), value)};
}

SimdVector to_real(SimdVector number) {
  return is_real(number) ? number : cast(Instruction::SIToFP, number, reals_like(number));
}

SimdVector to_int(SimdVector number) {
  if (!is_real(number)) return number;
  // From 2^52 on, a double has no fraction bits, so the addition puts the integer in the lowest bits. LLVM's
  // own conversion, fptosi, is undefined ("poison") for the arbitrary values in idle lanes.
  const SimdVector bits = cast(Instruction::BitCast, number + 0x1.8p52, ints_like(number, 64));
  return cast(Instruction::Trunc, bits, ints_like(number, 32));
}

SimdVector concatenate(std::span<const SimdVector> parts) {
  if (parts.size() == 1) return parts.front();
  std::vector<llvm::Value*> values(parts.size());
  std::ranges::transform(parts, values.begin(), &SimdVector::value);
  return {*parts.front().builder(), llvm::concatenateVectors(*parts.front().builder(), values)};
}

std::vector<SimdVector> split_evenly(SimdVector whole, std::size_t count) {
  const auto width = static_cast<unsigned>(width_of(whole) / count);
  llvm::IRBuilderBase& code = *whole.builder();
  std::vector<SimdVector> parts(count);
  for (unsigned i = 0; i < count; ++i)
    parts[i] = {code,
                code.CreateShuffleVector(whole.value(), llvm::createSequentialMask(i * width, width, 0))};
  return parts;
}

SimdVector permute(SimdVector values, SimdVector indices, InstructionSet instructions) {
  llvm::IRBuilderBase& code = *values.builder();
  if (instructions != InstructionSet::Basic && width_of(values) == 8)
    return {code,
            code.CreateIntrinsic(llvm::Intrinsic::x86_avx2_permd, {}, {values.value(), indices.value()})};
  llvm::Value* result = llvm::PoisonValue::get(type_of(values));
  for (unsigned lane = 0; lane < width_of(values); ++lane) {
    llvm::Value* source = code.CreateExtractElement(indices.value(), lane);
    result = code.CreateInsertElement(result, code.CreateExtractElement(values.value(), source), lane);
  }
  return {code, result};
}

SimdVector count_lanes_below(SimdVector mask) {
  // With one byte for each lane, a multiplication adds each byte to all higher ones.
  llvm::IRBuilderBase& code = *mask.builder();
  const SimdVector bytes = cast(Instruction::ZExt, mask, ints_like(mask, 8));
  llvm::Value* whole = code.CreateBitCast(bytes.value(), code.getIntNTy(8 * width_of(mask)));
  const SimdVector sums(
      code, code.CreateMul(whole, llvm::ConstantInt::get(whole->getType(), 0x0101'0101'0101'0100)));
  return cast(Instruction::ZExt, cast(Instruction::BitCast, sums, type_of(bytes)), ints_like(mask, 32));
}

SimdVector repeat(SimdVector scalar, unsigned count) {
  return {*scalar.builder(), scalar.builder()->CreateVectorSplat(count, scalar.value())};
}

SimdVector count_true_bytes(SimdVector mask) {
  llvm::IRBuilderBase& code = *mask.builder();
  const unsigned count = 2 * width_of(mask);
  const SimdVector bytes =
      cast(Instruction::BitCast, as_short(mask), llvm::FixedVectorType::get(code.getInt8Ty(), count));
  const SimdVector bits = cast(Instruction::BitCast, bytes < 0, code.getIntNTy(count));
  return intrinsic(llvm::Intrinsic::ctpop, {cast(Instruction::ZExt, bits, code.getInt64Ty())});
}

SimdVector abs(SimdVector x) {
  return x.constant() ? SimdVector(*x.builder(), as(type_of(x), std::abs(*x.constant())))
                      : intrinsic(llvm::Intrinsic::fabs, {x});
}
SimdVector floor(SimdVector x) { return intrinsic(llvm::Intrinsic::floor, {x}); }
SimdVector sqrt(SimdVector x) { return intrinsic(llvm::Intrinsic::sqrt, {x}); }
SimdVector single(SimdVector x) {
  const SimdVector narrow =
      cast(Instruction::FPTrunc, x, type_of(x)->getWithNewType(x.builder()->getFloatTy()));
  return cast(Instruction::FPExt, narrow, type_of(x));
}
SimdVector fma(SimdVector a, SimdVector b, SimdVector c) {
  return intrinsic(llvm::Intrinsic::fma, {a, b, c});
}

elementary::Split<SimdVector> split(SimdVector x) {
  const SimdVector bits = cast(Instruction::BitCast, x, ints_like(x, 64));
  const SimdVector sqrt_half(*x.builder(), llvm::ConstantInt::get(type_of(bits), elementary::sqrt_half_bits));
  // The biased exponent is not negative, so it can be converted by placing it in the low bits of 2^52.
  const SimdVector biased = (bits - sqrt_half + 0x3FFp52) >> 52;
  const SimdVector exponent = cast(Instruction::BitCast, biased ^ 0x433p52, type_of(x)) - (0x1p52 + 1023);
  return {cast(Instruction::BitCast, bits + 0x3FFp52 - (biased << 52), type_of(x)), exponent};
}

SimdVector two_to_the(SimdVector k) {
  const SimdVector biased = cast(Instruction::BitCast, k + (0x1p52 + 1023), ints_like(k, 64));
  return cast(Instruction::BitCast, biased << 52, type_of(k));
}

}  // namespace assay::jit
