#pragma once

#include "kernel/requirements/codegen/c_names.h"

/// Translates IR expressions to C.
namespace assay::codegen {

/// Returns the C text of IR expressions. In that text, `s` points to the struct with the model's state. An
/// expression that fails, for example by an overflow, sets `s->fault` to a message and yields a harmless
/// value. The statement around it then tests `s->fault`.
class CExpressionWriter {
 public:
  CExpressionWriter(const ir::Model& model, const StructLayout& layout) : model_(model), layout_(layout) {}

  std::string operator()(ir::ExprId id);
  /// Returns the expression without its outer parentheses.
  std::string unparenthesized(ir::ExprId id);
  std::string element(const ir::Element& element);
  bool may_fail(ir::ExprId id) const { return model_.expressions[id].range.may_fail; }

  /// Returns the C definitions of the helper functions that the expressions so far call.
  std::string helpers() const;

 private:
  std::string write(const ir::Unary& unary, const ir::Expr& expr);
  std::string write(const ir::Binary& binary, const ir::Expr& expr);
  std::string call_helper(std::string_view helper, const std::string& arguments);

  const ir::Model& model_;
  const StructLayout& layout_;

  std::set<std::string_view> helpers_;
};

}  // namespace assay::codegen
