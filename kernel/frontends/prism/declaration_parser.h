#pragma once

#include "kernel/frontends/prism/ast.h"
#include "kernel/frontends/prism/grammar.h"
#include "kernel/support/syntax/expression_parser.h"

namespace assay::prism {

/// The base of the parsers for PRISM models and properties. It parses constants, formulas and labels, which
/// both kinds of file can declare.
class DeclarationParser : public syntax::ExpressionParser {
 public:
  explicit DeclarationParser(const Span& text, const syntax::Grammar& grammar = prism::grammar());

 protected:
  /// Parses a constant, a formula or a label if one comes next, and returns whether it did.
  bool accept_declaration(ast::Declarations& into);
  syntax::Expression primary() override;

 private:
  ast::Constant constant();
  ast::Definition definition(Span name);
};

}  // namespace assay::prism
