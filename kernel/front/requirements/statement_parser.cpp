#include "kernel/front/requirements/statement_parser.h"

#include "kernel/syntax/nesting.h"

namespace assay::requirements {
namespace {

using ast::Statement;
using syntax::Token;
using Kind = Statement::Kind;

constexpr int max_block_nesting = 200;

}  // namespace

void StatementParser::braced(const std::function<void()>& member) {
  const syntax::Nesting nesting(depth_, here(), max_block_nesting);
  const Span opener = expect("{");
  while (!sees("}") && !at_end()) read_or_skip(member);
  close("}", opener);
}

void StatementParser::read_or_skip(const std::function<void()>& member) {
  if (accept(";") || errors_.attempt(member)) return;
  for (int depth = 0; !at_end() && (depth > 0 || !sees("}"));) {
    const std::string_view skipped = take().text();
    depth += static_cast<int>(skipped == "{") - static_cast<int>(skipped == "}");
    if (depth == 0 && (skipped == ";" || skipped == "}") && !sees("else") && !sees("out")) return;
  }
}

ast::Block StatementParser::block() {
  ast::Block result;
  braced([&] { result.push_back(statement()); });
  return result;
}

ast::Block StatementParser::equations() {
  ast::Block result;
  braced([&] { result.push_back(equation()); });
  return result;
}

Statement StatementParser::equation() {
  if (sees("for")) return loop(&StatementParser::equations);
  Statement result{Kind::Equation, here()};
  result.expressions.push_back(primary());
  if (!accept("'")) expected("a prime", "a flow has equations such as x' = v;");
  expect("=");
  result.expressions.push_back(expression());
  result.span = since(result.span);
  expect(";");
  return result;
}

Statement StatementParser::statement() {
  if (sees("{")) return {.kind = Kind::Group, .span = here(), .blocks = {block()}};
  if (sees("if")) return conditional();
  if (sees("for")) return loop(&StatementParser::block);
  const Span first = here();
  Statement result = simple_statement();
  result.span = since(first);
  expect(";");
  return result;
}

Statement StatementParser::conditional() {
  const syntax::Nesting nesting(depth_, here(), max_block_nesting);
  Statement result{Kind::If, here()};
  while (accept("if")) {
    result.expressions.push_back(parenthesised());
    result.blocks.push_back({statement()});
    if (!accept("else")) return result;
    if (result.expressions.size() == syntax::max_nesting)
      reject(here(), "this has more than the limit of 1000 conditions");
  }
  result.blocks.push_back({statement()});
  return result;
}

Statement StatementParser::loop(ast::Block (StatementParser::*body)()) {
  Statement result{Kind::For, take()};
  result.name = expect_name("an index");
  expect("in");
  result.expressions.push_back(expression());
  expect("..");
  result.expressions.push_back(expression());
  result.span = since(result.span);
  result.blocks.push_back((this->*body)());
  return result;
}

Statement StatementParser::simple_statement() {
  const bool name_follows = sees(Token::Kind::Word, 1);
  if (accept("let")) {
    Statement result{.kind = Kind::Let, .name = expect_name("a value")};
    expect("=");
    result.expressions.push_back(expression());
    return result;
  }
  if (name_follows && accept("call")) return {.kind = Kind::Call, .name = expect_name("a module")};
  if (name_follows && accept("send"))
    return {.kind = Kind::Send, .name = expect_name("a port"), .expressions = {parenthesised()}};
  if (!sees("=", 1) && accept("assert")) return {.kind = Kind::Assert, .expressions = {expression()}};
  if (!sees_name()) expected("a statement");
  if (sees("while")) reject(here(), "there is no `while`", "the only loop is `for i in 0..9 { ... }`");
  if (sees("(", 1)) reject(here(), "this is not a statement", "a module runs by `call NAME;`");

  Statement result{.kind = Kind::Assign, .expressions = {primary()}};
  if (!sees_one_of({"=", "+=", "-=", "*=", "/="}))
    expected("'='", sees("'") ? "an equation belongs in a flow" : "");
  result.name = take();
  result.expressions.push_back(expression());
  return result;
}

ast::Expression StatementParser::parenthesised() {
  const Span opener = expect("(");
  ast::Expression inner = expression();
  if (sees("=")) reject(here(), "'=' assigns", "to compare, write ==");
  close(")", opener);
  return inner;
}

}  // namespace assay::requirements
