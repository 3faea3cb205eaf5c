#pragma once

#include <map>

#include "kernel/frontends/instrumented_model.h"
#include "kernel/frontends/req/expressions.h"

namespace assay::req {

using frontends::InstrumentedModel;

/// Makes the InstrumentedModel that lint, diagrams and test generation work on. While a .req model is
/// lowered, this fills the tables that describe its modes, modules and variables, and which code reads,
/// writes or calls what. It also adds *probes*, which are IR statements that mark places in the code for an
/// analysis.
///
/// The *owner* of a piece of code is the module, mode or entry block that contains it. ast.h lists the terms
/// of the language.
class Instrumentation {
 public:
  Instrumentation(InstrumentedModel& instrumented, bool continues_after_errors)
      : instrumented_(instrumented), continues_after_errors_(continues_after_errors) {}

  InstrumentedModel& instrumented() { return instrumented_; }
  bool continues_after_errors() const { return continues_after_errors_; }

  /// Call this after the variables and modes of all instances have been declared.
  void begin(InstanceScope& root);
  void finish(InstanceScope& root);

  /// These return a copy of the context whose owner is the mode or the module.
  LoweringContext context_for(const ModeNode& mode, LoweringContext context, bool is_entry = false) const;
  LoweringContext context_for(const ast::Module& module, LoweringContext context);

  void record_access(InstrumentedModel::Access::Kind kind, const VariableSymbol& var, const Span& name,
                     const LoweringContext& context);
  /// Records an access to the target `x` or `x[i]`, unless `x` is a `let`.
  void record_target_access(InstrumentedModel::Access::Kind kind, const ast::Expression& target,
                            const LoweringContext& context);
  void record_call(const ast::Module& module, const Span& name, const LoweringContext& context);
  void record_connection(const VariableSymbol& from, const VariableSymbol& to);
  void record_procedure(const ast::Module& module, const InstanceScope& scope, ir::ProcedureId procedure);
  void record_tick(const InstanceScope& scope, ir::ProcedureId tick) {
    instrumented_.instances[instances_.at(&scope)].tick = tick;
  }
  std::size_t index_of(const ModeNode& mode) const { return modes_.at(&mode); }
  InstrumentedModel::Decision& decision_at(const InstrumentedModel::Owner& owner, const Span& span);

  /// Appends a probe to the block, so that an analysis can ask whether the condition can hold there.
  ir::ProbeCondition add_probe(ir::ExprId condition, ir::Block& block);

  /// Gives a draw or a hidden variable a name such as "Idle#after", so that tests can set it. The name does
  /// not change if the user edits the text of a condition or another part of the model.
  void name_variable(ir::VarId id, std::string_view owner, std::string_view word);
  /// Names all unnamed hidden variables whose index is at least `first`.
  void name_hidden_variables_from(std::size_t first, std::string_view owner, std::string_view word);

 private:
  void add_instance(InstanceScope& scope);
  std::vector<InstrumentedModel::Access>& accesses_of(const InstrumentedModel::Owner& owner);

  InstrumentedModel& instrumented_;
  bool continues_after_errors_;
  std::map<const InstanceScope*, std::size_t> instances_;
  std::map<const VariableSymbol*, std::size_t> data_;
  std::map<const ModeNode*, std::size_t> modes_;
  std::map<std::pair<const InstanceScope*, const ast::Module*>, std::size_t> modules_;
  std::map<std::tuple<InstrumentedModel::Owner, const Source*, std::size_t, std::size_t>, std::size_t>
      decisions_;
  std::map<std::string, int> name_counts_;
};

}  // namespace assay::req
