#pragma once

#include "kernel/front/anatomy.h"
#include "kernel/front/requirements/scope.h"
#include "kernel/front/requirements/tables.h"

/// From expressions as they were written to terms. Each function throws InputError.
namespace assay::requirements {

/// A `let`, the index of a loop or the parameter of a function, and those declared before it.
struct Local {
  std::string_view name;
  Term term;
  std::optional<ir::Array> variables;  ///< If it can be assigned.
  const Local* outer = nullptr;
};

/// What some statements have asked of the place that they run in.
struct Reliance {
  bool on_mode = false;
  bool on_period = false;
  bool on_call = false;  ///< Under a survey, each call has draws of its own.
};

/// Where flows are evaluated on the way through a tick.
struct Stage {
  std::map<ir::VarId, ir::ExprId> values;
  ir::ExprId share_of_tick;
  Breakpoints* tables = nullptr;  ///< Where the tables that the equations look into are noted.
};

/// What a survey does with a decision.
enum class Probing : std::uint8_t {
  Steering,  ///< It is evaluated ahead of the statement, which goes by that verdict.
  Watching,  ///< The statement evaluates it for itself, since it may skip it or remember it.
  Off,
};

/// Where an expression stands, which decides what it may say and what that means.
struct Place {
  Scope* scope;
  const Local* locals = nullptr;
  Recorder* recorder = nullptr;  ///< Without one, only constants are allowed.
  bool sees_stores = true;
  bool is_query = false;
  bool is_expanded = false;  ///< In a loop or a function, where a constant index may stand in dead code.

  ir::Block* draws = nullptr;               ///< Where they go, ahead of the statement that uses them.
  std::optional<ir::ExprId> is_evaluated;   ///< The condition on which `&&`, `||` and `?:` get here.
  std::string_view without_draws = "here";  ///< Completes "nothing can be drawn".

  Mode* mode = nullptr;
  bool is_in_module = false;
  const Mode* destination = nullptr;  ///< A leaf that is yet to be entered, but counts as in its first tick.
  bool is_trial = false;              ///< The code is lowered only for its errors.
  Ticks period = 1;
  Reliance* reliance = nullptr;
  const Stage* stage = nullptr;

  // For a survey.
  std::optional<front::Anatomy::Owner> owner;
  std::string_view owner_name;
  ir::Block* probes = nullptr;  ///< Where they go if nothing can be drawn.
  Probing probing = Probing::Steering;
  bool is_switched_off = false, is_recalled = false;

  Workspace& workspace() const { return scope->workspace(); }
  ir::Model& model() const { return scope->model(); }
  ir::ExprPool& pool() const { return scope->model().expressions; }

  /// With no variables, but with the same indices of loops.
  Place for_constants() const { return {.scope = scope, .locals = locals, .is_expanded = is_expanded}; }
  Place forbidding_draws(std::string_view where) const;
  /// In an operand that is evaluated only on that condition.
  Place only_if(ir::ExprId condition) const;
  Place probing_at_most(Probing most) const;
  /// The block for what must run before the statement.
  ir::Block* ahead() const { return draws != nullptr ? draws : probes; }
};

/// For the code of an instance.
inline Place in_code_of(Scope& scope) { return {.scope = &scope, .recorder = &scope.workspace().recorder}; }

Term lower(const ast::Expression& expression, const Place& place);
ir::ExprId lower_condition(const ast::Expression& expression, const Place& place);

/// Of a constant expression.
ir::Value evaluate(const ast::Expression& expression, const Type& type, const Place& place);
ir::Value value_of(ir::ExprId id, const Span& span, const ir::ExprPool& pool);
Type lower_type(const ast::Type& type, Scope& scope);
const Term& value_of(Constant& constant);

/// Some variables that follow each other, from a place that may be known only on a run.
struct Slice {
  Type type;
  ir::Array array;
  ir::ExprId offset;

  ir::Element operator()(ir::ExprPool& pool, std::uint32_t i) const;
};

/// What `x` or `x[i][j]` picks from an array of that type, whose elements are these variables.
Slice slice_of(const ast::Expression& expression, const Type& type, const ir::Array& array,
               const Place& place);

const Local* find_local(std::string_view name, const Place& place);

}  // namespace assay::requirements
