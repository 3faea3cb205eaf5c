#pragma once

#include <map>

#include "kernel/front/anatomy.h"
#include "kernel/front/requirements/expressions.h"

namespace assay::requirements {

using front::Anatomy;

/// Notes the anatomy of a model while it is lowered.
class Survey {
 public:
  Survey(Anatomy& anatomy, bool goes_past_errors) : anatomy_(anatomy), goes_past_errors_(goes_past_errors) {}

  Anatomy& anatomy() { return anatomy_; }
  bool goes_past_errors() const { return goes_past_errors_; }

  /// Once the stores and modes of all instances are declared.
  void begin(Scope& root);
  void finish(Scope& root);

  /// The same place, as a part of that code.
  Place in_code_of(const Mode& mode, Place place, bool is_entry = false) const;
  Place in_code_of(const ast::Module& module, Place place);

  void note(Anatomy::Access::Kind kind, const Store& store, const Span& name, const Place& place);
  /// Of `x` or `x[i]`, unless that is a `let`.
  void note_target(Anatomy::Access::Kind kind, const ast::Expression& target, const Place& place);
  void note_call(const ast::Module& module, const Span& name, const Place& place);
  void note_connection(const Store& from, const Store& to);
  void note_procedure(const ast::Module& module, const Scope& scope, ir::ProcedureId procedure);
  void note_tick(const Scope& scope, ir::ProcedureId tick) {
    anatomy_.instances[instances_.at(&scope)].tick = tick;
  }
  std::size_t place_of(const Mode& mode) const { return modes_.at(&mode); }
  Anatomy::Decision& decision_at(const Anatomy::Owner& owner, const Span& span);

  /// Appends a probe, at which the condition can be asked for.
  ir::Sight watch(ir::ExprId condition, ir::Block& block);

  /// Tests have to set draws and hidden variables, so these get names such as "Idle#after". An edit
  /// elsewhere in the model, or of a condition's text, leaves them as they are.
  void christen(ir::VarId id, std::string_view owner, std::string_view word);
  /// All the hidden variables from that one on that have no name.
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
