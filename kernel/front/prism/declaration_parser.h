#pragma once

#include "kernel/front/prism/ast.h"
#include "kernel/syntax/expression_parser.h"

namespace assay::prism {

/// What the parsers of models and of properties share.
class DeclarationParser : public syntax::ExpressionParser {
 public:
  explicit DeclarationParser(Span text);

 protected:
  /// Reads a constant, a formula or a label, if one comes next.
  bool accept_declaration(ast::Declarations& into);
  syntax::Expression primary() override;

 private:
  ast::Constant constant();
  ast::Definition definition(Span name);
};

}  // namespace assay::prism
