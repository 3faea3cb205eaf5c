#pragma once

#include "kernel/front/anatomy.h"
#include "kernel/front/requirements/scope.h"
#include "kernel/front/requirements/tables.h"

/// Type-checks .req expressions and lowers them to the IR. Arrays are split into scalars, and labels and
/// functions are inlined. Each function throws InputError.
namespace assay::requirements {

/// A `let`, a loop index or a function parameter. `outer` links to the locals that were declared before it.
struct Local {
  std::string_view name;
  Term term;
  std::optional<ir::Array> variables;  ///< Set only if the local can be assigned.
  const Local* outer = nullptr;
};

/// Records which parts of their context some statements depend on. Calls of a module can share one procedure
/// if they agree on those parts.
struct Reliance {
  bool on_mode = false;
  bool on_period = false;
  bool on_call = false;  ///< When instrumenting, each call of a module that draws needs its own procedure.
};

/// A stage of a Runge-Kutta method: the values and the time at which the equations of a flow are evaluated.
struct Stage {
  std::map<ir::VarId, ir::ExprId> values;
  ir::ExprId share_of_tick;
  Breakpoints* tables = nullptr;  ///< Collects the lookup tables that the equations use.
};

/// How a decision is instrumented.
enum class Probing : std::uint8_t {
  Steering,  ///< The decision is evaluated before the statement, which uses the stored outcome.
  Watching,  ///< The statement evaluates the decision again, since it may skip it or record it as history.
  Off,
};

/// Where an expression occurs, which decides what it may use and what that means.
struct Place {
  Scope* scope;
  const Local* locals = nullptr;
  Recorder* recorder = nullptr;  ///< If null, the expression must be constant.
  bool sees_stores = true;
  bool is_query = false;
  bool is_expanded = false;  ///< The code may be dead, so a bad constant index or parameter is not rejected.

  ir::Block* draws = nullptr;               ///< Receives the draws, which run before their statement.
  std::optional<ir::ExprId> is_evaluated;   ///< The condition under which `&&`, `||` and `?:` evaluate this.
  std::string_view without_draws = "here";  ///< Completes the message "nothing can be drawn".

  Mode* mode = nullptr;
  bool is_in_module = false;
  /// In a guard during a transition: the leaf mode being entered. It counts as active in its first tick.
  const Mode* destination = nullptr;
  bool is_trial = false;  ///< The code is lowered only to find its errors.
  Ticks period = 1;
  Reliance* reliance = nullptr;
  const Stage* stage = nullptr;

  // These are used only for instrumentation.
  std::optional<front::Anatomy::Owner> owner;
  std::string_view owner_name;
  ir::Block* probes = nullptr;  ///< Receives the probes if `draws` is null.
  Probing probing = Probing::Steering;
  bool is_switched_off = false, is_recalled = false;

  Workspace& workspace() const { return scope->workspace(); }
  ir::Model& model() const { return scope->model(); }
  ir::ExprPool& pool() const { return scope->model().expressions; }

  /// Returns a context that allows no variables, but still has the same loop indices.
  Place for_constants() const { return {.scope = scope, .locals = locals, .is_expanded = is_expanded}; }
  Place forbidding_draws(std::string_view where) const;
  /// Returns the context of an operand that is evaluated only if the condition holds.
  Place only_if(ir::ExprId condition) const;
  Place probing_at_most(Probing most) const;
  /// Returns the block for code that must run before the current statement.
  ir::Block* ahead() const { return draws != nullptr ? draws : probes; }
};

/// Returns the context for the code of an instance.
inline Place in_code_of(Scope& scope) { return {.scope = &scope, .recorder = &scope.workspace().recorder}; }

Term lower(const ast::Expression& expression, const Place& place);
ir::ExprId lower_condition(const ast::Expression& expression, const Place& place);

/// Evaluates an expression that must be constant.
ir::Value evaluate(const ast::Expression& expression, const Type& type, const Place& place);
ir::Value value_of(ir::ExprId id, const Span& span, const ir::ExprPool& pool);
Type lower_type(const ast::Type& type, Scope& scope);
const Term& value_of(Constant& constant);

/// A contiguous part of an array of variables. Its offset may be known only at run time.
struct Slice {
  Type type;
  ir::Array array;
  ir::ExprId offset;

  ir::Element operator()(ir::ExprPool& pool, std::uint32_t i) const;
};

/// Returns the part of a variable that `x` or `x[i][j]` refers to. `type` and `array` describe all of `x`.
Slice slice_of(const ast::Expression& expression, const Type& type, const ir::Array& array,
               const Place& place);

const Local* find_local(std::string_view name, const Place& place);

}  // namespace assay::requirements
