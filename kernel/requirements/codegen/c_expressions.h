#pragma once

#include "kernel/requirements/codegen/c_names.h"

/// Translates IR expressions to C.
namespace assay::codegen {

/// The generated expressions read the state `s`. One that fails sets `s->fault`, and yields a harmless value.
class CExpressionWriter {
 public:
  CExpressionWriter(const ir::Model& model, const StructLayout& layout) : model_(model), layout_(layout) {}

  std::string operator()(ir::ExprId id);
  /// Returns the expression without its outer parentheses.
  std::string unparenthesized(ir::ExprId id);
  std::string element(const ir::Element& element);
  bool may_fail(ir::ExprId id) const { return model_.expressions[id].range.may_fail; }

  /// Returns the definitions of the helper functions that the expressions so far call.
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
