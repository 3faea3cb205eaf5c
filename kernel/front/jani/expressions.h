#pragma once

#include <algorithm>
#include <map>

#include "kernel/front/jani/json_tree.h"
#include "kernel/ir/model.h"

/// Everything here throws InputError.
namespace assay::jani {

/// A scalar, or an array of terms.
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
  Term usual;                        ///< Its reads. Of a transient one, its initial value.
  Term in_state;                     ///< Of a transient one, what the locations make it.
  std::optional<ir::VarId> carrier;  ///< Of a transient one, tells properties what the last jump made it.
};

/// What a jump has assigned so far.
using Changes = std::map<std::size_t, Term>;

/// The names of the model, of an automaton, or of a function's parameters.
struct Names {
  const Names* outer = nullptr;
  std::map<std::string_view, std::size_t> variables;
  std::map<std::string_view, Term> values;
  std::map<std::string_view, const Node*> functions;
};

/// Where an expression stands.
struct Place {
  const Names* names;
  const Changes* jump = nullptr;  ///< Without one, it is in a state.
  bool is_constant = false;
  std::vector<ir::VarId>* dice =
      nullptr;  ///< Those of a destination so far. Without, nothing can be sampled.
};

class Expressions {
 public:
  Expressions(ir::Model& model, const Node& root);

  ir::Model& model() const { return model_; }
  Names& globals() { return globals_; }
  std::vector<Variable>& variables() { return variables_; }

  /// For all that is lowered from now on.
  void set_constant(const std::string& name, ir::Value value);

  /// Lets that property stand in an expression.
  void define_answer(const Node& query, ir::ExprId value) { answers_[&query] = value; }
  /// A uniform real in (0, 1), which is independent of the other dice of the place.
  ir::ExprId roll(const Place& place);

  Term lower(const Node& node, const Place& place);
  /// An int widens to a real, and a real that can only be whole narrows to an int.
  ir::ExprId lower(const Node& node, ir::Type type, const Place& place);
  ir::Value evaluate(const Node& node, ir::Type type, const Names& names);
  /// Of a type that is no array.
  ir::Range range_of(const Node& type, const Names& names);
  /// To the type, as JANI writes one.
  Term convert(Term term, const Node& type, const Span& span);
  Term choose(ir::ExprId condition, const Term& yes, const Term& no, const Span& span);
  /// The index, which fails unless it is one of that array.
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

/// `Pmin`, `Emax` and the like.
bool is_query(const Node& node);

/// Of a type that is no array, as JANI writes one.
ir::Type scalar_type(const Node& type);

}  // namespace assay::jani
