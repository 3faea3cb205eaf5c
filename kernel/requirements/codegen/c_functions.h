#pragma once

#include "kernel/requirements/codegen/c_expressions.h"

/// Translates IR procedures and statements to C functions.
namespace assay::codegen {

/// Writes one C function for each IR procedure. A *fault* is a run-time error of the model, such as a value
/// outside its range. On a fault, a generated function sets `s->fault` and returns at once, so the state `s`
/// stays as it was just before the fault.
class CFunctionWriter {
 public:
  CFunctionWriter(const ir::Model& model, const StructLayout& layout, CExpressionWriter& expression_writer)
      : model_(model), layout_(layout), expression_writer_(expression_writer) {}

  /// Defines the function after those that it calls, unless it is already defined. Returns its name.
  const std::string& define(ir::ProcedureId procedure);
  const std::string& text() const { return text_; }

 private:
  std::string block(const ir::Block& statements, const std::string& indent);
  std::string assignment(const std::string& target, bool index_may_fail, ir::VarId variable, ir::ExprId value,
                         const std::string& indent);
  std::string branch(const ir::If& branch, const std::string& indent);

  const ir::Model& model_;
  const StructLayout& layout_;
  CExpressionWriter& expression_writer_;
  IdentifierAllocator identifiers_;
  std::map<ir::ProcedureId, std::string> names_;
  std::string text_;
};

}  // namespace assay::codegen
