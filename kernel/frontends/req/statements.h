#pragma once

#include <set>

#include "kernel/frontends/req/expressions.h"

/// Lowers .req statements to the IR. Loops are unrolled, and modules (the procedures of .req) become IR
/// procedures. Statements are appended to `context.draws`, the block that also receives the random draws of
/// their expressions, so each draw comes before its use.
namespace assay::req {

/// Lowers the blocks of one instance, and the modules that they call. Errors are collected in the workspace.
class StatementLowering {
 public:
  explicit StatementLowering(InstanceScope& scope)
      : scope_(scope), model_(scope.model()), instrumentation_(scope.workspace().instrumentation) {}

  ir::Block lower_block(const ast::Block& block, LoweringContext context);
  /// Lowers the modules that nothing has called, only to find their errors.
  void check_uncalled_modules(const LoweringContext& check_context);

 private:
  /// One lowered copy of a module. Calls share a copy unless the module depends on their mode or period.
  struct ModuleSpecialization {
    ContextDependence dependence;
    const ModeNode* mode;
    Ticks period;
    ir::ProcedureId procedure;
  };

  void lower_statement(const ast::Statement& statement, const LoweringContext& context);
  LocalBinding lower_let(const ast::Statement& let, const LoweringContext& context);
  void lower_assignment(const ast::Statement& assignment, const LoweringContext& context);
  ir::Block lower_branches(const ast::Statement& conditional, std::size_t first, LoweringContext context);
  void lower_send(const ast::Statement& send, const LoweringContext& context);
  ir::ProcedureId procedure_of(const ast::Module& module, const Span& call, const LoweringContext& context);
  ModuleSpecialization lower_module(const ast::Module& module, LoweringContext context);

  InstanceScope& scope_;
  ir::Model& model_;
  Instrumentation* instrumentation_;
  std::map<const ast::Module*, std::vector<ModuleSpecialization>> specializations_;
  std::set<const ast::Module*> active_calls_;
};

/// Returns the context for the code of a mode.
LoweringContext context_for(InstanceScope& scope, ModeNode& mode, bool is_entry = false);

/// Returns the variables that `x` or `x[i]` refers to. Throws InputError if they cannot be assigned.
ArraySlice target_of(const ast::Expression& target, const LoweringContext& context);

/// Appends statements to `context.draws` that assign all elements of the value atomically. Throws InputError.
void assign(const ArraySlice& target, const TypedTerm& value, const Span& span,
            const LoweringContext& context);

/// Calls `body` for each value of the index of a `for` loop. Throws InputError.
void unroll(const ast::Statement& loop, const LoweringContext& context,
            const std::function<void(const LoweringContext&)>& body);

}  // namespace assay::req
