#pragma once

#include <concepts>

#include "kernel/ir/expression.h"

/// Operator overloads that build IR expressions, so that a pass can write `a * b + 1` in ordinary C++ syntax.
namespace assay::ir {

/// A real or Boolean expression together with the pool that owns it.
struct Real {
  Real(ExprPool& owner, ExprId expression) : pool(&owner), id(expression) {}

  ExprPool* pool;
  ExprId id;
};

inline Real apply(UnaryOp op, Real a) { return {*a.pool, a.pool->unary(op, a.id)}; }
inline Real apply(BinaryOp op, Real a, Real b) { return {*a.pool, a.pool->binary(op, a.id, b.id)}; }
inline Real apply(BinaryOp op, Real a, Value b) { return apply(op, a, {*a.pool, a.pool->real(b)}); }
inline Real apply(BinaryOp op, Value a, Real b) { return apply(op, {*b.pool, b.pool->real(a)}, b); }

/// At least one operand is an ExprHandle. The other may be a plain number.
template <class A, class B>
concept Operands = std::same_as<A, Real> || std::same_as<B, Real>;

// clang-format off
template <class A, Operands<A> B> Real operator+(A a, B b) { return apply(BinaryOp::Add, a, b); }
template <class A, Operands<A> B> Real operator-(A a, B b) { return apply(BinaryOp::Subtract, a, b); }
template <class A, Operands<A> B> Real operator*(A a, B b) { return apply(BinaryOp::Multiply, a, b); }
template <class A, Operands<A> B> Real operator/(A a, B b) { return apply(BinaryOp::Divide, a, b); }
template <class A, Operands<A> B> Real operator<(A a, B b) { return apply(BinaryOp::Less, a, b); }
template <class A, Operands<A> B> Real operator<=(A a, B b) { return apply(BinaryOp::LessEqual, a, b); }
template <class A, Operands<A> B> Real min(A a, B b) { return apply(BinaryOp::Min, a, b); }
template <class A, Operands<A> B> Real max(A a, B b) { return apply(BinaryOp::Max, a, b); }
// clang-format on

inline Real abs(Real a) { return apply(UnaryOp::Abs, a); }
inline Real sqrt(Real a) { return apply(UnaryOp::Sqrt, a); }

inline Real operator&&(Real a, Real b) { return apply(BinaryOp::And, a, b); }
inline Real operator||(Real a, Real b) { return apply(BinaryOp::Or, a, b); }
inline Real operator!(Real condition) { return apply(UnaryOp::Not, condition); }

inline Real select(Real condition, Real yes, Real no) {
  return {*yes.pool, yes.pool->select(condition.id, yes.id, no.id)};
}
inline Real select(Real condition, Real yes, Value no) {
  return select(condition, yes, {*yes.pool, yes.pool->real(no)});
}
inline Real select(Real condition, Value yes, Value no) {
  return select(condition, {*condition.pool, condition.pool->real(yes)}, no);
}

}  // namespace assay::ir
