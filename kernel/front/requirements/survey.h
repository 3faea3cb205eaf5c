#pragma once

#include <map>

#include "kernel/front/anatomy.h"
#include "kernel/front/requirements/expressions.h"

namespace assay::requirements {

using front::Anatomy;

/// Fills the tables of an InstrumentedModel while a .req model is lowered, and adds probes to its code.
class Survey {
 public:
  Survey(Anatomy& anatomy, bool goes_past_errors) : anatomy_(anatomy), goes_past_errors_(goes_past_errors) {}

  Anatomy& anatomy() { return anatomy_; }
  bool goes_past_errors() const { return goes_past_errors_; }

  /// Call this after the variables and modes of all instances have been declared.
  void begin(Scope& root);
  void finish(Scope& root);

  /// These return a copy of the context whose owner is the mode or the module.
  Place in_code_of(const Mode& mode, Place place, bool is_entry = false) const;
  Place in_code_of(const ast::Module& module, Place place);

  void note(Anatomy::Access::Kind kind, const Store& store, const Span& name, const Place& place);
  /// Records an access to the target `x` or `x[i]`, unless `x` is a `let`.
  void note_target(Anatomy::Access::Kind kind, const ast::Expression& target, const Place& place);
  void note_call(const ast::Module& module, const Span& name, const Place& place);
  void note_connection(const Store& from, const Store& to);
  void note_procedure(const ast::Module& module, const Scope& scope, ir::ProcedureId procedure);
  void note_tick(const Scope& scope, ir::ProcedureId tick) {
    anatomy_.instances[instances_.at(&scope)].tick = tick;
  }
  std::size_t place_of(const Mode& mode) const { return modes_.at(&mode); }
  Anatomy::Decision& decision_at(const Anatomy::Owner& owner, const Span& span);

  /// Appends a probe to the block, so that an analysis can ask whether the condition can hold there.
  ir::Sight watch(ir::ExprId condition, ir::Block& block);

  /// Gives a draw or a hidden variable a name such as "Idle#after", so that tests can set it. The name does
  /// not change if the user edits the text of a condition or another part of the model.
  void christen(ir::VarId id, std::string_view owner, std::string_view word);
  /// Names all unnamed hidden variables whose index is at least `first`.
  void christen_from(std::size_t first, std::string_view owner, std::string_view word);

 private:
  void add_instance(Scope& scope);
  std::vector<Anatomy::Access>& accesses_of(const Anatomy::Owner& owner);

  Anatomy& anatomy_;
  bool goes_past_errors_;
  std::map<const Scope*, std::size_t> instances_;
  std::map<const Store*, std::size_t> data_;
  std::map<const Mode*, std::size_t> modes_;
  std::map<std::pair<const Scope*, const ast::Module*>, std::size_t> modules_;
  std::map<std::tuple<Anatomy::Owner, const Source*, std::size_t, std::size_t>, std::size_t> decisions_;
  std::map<std::string, int> namesakes_;
};

}  // namespace assay::requirements
