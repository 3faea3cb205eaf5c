#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <tuple>
#include <variant>
#include <vector>

#include "kernel/ir/operators.h"
#include "kernel/ir/range.h"

namespace assay::ir {

enum class VarId : std::uint32_t {};
enum class ExprId : std::uint32_t {};

constexpr std::size_t index(VarId id) { return static_cast<std::size_t>(id); }
constexpr std::size_t index(ExprId id) { return static_cast<std::size_t>(id); }

/// Variables of one type and range that follow each other.
struct Array {
  VarId first;
  std::uint32_t size;

  VarId operator[](Value place) const {
    return static_cast<VarId>(index(first) + static_cast<std::size_t>(place));
  }
};

struct Constant {
  Value value;
};
struct Read {
  VarId variable;
};
struct Element {
  Array array;
  ExprId place;  ///< Within the array, unless it fails: see BinaryOp::Index.
};
/// A real from a table of the pool. For the monitors of simulations only.
struct Lookup {
  std::uint32_t table;
  ExprId place;  ///< Within the table.
};
struct Unary {
  UnaryOp op;
  ExprId operand;
};
struct Binary {
  BinaryOp op;
  ExprId lhs, rhs;
};
/// Evaluates only the side that it yields.
struct Select {
  ExprId condition, yes, no;
};

struct Expr {
  std::variant<Constant, Read, Element, Lookup, Unary, Binary, Select> node;
  Type type;
  Range range;
  // Of the expression written out as a tree. Readers limit both, since engines recurse.
  std::uint32_t depth = 1;
  double size = 1;
};

std::vector<ExprId> operands_of(const Expr& expr);

/// Owns the expressions of one program. They are immutable and type-checked, equal ones are one
/// node, and operands come before their users. What is constant is folded as it is made, unless it
/// fails: that is an error only if a run evaluates it.
class ExprPool {
 public:
  const Expr& operator[](ExprId id) const { return nodes_[index(id)]; }
  std::size_t size() const { return nodes_.size(); }
  std::optional<Value> constant_value(ExprId id) const;
  bool reads(VarId variable) const;
  const std::vector<std::shared_ptr<const std::vector<Value>>>& tables() const { return tables_; }
  /// The variables that any of the expressions may read, in order.
  std::vector<VarId> variables_read(std::vector<ExprId> expressions) const;

  ExprId constant(Type type, Value value);
  ExprId boolean(bool value) { return constant(Type::Bool, value ? 1 : 0); }
  ExprId real(Value value) { return constant(Type::Real, value); }
  ExprId integer(Value value) { return constant(Type::Int, value); }
  /// The variable must never leave `range`.
  ExprId read(VarId variable, Type type, const Range& range);
  ExprId element(const Element& element, Type type, const Range& range);
  ExprId lookup(std::vector<Value> table, ExprId place);
  ExprId unary(UnaryOp op, ExprId operand);
  ExprId binary(BinaryOp op, ExprId lhs, ExprId rhs);
  ExprId select(ExprId condition, ExprId yes, ExprId no);

  ExprId negation(ExprId condition) { return unary(UnaryOp::Not, condition); }
  ExprId both(ExprId a, ExprId b) { return binary(BinaryOp::And, a, b); }
  ExprId either(ExprId a, ExprId b) { return binary(BinaryOp::Or, a, b); }
  ExprId all_of(std::span<const ExprId> conditions) {
    return balanced(BinaryOp::And, conditions, boolean(true));
  }
  ExprId any_of(std::span<const ExprId> conditions) {
    return balanced(BinaryOp::Or, conditions, boolean(false));
  }
  ExprId sum_of(std::span<const ExprId> reals) { return balanced(BinaryOp::Add, reals, real(0)); }
  /// An int widened, or a real as it is.
  ExprId as_real(ExprId number);

 private:
  /// The kind of node, its operator or type, and its operands or value.
  using Key = std::tuple<std::size_t, int, std::uint64_t, std::uint64_t, std::uint64_t>;

  ExprId intern(const Key& key, Expr expr, std::initializer_list<ExprId> operands);
  ExprId balanced(BinaryOp op, std::span<const ExprId> operands, ExprId if_empty);

  std::vector<Expr> nodes_;
  std::map<Key, ExprId> ids_;
  std::vector<std::shared_ptr<const std::vector<Value>>> tables_;
};

}  // namespace assay::ir
