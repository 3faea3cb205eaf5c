#pragma once

#include <set>

#include "kernel/front/requirements/expressions.h"

namespace assay::requirements {

/// Lowers the blocks of one instance, and the modules that they call. Errors are noted in the workspace.
class StatementLowering {
 public:
  explicit StatementLowering(Scope& scope)
      : scope_(scope), model_(scope.model()), survey_(scope.workspace().survey) {}

  ir::Block lower_block(const ast::Block& block, Place place);
  /// Lowers the modules that nothing has called, for their errors.
  void try_out_the_rest(const Place& trial);

 private:
  /// A module is lowered once, unless it asks for the mode or the period that it runs in.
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

/// For the code of a mode.
Place in_code_of(Scope& scope, Mode& mode, bool is_entry = false);

/// The variables that `x` or `x[i]` stands for, if they may be written. Throws InputError.
Slice target_of(const ast::Expression& target, const Place& place);

/// Adds to `place.draws` what writes the value, all at once. Throws InputError.
void assign(const Slice& target, const Term& value, const Span& span, const Place& place);

/// Calls `body` for each index of a `for` loop. Throws InputError.
void unroll(const ast::Statement& loop, const Place& place, const std::function<void(const Place&)>& body);

}  // namespace assay::requirements
