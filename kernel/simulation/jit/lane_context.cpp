#include "kernel/simulation/jit/lane_context.h"

#include <bit>
#include <cmath>
#include <set>

#include "kernel/ir/mixing.h"
#include "kernel/simulation/jit/integer_narrowing.h"
#include "kernel/support/errors.h"
#include "kernel/support/match.h"

namespace assay::jit {
namespace {

using ir::BinaryOp;
using ir::Type;
using ir::UnaryOp;

SimdVector overflows(SimdVector real) { return !(real >= ir::min_int && real <= ir::max_int); }

/// Returns the range without its `may_fail` flag, to ask whether an operation can fail when its operands do
/// not.
ir::Range value_range(const ir::Expr& expr) { return {expr.range.low, expr.range.high}; }

SimdVector widen_for(const ir::Expr& result, SimdVector operand) {
  return operand.is_short() && !fits_a_short(result.range) ? as_word(operand) : operand;
}

SimdVector apply(UnaryOp op, SimdVector a) {
  switch (op) {
    case UnaryOp::Not: return !a;
    case UnaryOp::Negate: return -a;
    case UnaryOp::ToReal: return to_real(a);
    case UnaryOp::Floor: return floor(a);
    case UnaryOp::Ceil: return -floor(-a);
    case UnaryOp::Round: return elementary::round_half_up(a);
    case UnaryOp::Log: return elementary::logarithm(a);
    case UnaryOp::Abs: return abs(to_real(a));
    case UnaryOp::Exp: return elementary::exponential(a);
    case UnaryOp::Sqrt: return sqrt(a);
    case UnaryOp::Sin: return elementary::sine(a);
    case UnaryOp::Cos: return elementary::cosine(a);
    case UnaryOp::Tan: return elementary::tangent(a);
    case UnaryOp::Atan: return elementary::arctangent(a);
    case UnaryOp::ToSingle: return single(a);
    case UnaryOp::CheckInBounds:
    case UnaryOp::CheckPastDefined:
    case UnaryOp::CheckFinite: return a;
  }
  unreachable();
}

SimdVector apply(BinaryOp op, SimdVector a, SimdVector b) {
  switch (op) {
    case BinaryOp::Add: return a + b;
    case BinaryOp::Subtract: return a - b;
    case BinaryOp::Multiply: return a * b;
    case BinaryOp::Divide: return a / b;
    case BinaryOp::Modulo: return elementary::modulo(to_real(a), to_real(b));
    case BinaryOp::Quotient: return elementary::quotient(to_real(a), to_real(b));
    case BinaryOp::Remainder: return to_real(a) - elementary::quotient(to_real(a), to_real(b)) * to_real(b);
    case BinaryOp::CheckIndex: return a;
    case BinaryOp::BitAnd: return a & b;
    case BinaryOp::BitOr: return a || b;
    case BinaryOp::BitXor: return a ^ b;
    case BinaryOp::Mix: return ir::mix(a, b);
    case BinaryOp::Atan2: return elementary::arctangent2(a, b);
    case BinaryOp::Power: return elementary::power(to_real(a), to_real(b));
    case BinaryOp::Min: return elementary::minimum(a, b);
    case BinaryOp::Max: return elementary::maximum(a, b);
    case BinaryOp::Less: return a < b;
    case BinaryOp::LessEqual: return a <= b;
    case BinaryOp::Equal: return a == b;
    case BinaryOp::NotEqual: return a != b;
    case BinaryOp::And: return a && b;
    case BinaryOp::Or: return a || b;
  }
  unreachable();
}

/// Returns the lanes in which an integer operation fails although its operands are valid.
SimdVector fails_by_itself(BinaryOp op, SimdVector a, SimdVector b) {
  if (op == BinaryOp::Add || op == BinaryOp::Subtract) {
    // The wrapped result has moved from a in the wrong direction.
    const SimdVector wrapped = apply(op, as_word(a), as_word(b));
    return (op == BinaryOp::Add ? wrapped < a : wrapped > a) ^ (b < 0);
  }
  if (op == BinaryOp::Multiply && a.constant() > 0) std::swap(a, b);
  if (op == BinaryOp::Multiply && b.constant() > 0)
    return a < std::ceil(ir::min_int / *b.constant()) || a > std::floor(ir::max_int / *b.constant());
  if (op == BinaryOp::Modulo) return b <= 0;
  if (op == BinaryOp::CheckIndex) return a < 0 || a >= b;
  const SimdVector too_large = overflows(apply(op, to_real(a), to_real(b)));
  return op == BinaryOp::Power ? too_large || b < 0 : too_large;
}

/// Collects the finiteness checks that short-circuit evaluation cannot skip.
void find_unconditional_checks(const ir::ExprPool& pool, ir::ExprId id, std::set<ir::ExprId>& checks) {
  const ir::Expr& expr = pool[id];
  if (!expr.range.may_fail) return;
  const auto* unary = std::get_if<ir::Unary>(&expr.node);
  if (unary != nullptr && unary->op == UnaryOp::CheckFinite && !checks.insert(id).second) return;
  const auto* binary = std::get_if<ir::Binary>(&expr.node);
  const bool is_lazy = std::holds_alternative<ir::Select>(expr.node) ||
                       (binary != nullptr && (binary->op == BinaryOp::And || binary->op == BinaryOp::Or));
  for (const ir::ExprId operand : operands_of(expr)) {
    find_unconditional_checks(pool, operand, checks);
    if (is_lazy) return;
  }
}

}  // namespace

LaneContext::LaneContext(const FunctionBuilder& builder, const ir::Model& model, const FrameLayout& frame)
    : builder_(builder), model_(model), frame_(frame), needs_fallback_(builder.never()) {}

void LaneContext::pack_control_variables(const ControlWord& control) {
  SimdVector word = builder_.constant(Type::Int, 0);
  if (fits_a_short(control.fields.back().mask())) word = as_short(word);
  for (const auto& field : control.fields) {
    const SimdVector value = get(field.variable);
    word = value.is_mask() ? select(value, word ^ field.encode(1), word)
                           : word ^ (resize_like(word, value - field.lowest) << field.shift);
    registers_.erase(field.variable);
  }
  control_ = control;
  locations_.emplace(word);
}

void LaneContext::set_locations(SimdVector locations) {
  locations_->set(locations);
  assumed_location_.reset();
  invalidate_expressions();
}

void LaneContext::assume_location(Location location) {
  assumed_location_ = location;
  invalidate_expressions();
}

void LaneContext::assume_facts(std::map<ir::ExprId, bool> facts) {
  facts_ = std::move(facts);
  invalidate_expressions();
}

SimdVector LaneContext::constant(Type type, double value) const {
  const SimdVector full = builder_.constant(type, value);
  return type == Type::Int && fits_a_short(value) ? as_short(full) : full;
}

SimdVector LaneContext::get(ir::VarId variable) {
  if (const ControlWord::Field* field = control_.find(variable)) {
    const Type type = model_[variable].type;
    if (assumed_location_) return constant(type, field->decode(*assumed_location_));
    const SimdVector bits = locations() & field->mask();
    if (type == Type::Bool) return bits == field->encode(1);
    return (fits_a_short(model_[variable].range) ? bits >> field->shift : as_word(bits >> field->shift)) +
           field->lowest;
  }
  if (uniform_values_ != nullptr && uniform_values_->is_in_registers(variable))
    return builder_.broadcast(uniform_values_->get(variable));
  if (const auto in_register = registers_.find(variable); in_register != registers_.end())
    return in_register->second.get();
  const auto [entry, is_new] = loaded_.try_emplace(variable);
  if (is_new) entry->second = builder_.load(model_[variable].type, frame_.slot_of(variable));
  return entry->second;
}

void LaneContext::set(ir::VarId variable, SimdVector value) {
  if (const auto in_register = registers_.find(variable); in_register != registers_.end()) {
    in_register->second.set(value);
  } else {
    const Slot slot = frame_.slot_of(variable);
    builder_.store(slot, value);
    loaded_[variable] = slot.storage == Storage::Short && !value.is_mask() ? as_short(value) : value;
  }
  invalidate_expressions();
}

void LaneContext::set_where(ir::VarId variable, SimdVector where, SimdVector value) {
  if (!value.is_mask() ||
      (!is_in_registers(variable) && frame_.slot_of(variable).storage != Storage::Short)) {
    set(variable, select(where, value, get(variable)));
    return;
  }
  // A Boolean is stored as an int, and need not become a mask to be overwritten.
  if (is_in_registers(variable)) {
    registers_.at(variable).set_where(where, value);
  } else {
    const Slot slot = frame_.slot_of(variable);
    builder_.store(slot, select(where, as_short(value), builder_.load(Type::Int, slot)));
    loaded_.erase(variable);
  }
  invalidate_expressions();
}

std::size_t LaneContext::stride_of(const ir::Array& array) const {
  const std::size_t stride = frame_.variable(array[1]) - frame_.variable(array.first);
  ensure(frame_.variable(array[array.size - 1]) == frame_.variable(array.first) + (array.size - 1) * stride,
         "the elements of an array are not consecutive");
  return stride;
}

void LaneContext::set(const ir::Array& array, SimdVector place, SimdVector value, SimdVector where) {
  if (array.size <= max_searched_array_size) {
    for (std::uint32_t i = 0; i < array.size; ++i) set_where(array[i], where && place == i, value);
    return;
  }
  builder_.scatter(frame_.slot_of(array.first), stride_of(array), place, value,
                   where && unsigned_less(place, array.size));
  clear_value_cache();
}

bool LaneContext::has_own_vector(ir::VarId variable) const {
  return control_.find(variable) == nullptr &&
         (uniform_values_ == nullptr || !uniform_values_->is_in_registers(variable));
}

WideMutableVector LaneContext::copy_variable(ir::VarId variable) {
  if (is_in_registers(variable)) return registers_.at(variable).copy();
  const Slot slot = frame_.slot_of(variable);
  if (slot.storage != Storage::Short) return {get(variable), false};
  return {model_[variable].type == Type::Bool, MutableVector(builder_.load(Type::Int, slot))};
}

void LaneContext::set(ir::VarId variable, const WideMutableVector& next_value) {
  if (is_in_registers(variable)) {
    registers_.at(variable).assign(next_value);
  } else {
    const Slot slot = frame_.slot_of(variable);
    builder_.store(slot, slot.storage == Storage::Short ? next_value.bits() : next_value.get());
    loaded_[variable] = next_value.get();
  }
  invalidate_expressions();
}

void LaneContext::invalidate_expressions() {
  ++changes_;
  if (!computed_.empty()) computed_ = {};
}

void LaneContext::clear_value_cache() {
  invalidate_expressions();
  loaded_ = {};
}

void LaneContext::release_loaded_values() {
  clear_value_cache();
  builder_.emit_compiler_barrier();
}

bool LaneContext::has_large_frame() const {
  constexpr std::size_t most_for_registers = 16;
  return model_.variables.size() > registers_.size() + most_for_registers;
}

void LaneContext::when_any(SimdVector mask, const std::function<void()>& body, BranchLikelihood likelihood) {
  auto outside = std::exchange(computed_, {});
  loaded_ = {};
  const std::size_t changes_before = changes_;
  builder_.when_any(mask, body, likelihood);
  loaded_ = {};
  computed_ = changes_ == changes_before ? std::move(outside) : decltype(outside){};
}

void LaneContext::while_any(SimdVector mask, const std::function<SimdVector(SimdVector)>& test,
                            const std::function<void(SimdVector)>& body) {
  MutableVector looping(mask);
  clear_value_cache();
  builder_.while_any([&] { return test(looping.get()); },
                     [&](SimdVector lanes) {
                       looping.set(lanes);
                       body(lanes);
                     });
  clear_value_cache();
}

void LaneContext::request_fallback(SimdVector lanes) {
  if (!lanes.is_never()) needs_fallback_.set(needs_fallback_.get() || lanes);
}

void LaneContext::limit_fallback_to(SimdVector lanes, const std::function<void()>& body) {
  const SimdVector relevant = lanes || needs_fallback();
  body();
  needs_fallback_.set(needs_fallback() && relevant);
}

SimdVector LaneContext::evaluate(ir::ExprId id, SimdVector where) {
  const auto [value, fails] = try_evaluate(id);
  request_fallback(where && fails);
  return value;
}

SimdVector LaneContext::filter_lanes(SimdVector lanes, ir::ExprId condition) {
  const SimdVector holds = try_evaluate(condition).value;
  const auto* binary = std::get_if<ir::Binary>(&model_.expressions[condition].node);
  if (binary == nullptr || binary->op != BinaryOp::And || holds.constant()) return lanes && holds;
  return filter_lanes(filter_lanes(lanes, binary->lhs), binary->rhs);
}

LaneContext::EvaluatedVector LaneContext::try_evaluate(ir::ExprId id) {
  if (const auto known = computed_.find(id); known != computed_.end()) return known->second;
  if (const auto fact = facts_.find(id); fact != facts_.end())
    return {fact->second ? builder_.always() : builder_.never(), builder_.never()};
  if (const auto definition = definitions_.find(id); definition != definitions_.end())
    return computed_[id] = {definition->second(), builder_.never()};
  const ir::Expr& expr = model_.expressions[id];
  const EvaluatedVector result = match(
      expr.node,
      [&](const ir::Constant& known) {
        return EvaluatedVector{constant(expr.type, known.value), builder_.never()};
      },
      [&](const ir::Read& read) { return EvaluatedVector{get(read.variable), builder_.never()}; },
      [&](const ir::Element& element) { return emit(element, expr.type); },
      [&](const ir::Lookup& lookup) {
        const auto [place, fails] = try_evaluate(lookup.subscript);
        const auto size = static_cast<double>(model_.expressions.tables()[lookup.table]->size());
        return EvaluatedVector{
            builder_.look_up(frame_.table(lookup.table), select(unsigned_less(place, size), place, 0)),
            fails};
      },
      [&](const ir::Unary& unary) { return emit(unary, expr); },
      [&](const ir::Binary& binary) {
        const std::optional<SimdVector> test = as_int_test(id);
        return test ? EvaluatedVector{*test, builder_.never()} : emit(binary, expr);
      },
      [&](const ir::Select& choice) {
        const EvaluatedVector condition = try_evaluate(choice.condition);
        const EvaluatedVector yes = try_evaluate(choice.yes);
        const EvaluatedVector no = try_evaluate(choice.no);
        return EvaluatedVector{select(condition.value, yes.value, no.value),
                               condition.fails || select(condition.value, yes.fails, no.fails)};
      });
  return computed_[id] = result;
}

LaneContext::EvaluatedVector LaneContext::try_evaluate(
    ir::ExprId id, const std::function<void(SimdVector)>& require_finite) {
  std::set<ir::ExprId> checks;
  find_unconditional_checks(model_.expressions, id, checks);
  if (checks.empty()) return try_evaluate(id);
  // The values computed here lack those checks, so they must not be cached for code with another mask.
  auto outside = std::exchange(computed_, {});
  for (const ir::ExprId check : checks) {  // The set is ordered by id, so operands come before their users.
    const EvaluatedVector operand = try_evaluate(std::get<ir::Unary>(model_.expressions[check].node).operand);
    require_finite(operand.value);
    computed_[check] = operand;
  }
  const EvaluatedVector result = try_evaluate(id);
  computed_ = std::move(outside);
  return result;
}

/// Turns a comparison of reals that depends on one small int, such as `z / N < 0.1`, into a range test on
/// that int. It finds the range by evaluating the comparison for every value.
std::optional<SimdVector> LaneContext::as_int_test(ir::ExprId comparison) {
  constexpr double max_work = 2048;
  const ir::ExprPool& pool = model_.expressions;
  const ir::Expr& expr = pool[comparison];
  if (expr.type != Type::Bool || pool[std::get<ir::Binary>(expr.node).lhs].type != Type::Real ||
      expr.range.may_fail || expr.size > max_work)
    return std::nullopt;
  const std::vector<ir::VarId> read = pool.variables_read({comparison});
  if (read.size() != 1 || model_[read.front()].type != Type::Int) return std::nullopt;
  const ir::Range& range = model_[read.front()].range;
  if ((range.high - range.low) * expr.size > max_work) return std::nullopt;

  ir::State state(index(read.front()) + 1);
  std::vector<ir::Value> satisfying;
  for (ir::Value& value = state.back() = range.low; value <= range.high; ++value) {
    if (ir::evaluate(pool, comparison, state) != 0) satisfying.push_back(value);
  }
  const auto count = static_cast<double>(satisfying.size());
  if (satisfying.empty() || satisfying.back() - satisfying.front() >= count) return std::nullopt;
  return unsigned_less(get(read.front()) - satisfying.front(), count);
}

LaneContext::EvaluatedVector LaneContext::emit(const ir::Element& element, Type type) {
  const auto [place, fails] = try_evaluate(element.subscript);
  const ir::Array& array = element.array;
  if (array.size <= max_searched_array_size) {
    SimdVector value = get(array.first);
    for (std::uint32_t i = 1; i < array.size; ++i) value = select(place == i, get(array[i]), value);
    return {value, fails};
  }
  // The bounds are checked even if the index is known to be valid, because idle lanes hold garbage.
  return {builder_.gather(type, frame_.slot_of(array.first), stride_of(array), place,
                          unsigned_less(place, array.size)),
          fails};
}

/// Computes a quotient or a remainder without converting to doubles, if the ranges allow it.
std::optional<SimdVector> LaneContext::divide_by_constant(const ir::Binary& division,
                                                          SimdVector dividend) const {
  const bool is_quotient = division.op == BinaryOp::Quotient;
  if (!is_quotient && division.op != BinaryOp::Modulo && division.op != BinaryOp::Remainder)
    return std::nullopt;
  const ir::Range& dividends = model_.expressions[division.lhs].range;
  const double divisor = model_.expressions.constant_value(division.rhs).value_or(0);
  if (divisor < 1 || (dividends.low < 0 && division.op != BinaryOp::Modulo)) return std::nullopt;
  if (const auto bits = static_cast<std::uint32_t>(divisor); std::has_single_bit(bits)) {
    if (!fits_a_short(divisor)) dividend = as_word(dividend);
    return is_quotient ? dividend >> std::countr_zero(bits) : dividend & (divisor - 1);
  }
  // A reciprocal that is rounded up to n bits is too large by less than 2^-n, which cannot reach the next
  // quotient.
  if (dividends.low < 0 || dividends.high * divisor >= 0x1p32) return std::nullopt;
  const SimdVector quotient =
      dividend.is_short() && dividends.high * divisor < 0x1p16
          ? multiply_high_shorts(dividend, std::ceil(0x1p16 / divisor))
          : multiply_high(as_word(dividend), builder_.constant(Type::Int, std::ceil(0x1p32 / divisor)));
  return resize_like(dividend, is_quotient ? quotient : dividend - quotient * divisor);
}

/// Recognises the floor of an int times or divided by a power of two, which is how shifts are lowered.
std::optional<LaneContext::EvaluatedVector> LaneContext::as_shift(const ir::Unary& unary,
                                                                  const ir::Expr& expr) {
  const ir::ExprPool& pool = model_.expressions;
  const auto* scaled = std::get_if<ir::Binary>(&pool[unary.operand].node);
  if (unary.op != UnaryOp::Floor || scaled == nullptr) return std::nullopt;
  const auto* converted = std::get_if<ir::Unary>(&pool[scaled->lhs].node);
  int exponent = 0;
  if (converted == nullptr || converted->op != UnaryOp::ToReal ||
      std::frexp(pool.constant_value(scaled->rhs).value_or(0), &exponent) != 0.5 || exponent < 1 ||
      exponent > 31)
    return std::nullopt;
  const auto bits = static_cast<unsigned>(exponent - 1);
  const bool is_exact_product = scaled->op == BinaryOp::Multiply && !expr.range.may_fail;
  if (scaled->op != BinaryOp::Divide && !is_exact_product) return std::nullopt;
  auto [value, fails] = try_evaluate(converted->operand);
  value = bits >= 16 ? as_word(value) : widen_for(expr, value);
  return EvaluatedVector{is_exact_product ? value << bits : shift_signed_right(value, bits), fails};
}

LaneContext::EvaluatedVector LaneContext::emit(const ir::Unary& unary, const ir::Expr& expr) {
  if (const std::optional<EvaluatedVector> shifted = as_shift(unary, expr)) return *shifted;
  const Type type = expr.type;
  const auto [a, fails] = try_evaluate(unary.operand);
  const SimdVector value = apply(unary.op, widen_for(expr, a));
  if (unary.op == UnaryOp::CheckPastDefined || unary.op == UnaryOp::CheckInBounds)
    return {value, fails || !a};
  if (unary.op == UnaryOp::CheckFinite) return {value, fails || !(abs(a) <= ir::max_real)};
  if (type != Type::Int) return {value, fails};
  const bool may_fail = range_of(unary.op, type, value_range(model_.expressions[unary.operand])).may_fail;
  return {to_int(value), may_fail ? fails || overflows(apply(unary.op, to_real(a))) : fails};
}

LaneContext::EvaluatedVector LaneContext::emit(const ir::Binary& binary, const ir::Expr& expr) {
  const Type type = expr.type;
  const auto [op, lhs, rhs] = binary;
  const auto [a, a_fails] = try_evaluate(lhs);
  if ((op == BinaryOp::And && a.constant() == 0) || (op == BinaryOp::Or && a.constant() == 1))
    return {a, a_fails};
  if (const std::optional<SimdVector> divided = divide_by_constant(binary, a)) return {*divided, a_fails};
  const auto [b, b_fails] = try_evaluate(rhs);
  // If b cannot be NaN, a minimum or maximum of reals is one instruction.
  if (type == Type::Real && model_.expressions[rhs].range.is_finite() &&
      (op == BinaryOp::Min || op == BinaryOp::Max))
    return {select(op == BinaryOp::Min ? b < a : a < b, b, a), a_fails || b_fails};
  const SimdVector value = apply(op, widen_for(expr, a), widen_for(expr, b));
  if (op == BinaryOp::And) return {value, a_fails || (a && b_fails)};
  if (op == BinaryOp::Or) return {value, a_fails || (!a && b_fails)};
  SimdVector fails = a_fails || b_fails;
  if (type != Type::Int) return {value, fails};

  if (range_of(op, type, value_range(model_.expressions[lhs]), value_range(model_.expressions[rhs])).may_fail)
    fails = fails || fails_by_itself(op, a, b);
  return {to_int(value), fails};
}

}  // namespace assay::jit
