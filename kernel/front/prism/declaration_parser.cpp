#include "kernel/front/prism/declaration_parser.h"

#include "kernel/base/diagnostic.h"
#include "kernel/front/prism/grammar.h"
#include "kernel/front/prism/parse.h"

namespace assay::prism {

using syntax::Expression;

DeclarationParser::DeclarationParser(Span text) : ExpressionParser(std::move(text), prism::grammar()) {}

bool DeclarationParser::accept_declaration(ast::Declarations& into) {
  if (accept("const") || sees("rate") || sees("prob")) {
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
  } else if (!accept("int") && sees(syntax::Token::Kind::Word, 1)) {
    expected("a type", "the types are int, double and bool");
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
  if (!sees("func")) return ExpressionParser::primary();
  const Span first = take();
  const Span opener = expect("(");
  if (!sees(syntax::Token::Kind::Word)) expected("the name of a function");
  Expression result{.kind = Expression::Kind::Call, .marks = {take()}};
  while (accept(",")) result.operands.push_back(expression());
  close(")", opener);
  result.span = since(first);
  return result;
}

}  // namespace assay::prism
