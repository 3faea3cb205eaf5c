#pragma once

#include <algorithm>
#include <functional>
#include <map>

#include "kernel/frontends/jani/json_tree.h"
#include "kernel/frontends/jani/sample_outcomes.h"
#include "kernel/ir/model.h"

/// Type-checks JANI expressions and lowers them to the IR. Arrays are split into scalars, and function calls
/// are inlined. Every function here may throw InputError. parsed_model.h explains JANI's terms.
namespace assay::jani {

/// A lowered expression: either the scalar `id`, or an array of terms.
struct JaniTerm {
  ir::ExprId id{};
  std::vector<JaniTerm> elements;
  /// Set if the length depends on the state. That happens for a row of a ragged array, whose rows differ in
  /// length. There are then as many `elements` as the longest case has.
  std::optional<ir::ExprId> length;

  bool is_array() const { return !elements.empty(); }
  bool operator==(const JaniTerm&) const = default;
  std::strong_ordering operator<=>(const JaniTerm& other) const {
    if (id != other.id) return id <=> other.id;
    if (length != other.length) return length <=> other.length;
    return std::lexicographical_compare_three_way(elements.begin(), elements.end(), other.elements.begin(),
                                                  other.elements.end());
  }
};

struct JaniVariable {
  const JsonNode* syntax;
  bool is_transient;
  JaniTerm base_value;   ///< The reads of its IR variables or, if it is transient, its initial value.
  JaniTerm state_value;  ///< Its value in a state. The current locations decide that of a transient variable.
  /// If a property reads this transient variable: holds the value that the last transition assigned to it.
  std::optional<ir::VarId> last_assigned;
};

/// The values that a transition has assigned so far, by the index of the variable.
using PendingAssignments = std::map<std::size_t, JaniTerm>;

/// One level of the symbol table: the model, an automaton, or the parameters of a function.
struct JaniScope {
  const JaniScope* outer = nullptr;
  std::map<std::string_view, std::size_t> variables;
  std::map<std::string_view, JaniTerm> values;
  std::map<std::string_view, const JsonNode*> functions;
};

/// Where an expression occurs, which decides what it may use and what its variables mean.
struct JaniContext {
  const JaniScope* names;
  const PendingAssignments* assignments =
      nullptr;  ///< Null if the expression is evaluated in a state, not in a transition.
  bool is_constant = false;
  /// The random variables that the current destination has used so far. Null if sampling is not allowed.
  std::vector<ir::VarId>* random_variables = nullptr;
  SampleOutcomes* outcomes = nullptr;  ///< Set together with `random_variables`.
};

/// Lowers expressions, and owns the model's constants, variables and global names.
class ExpressionLowering {
 public:
  ExpressionLowering(ir::Model& model, const JsonNode& root);

  ir::Model& model() const { return model_; }
  JaniScope& globals() { return globals_; }
  std::vector<JaniVariable>& variables() { return variables_; }

  /// Sets the value of an open constant for all expressions that are lowered from now on.
  void set_constant(const std::string& name, ir::Value value);

  /// Makes the query lower to `value`, so that an expression can contain it.
  void define_query_value(const JsonNode& query, ir::ExprId value) { query_values_[&query] = value; }
  /// Lets expressions use the predicates `initial` and `deadlock`. The moves must already be lowered. The
  /// function is called only if `initial` is used, since seeded results depend on the number of expressions.
  void define_state_predicates(std::function<ir::ExprId()> is_initial) {
    is_initial_ = std::move(is_initial);
  }
  /// Returns a uniform real in (0, 1) that is independent of the context's other random variables.
  ir::ExprId draw_uniform(const JaniContext& context);

  JaniTerm lower(const JsonNode& node, const JaniContext& context);
  JaniTerm lower_constant(const JsonNode& declaration);
  /// Converts the result to `type`. An int converts to a real, and a real that is always integral to an int.
  ir::ExprId lower(const JsonNode& node, ir::Type type, const JaniContext& context);
  ir::Value evaluate(const JsonNode& node, ir::Type type, const JaniScope& names);
  /// Returns the range of a scalar JANI type.
  ir::Range range_of(const JsonNode& type, const JaniScope& names);
  /// Converts the term to a JANI type, which may be an array type.
  JaniTerm convert(JaniTerm term, const JsonNode& type, const Span& span);
  /// Also makes its evaluation fail outside the type's bounds. This is for values that no variable of the IR
  /// holds, since the simulators check the ranges of those.
  JaniTerm convert_within_bounds(JaniTerm term, const JsonNode& type, const Span& span);
  JaniTerm select_term(ir::ExprId condition, const JaniTerm& yes, const JaniTerm& no, const Span& span);
  /// Lowers the index of an array access. Its evaluation fails if it is out of bounds.
  ir::ExprId checked_index(const JaniTerm& array, const JsonNode& access, const JaniContext& context);
  std::size_t variable(const JsonNode& name, const JaniScope& names) const;

 private:
  JaniTerm lower_node(const JsonNode& node, const JaniContext& context);
  JaniTerm lower_name(const JsonNode& name, const JaniContext& context);
  JaniTerm lower_array_operator(const JsonNode& node, const JaniContext& context);
  JaniTerm lower_call(const JsonNode& call, const JaniContext& context);
  ir::ExprId lower_chain(const JsonNode& node, const JaniContext& context);
  ir::ExprId lower_binary(const JsonNode& node, const JaniContext& context);
  ir::ExprId lower_unary(const JsonNode& node, const JaniContext& context);
  ir::ExprId scalar(const JsonNode& node, const JaniContext& context);
  ir::ExprId number(const JsonNode& node, const JaniContext& context);
  ir::ExprId convert(ir::ExprId id, ir::Type type, const Span& span);
  ir::ExprId apply(ir::BinaryOp op, ir::ExprId a, ir::ExprId b);
  ir::ExprId length_of(const JaniTerm& array);

  ir::Model& model_;
  ir::ExprPool& pool_;
  JaniScope globals_;
  std::vector<JaniVariable> variables_;
  std::map<std::string_view, const JsonNode*> constants_;
  std::map<std::string, ir::Value, std::less<>> settings_;
  std::map<const JsonNode*, JaniTerm> constant_values_;
  std::map<const JsonNode*, ir::ExprId> query_values_;
  std::function<ir::ExprId()> is_initial_;
  std::vector<ir::VarId> random_variables_;
  int depth_ = 0;
  std::size_t expansions_ = 0;
};

/// Whether the node is one of the operators Pmin, Pmax, Emin, Emax, Smin and Smax.
bool is_query(const JsonNode& node);

/// Returns the IR type of a scalar JANI type.
ir::Type scalar_type(const JsonNode& type);

}  // namespace assay::jani
