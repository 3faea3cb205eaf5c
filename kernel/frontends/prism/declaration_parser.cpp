#include "kernel/frontends/prism/declaration_parser.h"

#include "kernel/frontends/prism/parse.h"
#include "kernel/support/diagnostic.h"

namespace assay::prism {

using syntax::Expression;

DeclarationParser::DeclarationParser(const Span& text, const syntax::Grammar& grammar)
    : ExpressionParser(text, grammar) {}

bool DeclarationParser::accept_declaration(ast::Declarations& into) {
  if (accept("const") || next_is("rate") || next_is("prob")) {
    into.constants.push_back(constant());
  } else if (accept("formula")) {
    into.formulas.push_back(definition(expect_name("a formula")));
  } else if (accept("label")) {
    into.labels.push_back(definition(expect_quoted("the name of a label")));
  } else {
    return false;
  }
  return true;
}

ast::Constant DeclarationParser::constant() {
  ast::Constant result{.type = ir::Type::Int};
  if (accept("double") || accept("rate") || accept("prob")) {
    result.type = ir::Type::Real;
  } else if (accept("bool")) {
    result.type = ir::Type::Bool;
  } else if (!accept("int") && next_is(syntax::Token::Kind::Word, 1)) {
    reject_expected("a type", "the types are int, double and bool");
  }
  result.name = expect_name("a constant");
  if (accept("=")) result.value = expression();
  expect(";");
  return result;
}

ast::Definition DeclarationParser::definition(Span name) {
  expect("=");
  ast::Definition result{std::move(name), expression()};
  expect(";");
  return result;
}

/// Also accepts PRISM's old syntax for a call, `func(min, a, b)`.
Expression DeclarationParser::primary() {
  if (!next_is("func")) return ExpressionParser::primary();
  const Span first = take();
  const Span opener = expect("(");
  if (!next_is(syntax::Token::Kind::Word)) reject_expected("the name of a function");
  Expression result{.kind = Expression::Kind::Call, .tokens = {take()}};
  while (accept(",")) result.operands.push_back(expression());
  expect_closing(")", opener);
  result.span = span_from(first);
  return result;
}

}  // namespace assay::prism
