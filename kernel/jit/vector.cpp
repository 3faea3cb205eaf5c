#include "kernel/jit/vector.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>

#include <algorithm>
#include <vector>

#include "kernel/base/errors.h"

namespace assay::jit {
namespace {

using llvm::CmpInst;
using llvm::Instruction;

llvm::Type* type_of(Vector vector) { return vector.value()->getType(); }

llvm::Value* as(llvm::Type* type, Vector vector) {
  if (vector.value() != nullptr)
    return type_of(vector) == type ? vector.value()
                                   : vector.builder()->CreateSExtOrTrunc(vector.value(), type);
  if (type->isFPOrFPVectorTy()) return llvm::ConstantFP::get(type, *vector.constant());
  return llvm::ConstantInt::get(type,
                                static_cast<std::uint64_t>(static_cast<std::int64_t>(*vector.constant())));
}

/// Returns an operand that is not a literal, widened if another operand needs more bits.
Vector typed(std::initializer_list<Vector> operands) {
  const auto* found = std::ranges::find_if(operands, [](Vector v) { return v.value() != nullptr; });
  ensure(found != operands.end(), "an operation has only bare numbers");
  const auto is_short = [](Vector v) {
    return v.value() != nullptr ? v.is_short() : fits_a_short(*v.constant());
  };
  return found->is_short() && !std::ranges::all_of(operands, is_short) ? as_word(*found) : *found;
}

bool is_real(Vector vector) { return type_of(vector)->isFPOrFPVectorTy(); }
llvm::Type* ints_like(Vector vector, unsigned bits) {
  return type_of(vector)->getWithNewType(vector.builder()->getIntNTy(bits));
}
llvm::Type* reals_like(Vector vector) {
  return type_of(vector)->getWithNewType(vector.builder()->getDoubleTy());
}

Vector arithmetic(Instruction::BinaryOps on_ints, Instruction::BinaryOps on_reals, Vector a, Vector b) {
  const Vector model = typed({a, b});
  llvm::IRBuilderBase& code = *model.builder();
  return {code, code.CreateBinOp(is_real(model) ? on_reals : on_ints, as(type_of(model), a),
                                 as(type_of(model), b))};
}

Vector bitwise(Instruction::BinaryOps op, Vector a, Vector b) { return arithmetic(op, op, a, b); }

Vector compare(CmpInst::Predicate on_ints, CmpInst::Predicate on_reals, Vector a, Vector b) {
  const Vector model = typed({a, b});
  llvm::IRBuilderBase& code = *model.builder();
  return {code,
          code.CreateCmp(is_real(model) ? on_reals : on_ints, as(type_of(model), a), as(type_of(model), b))};
}

Vector intrinsic(llvm::Intrinsic::ID id, std::initializer_list<Vector> operands) {
  const Vector model = typed(operands);
  std::vector<llvm::Value*> values;
  for (const Vector operand : operands) values.push_back(as(type_of(model), operand));
  return {*model.builder(), model.builder()->CreateIntrinsic(id, {type_of(model)}, values)};
}

Vector cast(Instruction::CastOps op, Vector vector, llvm::Type* type) {
  return {*vector.builder(), vector.builder()->CreateCast(op, vector.value(), type)};
}

bool are_bare(Vector a, Vector b) { return a.value() == nullptr && b.value() == nullptr; }

}  // namespace

std::optional<double> Vector::constant() const {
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

bool Vector::is_mask() const { return value_ != nullptr && value_->getType()->isIntOrIntVectorTy(1); }
bool Vector::is_short() const { return value_ != nullptr && value_->getType()->isIntOrIntVectorTy(16); }

Vector operator-(Vector a) {
  if (a.value() == nullptr) return -*a.constant();
  return is_real(a) ? Vector(*a.builder(), a.builder()->CreateFNeg(a.value())) : 0 - a;
}

Vector operator+(Vector a, Vector b) {
  return are_bare(a, b) ? *a.constant() + *b.constant()
                        : arithmetic(Instruction::Add, Instruction::FAdd, a, b);
}
Vector operator-(Vector a, Vector b) { return arithmetic(Instruction::Sub, Instruction::FSub, a, b); }
Vector operator*(Vector a, Vector b) { return arithmetic(Instruction::Mul, Instruction::FMul, a, b); }
Vector operator/(Vector a, Vector b) { return arithmetic(Instruction::SDiv, Instruction::FDiv, a, b); }
Vector operator<(Vector a, Vector b) { return compare(CmpInst::ICMP_SLT, CmpInst::FCMP_OLT, a, b); }
Vector operator<=(Vector a, Vector b) { return compare(CmpInst::ICMP_SLE, CmpInst::FCMP_OLE, a, b); }
Vector operator==(Vector a, Vector b) { return compare(CmpInst::ICMP_EQ, CmpInst::FCMP_OEQ, a, b); }
Vector operator!=(Vector a, Vector b) { return compare(CmpInst::ICMP_NE, CmpInst::FCMP_UNE, a, b); }

Vector operator!(Vector mask) { return mask ^ 1; }
Vector operator&&(Vector a, Vector b) { return bitwise(Instruction::And, a, b); }
Vector operator||(Vector a, Vector b) { return bitwise(Instruction::Or, a, b); }

Vector select(Vector mask, Vector yes, Vector no) {
  llvm::Type* type = are_bare(yes, no) ? reals_like(mask) : type_of(typed({yes, no}));
  if (type->isIntOrIntVectorTy(1)) {
    if (yes.constant()) return yes.is_never() ? !mask && no : mask || no;
    return (mask && yes) || (!mask && no);
  }
  return {*mask.builder(), mask.builder()->CreateSelect(mask.value(), as(type, yes), as(type, no))};
}

Vector operator&(Vector a, Vector b) { return bitwise(Instruction::And, a, b); }
Vector operator^(Vector a, Vector b) { return bitwise(Instruction::Xor, a, b); }
Vector operator<<(Vector word, unsigned bits) { return bitwise(Instruction::Shl, word, bits); }
Vector operator>>(Vector word, unsigned bits) { return bitwise(Instruction::LShr, word, bits); }
Vector rotl(Vector word, unsigned bits) {
  return intrinsic(llvm::Intrinsic::fshl, {word, word, Vector(bits)});
}
Vector is_below(Vector word, Vector bound) {
  return compare(CmpInst::ICMP_ULT, CmpInst::FCMP_OLT, word, bound);
}

Vector high_product(Vector a, Vector b) {
  llvm::Type* wide = ints_like(a, 64);
  const auto widened = [&](Vector word) { return cast(Instruction::ZExt, as_word(word), wide); };
  return as_word((widened(a) * widened(b)) >> 32);
}

Vector word_to_real(Vector word) { return cast(Instruction::UIToFP, word, reals_like(word)); }

Vector real_from_words(Vector high, Vector low) {
  static_assert(std::endian::native == std::endian::little);
  const auto width = static_cast<int>(llvm::cast<llvm::FixedVectorType>(type_of(high))->getNumElements());
  std::vector<int> interleaved;
  for (int lane = 0; lane < width; ++lane) interleaved.insert(interleaved.end(), {lane, width + lane});
  llvm::IRBuilderBase& code = *high.builder();
  return cast(Instruction::BitCast, {code, code.CreateShuffleVector(low.value(), high.value(), interleaved)},
              reals_like(high));
}

Vector as_short(Vector value) {
  return is_real(value) ? value : Vector(*value.builder(), as(ints_like(value, 16), value));
}
Vector as_word(Vector value) {
  return is_real(value) ? value : Vector(*value.builder(), as(ints_like(value, 32), value));
}
bool fits_a_short(double number) { return number >= INT16_MIN && number <= INT16_MAX; }
Vector sized_like(Vector other, Vector value) { return {*other.builder(), as(type_of(other), value)}; }

Vector to_real(Vector number) {
  return is_real(number) ? number : cast(Instruction::SIToFP, number, reals_like(number));
}

Vector to_int(Vector number) {
  if (!is_real(number)) return number;
  // From 2^52 on, a double has no fraction bits, so the addition puts the integer in the lowest bits. LLVM's
  // fptosi would turn the garbage in idle lanes into poison.
  const Vector bits = cast(Instruction::BitCast, number + 0x1.8p52, ints_like(number, 64));
  return cast(Instruction::Trunc, bits, ints_like(number, 32));
}

Vector joined(std::span<const Vector> parts) {
  if (parts.size() == 1) return parts.front();
  std::vector<llvm::Value*> values(parts.size());
  std::ranges::transform(parts, values.begin(), &Vector::value);
  return {*parts.front().builder(), llvm::concatenateVectors(*parts.front().builder(), values)};
}

std::vector<Vector> parts_of(Vector whole, std::size_t count) {
  const auto width =
      static_cast<unsigned>(llvm::cast<llvm::FixedVectorType>(type_of(whole))->getNumElements() / count);
  llvm::IRBuilderBase& code = *whole.builder();
  std::vector<Vector> parts(count);
  for (unsigned i = 0; i < count; ++i)
    parts[i] = {code,
                code.CreateShuffleVector(whole.value(), llvm::createSequentialMask(i * width, width, 0))};
  return parts;
}

Vector abs(Vector x) {
  return x.constant() ? Vector(*x.builder(), as(type_of(x), std::abs(*x.constant())))
                      : intrinsic(llvm::Intrinsic::fabs, {x});
}
Vector floor(Vector x) { return intrinsic(llvm::Intrinsic::floor, {x}); }
Vector sqrt(Vector x) { return intrinsic(llvm::Intrinsic::sqrt, {x}); }
Vector single(Vector x) {
  const Vector narrow = cast(Instruction::FPTrunc, x, type_of(x)->getWithNewType(x.builder()->getFloatTy()));
  return cast(Instruction::FPExt, narrow, type_of(x));
}
Vector fma(Vector a, Vector b, Vector c) { return intrinsic(llvm::Intrinsic::fma, {a, b, c}); }

elementary::Split<Vector> split(Vector x) {
  const Vector bits = cast(Instruction::BitCast, x, ints_like(x, 64));
  const Vector sqrt_half(*x.builder(), llvm::ConstantInt::get(type_of(bits), elementary::sqrt_half_bits));
  // The biased exponent is not negative, so it can be converted by placing it in the low bits of 2^52.
  const Vector biased = (bits - sqrt_half + 0x3FFp52) >> 52;
  const Vector exponent = cast(Instruction::BitCast, biased ^ 0x433p52, type_of(x)) - (0x1p52 + 1023);
  return {cast(Instruction::BitCast, bits + 0x3FFp52 - (biased << 52), type_of(x)), exponent};
}

Vector two_to_the(Vector k) {
  const Vector biased = cast(Instruction::BitCast, k + (0x1p52 + 1023), ints_like(k, 64));
  return cast(Instruction::BitCast, biased << 52, type_of(k));
}

}  // namespace assay::jit
