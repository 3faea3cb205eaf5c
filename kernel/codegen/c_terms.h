#pragma once

#include "kernel/codegen/c_names.h"

namespace assay::codegen {

/// Expressions in C, over the state `s`. One that fails sets `s->fault`, and yields something harmless.
class Terms {
 public:
  Terms(const ir::Model& model, const Layout& layout) : model_(model), layout_(layout) {}

  std::string operator()(ir::ExprId id);
  /// Without parentheses around all of it.
  std::string bare(ir::ExprId id);
  std::string element(const ir::Element& element);
  bool may_fail(ir::ExprId id) const { return model_.expressions[id].range.may_fail; }

  /// The functions that the expressions so far call.
  std::string helpers() const;

 private:
  std::string of(const ir::Unary& unary, const ir::Expr& expr);
  std::string of(const ir::Binary& binary, const ir::Expr& expr);
  std::string help(std::string_view helper, const std::string& arguments);

  const ir::Model& model_;
  const Layout& layout_;

  std::set<std::string_view> helpers_;
};

}  // namespace assay::codegen
