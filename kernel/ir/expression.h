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

/// The typed expressions of the intermediate representation (IR). They form a hash-consed DAG, and each node
/// carries a range for its value.
namespace assay::ir {

enum class VarId : std::uint32_t {};
enum class ExprId : std::uint32_t {};

constexpr std::size_t index(VarId id) { return static_cast<std::size_t>(id); }
constexpr std::size_t index(ExprId id) { return static_cast<std::size_t>(id); }

/// Consecutive variables with the same type and range.
struct Array {
  VarId first;
  std::uint32_t size;

  VarId operator[](Value subscript) const {
    return static_cast<VarId>(index(first) + static_cast<std::size_t>(subscript));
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
  ExprId subscript;  ///< Either within bounds or undefined: see BinaryOp::CheckIndex.
};
/// Reads a real from a constant table of the pool. Only monitors for simulation may use it.
struct Lookup {
  std::uint32_t table;
  ExprId subscript;  ///< Always within the bounds of the table.
};
struct Unary {
  UnaryOp op;
  ExprId operand;
};
struct Binary {
  BinaryOp op;
  ExprId lhs, rhs;
};
/// `condition ? yes : no`. Only the chosen operand is evaluated.
struct Select {
  ExprId condition, yes, no;
};

struct Expr {
  std::variant<Constant, Read, Element, Lookup, Unary, Binary, Select> node;
  Type type;
  Range range;
  // The depth and size of the expression as a tree, without sharing. Front ends limit both, because the
  // engines walk expressions recursively.
  std::uint32_t depth = 1;
  double size = 1;
};

std::vector<ExprId> operands_of(const Expr& expr);

/// Owns the expressions of one program. Nodes are immutable and type-checked, equal expressions share one
/// node, and operands have smaller ids than their users. Constants are folded when a node is created, unless
/// that would fail: an undefined expression is an error only if a run evaluates it.
class ExprPool {
 public:
  const Expr& operator[](ExprId id) const { return nodes_[index(id)]; }
  std::size_t size() const { return nodes_.size(); }
  std::optional<Value> constant_value(ExprId id) const;
  bool reads(VarId variable) const;
  const std::vector<std::shared_ptr<const std::vector<Value>>>& tables() const { return tables_; }
  /// Returns the variables that any of the expressions may read, sorted by id.
  std::vector<VarId> variables_read(std::vector<ExprId> expressions) const;

  ExprId constant(Type type, Value value);
  ExprId boolean(bool value) { return constant(Type::Bool, value ? 1 : 0); }
  ExprId real(Value value) { return constant(Type::Real, value); }
  ExprId integer(Value value) { return constant(Type::Int, value); }
  /// The caller guarantees that the variable never leaves `range`.
  ExprId read(VarId variable, Type type, const Range& range);
  ExprId element(const Element& element, Type type, const Range& range);
  ExprId lookup(std::vector<Value> table, ExprId subscript);
  ExprId unary(UnaryOp op, ExprId operand);
  ExprId binary(BinaryOp op, ExprId lhs, ExprId rhs);
  ExprId select(ExprId condition, ExprId yes, ExprId no);

  ExprId negation(ExprId condition) { return unary(UnaryOp::Not, condition); }
  ExprId both(ExprId a, ExprId b) { return binary(BinaryOp::And, a, b); }
  ExprId either(ExprId a, ExprId b) { return binary(BinaryOp::Or, a, b); }
  ExprId all_of(std::span<const ExprId> conditions) {
    return balanced_tree(BinaryOp::And, conditions, boolean(true));
  }
  ExprId any_of(std::span<const ExprId> conditions) {
    return balanced_tree(BinaryOp::Or, conditions, boolean(false));
  }
  ExprId sum_of(std::span<const ExprId> reals) { return balanced_tree(BinaryOp::Add, reals, real(0)); }
  /// Converts an int to a real. A real is returned unchanged.
  ExprId as_real(ExprId number);

 private:
  /// The hash-consing key: the kind of node, its operator or type, and its operands or value.
  using Key = std::tuple<std::size_t, int, std::uint64_t, std::uint64_t, std::uint64_t>;

  ExprId intern(const Key& key, Expr expr, std::initializer_list<ExprId> operands);
  ExprId balanced_tree(BinaryOp op, std::span<const ExprId> operands, ExprId if_empty);

  std::vector<Expr> nodes_;
  std::map<Key, ExprId> ids_;
  std::vector<std::shared_ptr<const std::vector<Value>>> tables_;
};

}  // namespace assay::ir
