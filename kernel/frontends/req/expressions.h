#pragma once

#include "kernel/frontends/instrumented_model.h"
#include "kernel/frontends/req/lookup_tables.h"
#include "kernel/frontends/req/scope.h"

/// Type-checks .req expressions and lowers them to the IR. Arrays are split into scalars, and labels (named
/// expressions) and functions are inlined. ast.h lists the terms of the language. Each function throws
/// InputError.
namespace assay::req {

/// A `let`, a loop index or a function parameter. `outer` links to the locals that were declared before it.
struct LocalBinding {
  std::string_view name;
  TypedTerm term;
  std::optional<ir::Array> variables;  ///< Set only if the local can be assigned.
  const LocalBinding* outer = nullptr;
};

/// Records which parts of their context some statements depend on. For example, `after(1 s)` depends on the
/// enclosing mode, and `last(x)` on the period of the running task. Calls of a module can share one IR
/// procedure if they agree on those parts.
struct ContextDependence {
  bool on_mode = false;
  bool on_period = false;
  bool on_call = false;  ///< When instrumenting, each call of a module that draws needs its own procedure.
};

/// A stage of a Runge-Kutta method: the values and the time at which the equations of a flow are evaluated.
struct IntegrationStage {
  std::map<ir::VarId, ir::ExprId> values;
  ir::ExprId tick_fraction;
  Breakpoints* tables = nullptr;  ///< Collects the lookup tables that the equations use.
};

/// How a decision (Boolean expression) is instrumented for lint and test generation. See decisions.h.
enum class ProbeMode : std::uint8_t {
  ReuseOutcome,  ///< The decision is evaluated before the statement, which uses the stored outcome.
  ObserveOnly,  ///< The statement evaluates the decision again, since it may skip it or record it as history.
  Off,
};

/// Where an expression occurs, which decides what it may use and what that means.
struct LoweringContext {
  InstanceScope* scope;
  const LocalBinding* locals = nullptr;
  HistoryRecorder* recorder = nullptr;  ///< Keeps past values. If null, the expression must be constant.
  bool allows_variables = true;
  bool is_query = false;
  bool may_be_dead_code =
      false;  ///< The code may be dead, so a bad constant index or parameter is not rejected.

  ir::Block* draws = nullptr;                ///< Receives the draws, which run before their statement.
  std::optional<ir::ExprId> path_condition;  ///< The condition under which `&&`, `||` and `?:` evaluate this.
  std::string_view no_draws_reason = "here";  ///< Completes the message "nothing can be drawn".

  ModeNode* mode = nullptr;
  bool is_in_module = false;
  /// In a guard during a transition: the leaf mode being entered. It counts as active in its first tick.
  const ModeNode* entering_leaf = nullptr;
  bool is_check_only = false;  ///< The code is lowered only to find its errors.
  Ticks period = 1;            ///< The period of the running task, which is how far `last` looks back.
  ContextDependence* dependence = nullptr;
  const IntegrationStage* stage = nullptr;  ///< It is set only in a differential equation.

  // These are used only for instrumentation.
  std::optional<frontends::InstrumentedModel::Owner> owner;
  std::string_view owner_name;
  ir::Block* probes = nullptr;  ///< Receives the probes if `draws` is null.
  ProbeMode probe_mode = ProbeMode::ReuseOutcome;
  bool is_disabled_by_constant = false, is_inside_last = false;

  LoweringWorkspace& workspace() const { return scope->workspace(); }
  ir::Model& model() const { return scope->model(); }
  ir::ExprPool& pool() const { return scope->model().expressions; }

  /// Returns a context that allows no variables, but still has the same loop indices.
  LoweringContext for_constants() const {
    return {.scope = scope, .locals = locals, .may_be_dead_code = may_be_dead_code};
  }
  /// Returns a context in which a random draw is an error. `where` completes the message.
  LoweringContext forbidding_draws(std::string_view where) const;
  /// Returns the context of an operand that is evaluated only if the condition holds.
  LoweringContext only_if(ir::ExprId condition) const;
  /// Returns a context whose ProbeMode is `bound`, unless it is already a later enumerator than that.
  LoweringContext with_probe_limit(ProbeMode bound) const;
  /// Returns the block for code that must run before the current statement.
  ir::Block* prelude() const { return draws != nullptr ? draws : probes; }
};

/// Returns the context for the code of an instance.
inline LoweringContext context_for(InstanceScope& scope) {
  return {.scope = &scope, .recorder = &scope.workspace().recorder};
}

TypedTerm lower(const ast::Expression& expression, const LoweringContext& context);
ir::ExprId lower_condition(const ast::Expression& expression, const LoweringContext& context);

/// Evaluates an expression that must be constant.
ir::Value evaluate(const ast::Expression& expression, const ReqType& type, const LoweringContext& context);
ir::Value value_of(ir::ExprId id, const Span& span, const ir::ExprPool& pool);
ReqType lower_type(const ast::Type& type, InstanceScope& scope);
const TypedTerm& value_of(ConstantSymbol& constant);

/// A contiguous part of an array of variables. Its offset may be known only at run time.
struct ArraySlice {
  ReqType type;
  ir::Array array;
  ir::ExprId offset;

  ir::Element operator()(ir::ExprPool& pool, std::uint32_t i) const;
};

/// Returns the part of a variable that `x` or `x[i][j]` refers to. `type` and `array` describe all of `x`.
ArraySlice slice_of(const ast::Expression& expression, const ReqType& type, const ir::Array& array,
                    const LoweringContext& context);

const LocalBinding* find_local(std::string_view name, const LoweringContext& context);

}  // namespace assay::req
