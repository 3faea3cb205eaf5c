#include "kernel/jit/lanes.h"

#include "kernel/base/errors.h"
#include "kernel/base/match.h"

namespace assay::jit {
namespace {

using ir::BinaryOp;
using ir::Type;
using ir::UnaryOp;

Vector overflows(Vector real) { return !(real >= ir::min_int && real <= ir::max_int); }

/// For asking whether an operation can fail by itself, whatever its operands do.
ir::Range values_of(const ir::Expr& expr) { return {expr.range.low, expr.range.high}; }

Vector apply(UnaryOp op, Vector a) {
  switch (op) {
    case UnaryOp::Not: return !a;
    case UnaryOp::Negate: return -a;
    case UnaryOp::ToReal: return to_real(a);
    case UnaryOp::Floor: return floor(a);
    case UnaryOp::Ceil: return -floor(-a);
    case UnaryOp::Round: return elementary::round_half_up(a);
    case UnaryOp::Log: return elementary::logarithm(a);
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

}  // namespace

Lanes::Lanes(const Builder& builder, const ir::Model& model, const std::vector<Vector>& variables)
    : builder_(builder),
      model_(model),
      variables_(variables.begin(), variables.end()),
      in_doubt_(builder.never()) {}

void Lanes::set(ir::VarId variable, Vector value) {
  variables_[index(variable)].set(value);
  if (!computed_.empty()) forget_values();
}

void Lanes::set(ir::VarId variable, const WideCell& draft) {
  variables_[index(variable)].assign(draft);
  if (!computed_.empty()) forget_values();
}

void Lanes::when_any(Vector mask, const std::function<void()>& body) {
  auto outside = std::exchange(computed_, {});
  builder_.when_any(mask, body);
  computed_ = std::move(outside);
}

void Lanes::cast_doubt(Vector lanes) {
  if (!lanes.is_never()) in_doubt_.set(in_doubt_.get() || lanes);
}

Vector Lanes::evaluate(ir::ExprId id, Vector where) {
  const auto [value, fails] = try_evaluate(id);
  cast_doubt(where && fails);
  return value;
}

Lanes::Result Lanes::try_evaluate(ir::ExprId id) {
  if (const auto known = computed_.find(id); known != computed_.end()) return known->second;
  const ir::Expr& expr = model_.expressions[id];
  const Result result = match(
      expr.node,
      [&](const ir::Constant& constant) {
        return Result{builder_.constant(expr.type, constant.value), builder_.never()};
      },
      [&](const ir::Read& read) { return Result{get(read.variable), builder_.never()}; },
      [&](const ir::Unary& unary) { return emit(unary, expr.type); },
      [&](const ir::Binary& binary) { return emit(binary, expr.type); },
      [&](const ir::Select& choice) {
        const Result condition = try_evaluate(choice.condition);
        const Result yes = try_evaluate(choice.yes);
        const Result no = try_evaluate(choice.no);
        return Result{select(condition.value, yes.value, no.value),
                      condition.fails || select(condition.value, yes.fails, no.fails)};
      });
  return computed_[id] = result;
}

Lanes::Result Lanes::emit(const ir::Unary& unary, Type type) {
  const auto [a, fails] = try_evaluate(unary.operand);
  const Vector value = apply(unary.op, a);
  if (type != Type::Int) return {value, fails};
  const bool may_fail = range_of(unary.op, type, values_of(model_.expressions[unary.operand])).may_fail;
  return {to_int(value), may_fail ? fails || overflows(apply(unary.op, to_real(a))) : fails};
}

Lanes::Result Lanes::emit(const ir::Binary& binary, Type type) {
  const auto [op, lhs, rhs] = binary;
  const auto [a, a_fails] = try_evaluate(lhs);
  const auto [b, b_fails] = try_evaluate(rhs);
  const Vector value = apply(op, a, b);
  if (op == BinaryOp::And) return {value, a_fails || (a && b_fails)};
  if (op == BinaryOp::Or) return {value, a_fails || (!a && b_fails)};
  Vector fails = a_fails || b_fails;
  if (type != Type::Int) return {value, fails};

  if (range_of(op, type, values_of(model_.expressions[lhs]), values_of(model_.expressions[rhs])).may_fail) {
    fails = fails || (op == BinaryOp::Modulo ? b <= 0 : overflows(apply(op, to_real(a), to_real(b))));
    if (op == BinaryOp::Power) fails = fails || b < 0;
  }
  return {to_int(value), fails};
}

}  // namespace assay::jit
