#pragma once

#include <set>

#include "kernel/front/requirements/expressions.h"

/// Lowers .req statements to the IR. Loops are unrolled, and modules become procedures.
namespace assay::requirements {

/// Lowers the blocks of one instance, and the modules that they call. Errors are collected in the workspace.
class StatementLowering {
 public:
  explicit StatementLowering(Scope& scope)
      : scope_(scope), model_(scope.model()), survey_(scope.workspace().survey) {}

  ir::Block lower_block(const ast::Block& block, Place place);
  /// Lowers the modules that nothing has called, only to find their errors.
  void try_out_the_rest(const Place& trial);

 private:
  /// One lowered copy of a module. Calls share a copy unless the module depends on their mode or period.
  struct Version {
    Reliance reliance;
    const Mode* mode;
    Ticks period;
    ir::ProcedureId procedure;
  };

  void lower_statement(const ast::Statement& statement, const Place& place);
  Local lower_let(const ast::Statement& let, const Place& place);
  void lower_assignment(const ast::Statement& assignment, const Place& place);
  ir::Block lower_branches(const ast::Statement& conditional, std::size_t first, Place place);
  void lower_send(const ast::Statement& send, const Place& place);
  ir::ProcedureId procedure_of(const ast::Module& module, const Span& call, const Place& place);
  Version lower_module(const ast::Module& module, Place place);

  Scope& scope_;
  ir::Model& model_;
  Survey* survey_;
  std::map<const ast::Module*, std::vector<Version>> versions_;
  std::set<const ast::Module*> under_way_;
};

/// Returns the context for the code of a mode.
Place in_code_of(Scope& scope, Mode& mode, bool is_entry = false);

/// Returns the variables that `x` or `x[i]` refers to. Throws InputError if they cannot be assigned.
Slice target_of(const ast::Expression& target, const Place& place);

/// Appends statements to `context.draws` that assign all elements of the value atomically. Throws InputError.
void assign(const Slice& target, const Term& value, const Span& span, const Place& place);

/// Calls `body` for each value of the index of a `for` loop. Throws InputError.
void unroll(const ast::Statement& loop, const Place& place, const std::function<void(const Place&)>& body);

}  // namespace assay::requirements
