#pragma once

#include <algorithm>
#include <map>

#include "kernel/front/jani/json_tree.h"
#include "kernel/ir/model.h"

/// Type-checks JANI expressions and lowers them to the IR. Arrays are split into scalars, and function calls
/// are inlined. Every function here may throw InputError.
namespace assay::jani {

/// A lowered expression: either the scalar `id`, or an array of terms.
struct Term {
  ir::ExprId id{};
  std::vector<Term> elements;

  bool is_array() const { return !elements.empty(); }
  bool operator==(const Term&) const = default;
  std::strong_ordering operator<=>(const Term& other) const {
    return id != other.id
               ? id <=> other.id
               : std::lexicographical_compare_three_way(elements.begin(), elements.end(),
                                                        other.elements.begin(), other.elements.end());
  }
};

struct Variable {
  const Node* syntax;
  bool is_transient;
  Term usual;     ///< The reads of its IR variables or, if it is transient, its initial value.
  Term in_state;  ///< Its value in a state. The current locations decide that of a transient variable.
  /// If a property reads this transient variable: holds the value that the last transition assigned to it.
  std::optional<ir::VarId> carrier;
};

/// The values that a transition has assigned so far, by the index of the variable.
using Changes = std::map<std::size_t, Term>;

/// One level of the symbol table: the model, an automaton, or the parameters of a function.
struct Names {
  const Names* outer = nullptr;
  std::map<std::string_view, std::size_t> variables;
  std::map<std::string_view, Term> values;
  std::map<std::string_view, const Node*> functions;
};

/// Where an expression occurs, which decides what it may use and what its variables mean.
struct Place {
  const Names* names;
  const Changes* jump = nullptr;  ///< Null if the expression is evaluated in a state, not in a transition.
  bool is_constant = false;
  /// The random variables that the current destination has used so far. Null if sampling is not allowed.
  std::vector<ir::VarId>* dice = nullptr;
};

/// Lowers expressions, and owns the model's constants, variables and global names.
class Expressions {
 public:
  Expressions(ir::Model& model, const Node& root);

  ir::Model& model() const { return model_; }
  Names& globals() { return globals_; }
  std::vector<Variable>& variables() { return variables_; }

  /// Sets the value of an open constant for all expressions that are lowered from now on.
  void set_constant(const std::string& name, ir::Value value);

  /// Makes the query lower to `value`, so that a compound property can contain it.
  void define_answer(const Node& query, ir::ExprId value) { answers_[&query] = value; }
  /// Returns a uniform real in (0, 1) that is independent of the context's other random variables.
  ir::ExprId roll(const Place& place);

  Term lower(const Node& node, const Place& place);
  /// Converts the result to `type`. An int converts to a real, and a real that is always integral to an int.
  ir::ExprId lower(const Node& node, ir::Type type, const Place& place);
  ir::Value evaluate(const Node& node, ir::Type type, const Names& names);
  /// Returns the range of a scalar JANI type.
  ir::Range range_of(const Node& type, const Names& names);
  /// Converts the term to a JANI type, which may be an array type.
  Term convert(Term term, const Node& type, const Span& span);
  Term choose(ir::ExprId condition, const Term& yes, const Term& no, const Span& span);
  /// Lowers the index of an array access. Its evaluation fails if it is out of bounds.
  ir::ExprId index_into(const Term& array, const Node& access, const Place& place);
  std::size_t variable(const Node& name, const Names& names) const;

 private:
  Term lower_node(const Node& node, const Place& place);
  Term lower_name(const Node& name, const Place& place);
  Term lower_constant(const Node& declaration);
  Term lower_array_operator(const Node& node, const Place& place);
  Term lower_call(const Node& call, const Place& place);
  ir::ExprId lower_chain(const Node& node, const Place& place);
  ir::ExprId lower_binary(const Node& node, const Place& place);
  ir::ExprId lower_unary(const Node& node, const Place& place);
  ir::ExprId scalar(const Node& node, const Place& place);
  ir::ExprId number(const Node& node, const Place& place);
  ir::ExprId convert(ir::ExprId id, ir::Type type, const Span& span);
  ir::ExprId apply(ir::BinaryOp op, ir::ExprId a, ir::ExprId b);

  ir::Model& model_;
  ir::ExprPool& pool_;
  Names globals_;
  std::vector<Variable> variables_;
  std::map<std::string_view, const Node*> constants_;
  std::map<std::string, ir::Value, std::less<>> settings_;
  std::map<const Node*, Term> constant_values_;
  std::map<const Node*, ir::ExprId> answers_;
  std::vector<ir::VarId> dice_;
  int depth_ = 0;
  std::size_t expansions_ = 0;
};

/// Whether the node is one of the operators Pmin, Pmax, Emin, Emax, Smin and Smax.
bool is_query(const Node& node);

/// Returns the IR type of a scalar JANI type.
ir::Type scalar_type(const Node& type);

}  // namespace assay::jani
