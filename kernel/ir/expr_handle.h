#pragma once

#include <concepts>

#include "kernel/ir/expression.h"

/// Operator overloads that build IR expressions, so that a pass can write `a * b + 1` in ordinary C++ syntax.
namespace assay::ir {

/// A real or Boolean expression together with the pool that owns it.
struct ExprHandle {
  ExprHandle(ExprPool& owner, ExprId expression) : pool(&owner), id(expression) {}

  ExprPool* pool;
  ExprId id;
};

inline ExprHandle apply(UnaryOp op, ExprHandle a) { return {*a.pool, a.pool->unary(op, a.id)}; }
inline ExprHandle apply(BinaryOp op, ExprHandle a, ExprHandle b) {
  return {*a.pool, a.pool->binary(op, a.id, b.id)};
}
inline ExprHandle apply(BinaryOp op, ExprHandle a, Value b) {
  return apply(op, a, {*a.pool, a.pool->real(b)});
}
inline ExprHandle apply(BinaryOp op, Value a, ExprHandle b) {
  return apply(op, {*b.pool, b.pool->real(a)}, b);
}

/// At least one operand is an ExprHandle. The other may be a plain number.
template <class A, class B>
concept Operands = std::same_as<A, ExprHandle> || std::same_as<B, ExprHandle>;

// clang-format off
template <class A, Operands<A> B> ExprHandle operator+(A a, B b) { return apply(BinaryOp::Add, a, b); }
template <class A, Operands<A> B> ExprHandle operator-(A a, B b) { return apply(BinaryOp::Subtract, a, b); }
template <class A, Operands<A> B> ExprHandle operator*(A a, B b) { return apply(BinaryOp::Multiply, a, b); }
template <class A, Operands<A> B> ExprHandle operator/(A a, B b) { return apply(BinaryOp::Divide, a, b); }
template <class A, Operands<A> B> ExprHandle operator<(A a, B b) { return apply(BinaryOp::Less, a, b); }
template <class A, Operands<A> B> ExprHandle operator<=(A a, B b) { return apply(BinaryOp::LessEqual, a, b); }
template <class A, Operands<A> B> ExprHandle min(A a, B b) { return apply(BinaryOp::Min, a, b); }
template <class A, Operands<A> B> ExprHandle max(A a, B b) { return apply(BinaryOp::Max, a, b); }
// clang-format on

inline ExprHandle abs(ExprHandle a) { return apply(UnaryOp::Abs, a); }
inline ExprHandle sqrt(ExprHandle a) { return apply(UnaryOp::Sqrt, a); }

inline ExprHandle operator&&(ExprHandle a, ExprHandle b) { return apply(BinaryOp::And, a, b); }
inline ExprHandle operator||(ExprHandle a, ExprHandle b) { return apply(BinaryOp::Or, a, b); }
inline ExprHandle operator!(ExprHandle condition) { return apply(UnaryOp::Not, condition); }

inline ExprHandle select(ExprHandle condition, ExprHandle yes, ExprHandle no) {
  return {*yes.pool, yes.pool->select(condition.id, yes.id, no.id)};
}
inline ExprHandle select(ExprHandle condition, ExprHandle yes, Value no) {
  return select(condition, yes, {*yes.pool, yes.pool->real(no)});
}
inline ExprHandle select(ExprHandle condition, Value yes, Value no) {
  return select(condition, {*condition.pool, condition.pool->real(yes)}, no);
}

}  // namespace assay::ir
