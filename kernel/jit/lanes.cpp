#include "kernel/jit/lanes.h"

#include <set>

#include "kernel/base/errors.h"
#include "kernel/base/match.h"
#include "kernel/ir/mixing.h"
#include "kernel/jit/narrowing.h"

namespace assay::jit {
namespace {

using ir::BinaryOp;
using ir::Type;
using ir::UnaryOp;

Vector overflows(Vector real) { return !(real >= ir::min_int && real <= ir::max_int); }

/// Returns the range without its `may_fail` flag, to ask whether an operation can fail when its operands do
/// not.
ir::Range values_of(const ir::Expr& expr) { return {expr.range.low, expr.range.high}; }

Vector with_room_for(const ir::Expr& result, Vector operand) {
  return operand.is_short() && !fits_a_short(result.range) ? as_word(operand) : operand;
}

Vector apply(UnaryOp op, Vector a) {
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
    case UnaryOp::Single: return single(a);
    case UnaryOp::Recall:
    case UnaryOp::Finite: return a;
  }
  unreachable();
}

Vector apply(BinaryOp op, Vector a, Vector b) {
  switch (op) {
    case BinaryOp::Add: return a + b;
    case BinaryOp::Subtract: return a - b;
    case BinaryOp::Multiply: return a * b;
    case BinaryOp::Divide: return a / b;
    case BinaryOp::Modulo: return elementary::modulo(to_real(a), to_real(b));
    case BinaryOp::Quotient: return elementary::quotient(to_real(a), to_real(b));
    case BinaryOp::Remainder: return to_real(a) - elementary::quotient(to_real(a), to_real(b)) * to_real(b);
    case BinaryOp::Index: return a;
    case BinaryOp::BitAnd: return a & b;
    case BinaryOp::BitOr: return a || b;
    case BinaryOp::BitXor: return a ^ b;
    case BinaryOp::Mix: return ir::mix(a, b);
    case BinaryOp::Atan2: return elementary::direction(a, b);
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
Vector fails_by_itself(BinaryOp op, Vector a, Vector b) {
  if (op == BinaryOp::Modulo) return b <= 0;
  if (op == BinaryOp::Index) return a < 0 || a >= b;
  const Vector too_large = overflows(apply(op, to_real(a), to_real(b)));
  return op == BinaryOp::Power ? too_large || b < 0 : too_large;
}

/// Collects the finiteness checks that short-circuit evaluation cannot skip.
void find_sure_checks(const ir::ExprPool& pool, ir::ExprId id, std::set<ir::ExprId>& checks) {
  const ir::Expr& expr = pool[id];
  if (!expr.range.may_fail) return;
  const auto* unary = std::get_if<ir::Unary>(&expr.node);
  if (unary != nullptr && unary->op == UnaryOp::Finite && !checks.insert(id).second) return;
  const auto* binary = std::get_if<ir::Binary>(&expr.node);
  const bool is_lazy = std::holds_alternative<ir::Select>(expr.node) ||
                       (binary != nullptr && (binary->op == BinaryOp::And || binary->op == BinaryOp::Or));
  for (const ir::ExprId operand : operands_of(expr)) {
    find_sure_checks(pool, operand, checks);
    if (is_lazy) return;
  }
}

}  // namespace

Lanes::Lanes(const Builder& builder, const ir::Model& model, const FrameLayout& frame)
    : builder_(builder), model_(model), frame_(frame), in_doubt_(builder.never()) {}

void Lanes::pack(const ControlWord& control) {
  Vector word = builder_.constant(Type::Int, 0);
  if (fits_a_short(control.fields.back().mask())) word = as_short(word);
  for (const auto& field : control.fields) {
    const Vector value = get(field.variable);
    word = value.is_mask() ? select(value, word ^ field.encode(1), word)
                           : word ^ (sized_like(word, value - field.lowest) << field.shift);
    held_.erase(field.variable);
  }
  control_ = control;
  locations_.emplace(word);
}

void Lanes::set_locations(Vector locations) {
  locations_->set(locations);
  pinned_.reset();
  note_change();
}

void Lanes::pin(Location location) {
  pinned_ = location;
  note_change();
}

void Lanes::take_as_given(std::map<ir::ExprId, bool> facts) {
  facts_ = std::move(facts);
  note_change();
}

Vector Lanes::constant(Type type, double value) const {
  const Vector full = builder_.constant(type, value);
  return type == Type::Int && fits_a_short(value) ? as_short(full) : full;
}

Vector Lanes::get(ir::VarId variable) {
  if (const ControlWord::Field* field = control_.find(variable)) {
    const Type type = model_[variable].type;
    if (pinned_) return constant(type, field->decode(*pinned_));
    const Vector bits = locations() & field->mask();
    if (type == Type::Bool) return bits == field->encode(1);
    return (fits_a_short(model_[variable].range) ? bits >> field->shift : as_word(bits >> field->shift)) +
           field->lowest;
  }
  if (common_ != nullptr && common_->holds(variable)) return builder_.spread(common_->get(variable));
  if (const auto held = held_.find(variable); held != held_.end()) return held->second.get();
  const auto [entry, is_new] = loaded_.try_emplace(variable);
  if (is_new) entry->second = builder_.load(model_[variable].type, frame_.variable(variable));
  return entry->second;
}

void Lanes::set(ir::VarId variable, Vector value) {
  if (const auto held = held_.find(variable); held != held_.end()) {
    held->second.set(value);
  } else {
    builder_.store(frame_.variable(variable), value);
    loaded_[variable] = value;
  }
  note_change();
}

void Lanes::set(const ir::Array& array, Vector place, Vector value, Vector where) {
  builder_.scatter(frame_.variable(array.first), place, value, where && is_below(place, array.size));
  forget_values();
}

void Lanes::set(ir::VarId variable, const WideCell& draft) {
  held_.at(variable).assign(draft);
  note_change();
}

void Lanes::note_change() {
  ++changes_;
  if (!computed_.empty()) computed_ = {};
}

void Lanes::forget_values() {
  note_change();
  loaded_ = {};
}

void Lanes::when_any(Vector mask, const std::function<void()>& body, Odds odds) {
  auto outside = std::exchange(computed_, {});
  loaded_ = {};
  const std::size_t changes_before = changes_;
  builder_.when_any(mask, body, odds);
  loaded_ = {};
  computed_ = changes_ == changes_before ? std::move(outside) : decltype(outside){};
}

void Lanes::while_any(Vector mask, const std::function<Vector(Vector)>& test,
                      const std::function<void(Vector)>& body) {
  Cell looping(mask);
  forget_values();
  builder_.while_any([&] { return test(looping.get()); },
                     [&](Vector lanes) {
                       looping.set(lanes);
                       body(lanes);
                     });
  forget_values();
}

void Lanes::cast_doubt(Vector lanes) {
  if (!lanes.is_never()) in_doubt_.set(in_doubt_.get() || lanes);
}

void Lanes::heeding_only(Vector lanes, const std::function<void()>& body) {
  const Vector heeded = lanes || in_doubt();
  body();
  in_doubt_.set(in_doubt() && heeded);
}

Vector Lanes::evaluate(ir::ExprId id, Vector where) {
  const auto [value, fails] = try_evaluate(id);
  cast_doubt(where && fails);
  return value;
}

Vector Lanes::narrow(Vector lanes, ir::ExprId condition) {
  const Vector whole = try_evaluate(condition).value;
  const auto* binary = std::get_if<ir::Binary>(&model_.expressions[condition].node);
  if (binary == nullptr || binary->op != BinaryOp::And || whole.constant()) return lanes && whole;
  return narrow(narrow(lanes, binary->lhs), binary->rhs);
}

Lanes::Result Lanes::try_evaluate(ir::ExprId id) {
  if (const auto known = computed_.find(id); known != computed_.end()) return known->second;
  if (const auto fact = facts_.find(id); fact != facts_.end())
    return {fact->second ? builder_.always() : builder_.never(), builder_.never()};
  const ir::Expr& expr = model_.expressions[id];
  const Result result = match(
      expr.node,
      [&](const ir::Constant& known) { return Result{constant(expr.type, known.value), builder_.never()}; },
      [&](const ir::Read& read) { return Result{get(read.variable), builder_.never()}; },
      [&](const ir::Element& element) { return emit(element, expr.type); },
      [&](const ir::Lookup& lookup) {
        const auto [place, fails] = try_evaluate(lookup.place);
        const auto size = static_cast<double>(model_.expressions.tables()[lookup.table]->size());
        return Result{builder_.look_up(frame_.table(lookup.table), place, is_below(place, size)), fails};
      },
      [&](const ir::Unary& unary) { return emit(unary, expr); },
      [&](const ir::Binary& binary) {
        const std::optional<Vector> test = as_int_test(id);
        return test ? Result{*test, builder_.never()} : emit(binary, expr);
      },
      [&](const ir::Select& choice) {
        const Result condition = try_evaluate(choice.condition);
        const Result yes = try_evaluate(choice.yes);
        const Result no = try_evaluate(choice.no);
        return Result{select(condition.value, yes.value, no.value),
                      condition.fails || select(condition.value, yes.fails, no.fails)};
      });
  return computed_[id] = result;
}

Lanes::Result Lanes::try_evaluate(ir::ExprId id, const std::function<void(Vector)>& require_finite) {
  std::set<ir::ExprId> checks;
  find_sure_checks(model_.expressions, id, checks);
  if (checks.empty()) return try_evaluate(id);
  // The values computed here lack those checks, so they must not be cached for code with another mask.
  auto outside = std::exchange(computed_, {});
  for (const ir::ExprId check : checks) {  // The set is ordered by id, so operands come before their users.
    const Result operand = try_evaluate(std::get<ir::Unary>(model_.expressions[check].node).operand);
    require_finite(operand.value);
    computed_[check] = operand;
  }
  const Result result = try_evaluate(id);
  computed_ = std::move(outside);
  return result;
}

/// Turns a comparison of reals that depends on one small int, such as `z / N < 0.1`, into a range test on
/// that int. It finds the range by evaluating the comparison for every value.
std::optional<Vector> Lanes::as_int_test(ir::ExprId comparison) {
  constexpr double most_work = 2048;
  const ir::ExprPool& pool = model_.expressions;
  const ir::Expr& expr = pool[comparison];
  if (expr.type != Type::Bool || pool[std::get<ir::Binary>(expr.node).lhs].type != Type::Real ||
      expr.range.may_fail || expr.size > most_work)
    return std::nullopt;
  const std::vector<ir::VarId> read = pool.variables_read({comparison});
  if (read.size() != 1 || model_[read.front()].type != Type::Int) return std::nullopt;
  const ir::Range& range = model_[read.front()].range;
  if ((range.high - range.low) * expr.size > most_work) return std::nullopt;

  ir::State state(index(read.front()) + 1);
  std::vector<ir::Value> satisfying;
  for (ir::Value& value = state.back() = range.low; value <= range.high; ++value) {
    if (ir::evaluate(pool, comparison, state) != 0) satisfying.push_back(value);
  }
  const auto count = static_cast<double>(satisfying.size());
  if (satisfying.empty() || satisfying.back() - satisfying.front() >= count) return std::nullopt;
  return is_below(get(read.front()) - satisfying.front(), count);
}

Lanes::Result Lanes::emit(const ir::Element& element, Type type) {
  const auto [place, fails] = try_evaluate(element.place);
  // The bounds are checked even if the index is known to be valid, because idle lanes hold garbage.
  return {
      builder_.gather(type, frame_.variable(element.array.first), place, is_below(place, element.array.size)),
      fails};
}

Lanes::Result Lanes::emit(const ir::Unary& unary, const ir::Expr& whole) {
  const Type type = whole.type;
  const auto [a, fails] = try_evaluate(unary.operand);
  const Vector value = apply(unary.op, with_room_for(whole, a));
  if (unary.op == UnaryOp::Recall) return {value, fails || !a};
  if (unary.op == UnaryOp::Finite) return {value, fails || !(abs(a) <= ir::max_real)};
  if (type != Type::Int) return {value, fails};
  const bool may_fail = range_of(unary.op, type, values_of(model_.expressions[unary.operand])).may_fail;
  return {to_int(value), may_fail ? fails || overflows(apply(unary.op, to_real(a))) : fails};
}

Lanes::Result Lanes::emit(const ir::Binary& binary, const ir::Expr& whole) {
  const Type type = whole.type;
  const auto [op, lhs, rhs] = binary;
  const auto [a, a_fails] = try_evaluate(lhs);
  const auto [b, b_fails] = try_evaluate(rhs);
  const Vector value = apply(op, with_room_for(whole, a), with_room_for(whole, b));
  if (op == BinaryOp::And) return {value, a_fails || (a && b_fails)};
  if (op == BinaryOp::Or) return {value, a_fails || (!a && b_fails)};
  Vector fails = a_fails || b_fails;
  if (type != Type::Int) return {value, fails};

  if (range_of(op, type, values_of(model_.expressions[lhs]), values_of(model_.expressions[rhs])).may_fail)
    fails = fails || fails_by_itself(op, a, b);
  return {to_int(value), fails};
}

}  // namespace assay::jit
