#include "kernel/frontends/req/statement_parser.h"

#include "kernel/support/syntax/nesting_guard.h"

namespace assay::req {
namespace {

using ast::Statement;
using syntax::Token;
using StatementKind = Statement::Kind;

constexpr int max_block_nesting = 200;

}  // namespace

void StatementParser::braced(const std::function<void()>& member) {
  const syntax::NestingGuard nesting(depth_, next_span(), max_block_nesting);
  const Span opener = expect("{");
  while (!next_is("}") && !at_end()) read_or_skip(member);
  expect_closing("}", opener);
}

void StatementParser::read_or_skip(const std::function<void()>& member) {
  if (accept(";") || errors_.attempt(member)) return;
  for (int depth = 0; !at_end() && (depth > 0 || !next_is("}"));) {
    const std::string_view skipped = take().text();
    depth += static_cast<int>(skipped == "{") - static_cast<int>(skipped == "}");
    // The item goes on if `else` follows, or the `out` list of a module, as in `module m(in a; out b)`.
    if (depth == 0 && (skipped == ";" || skipped == "}") && !next_is("else") && !next_is("out")) return;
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
  if (next_is("for")) return loop(&StatementParser::equations);
  Statement result{StatementKind::Equation, next_span()};
  result.expressions.push_back(primary());
  if (!accept("'")) reject_expected("a prime", "a flow has equations such as x' = v;");
  expect("=");
  result.expressions.push_back(expression());
  result.span = span_from(result.span);
  expect(";");
  return result;
}

Statement StatementParser::statement() {
  if (next_is("{")) return {.kind = StatementKind::Group, .span = next_span(), .blocks = {block()}};
  if (next_is("if")) return conditional();
  if (next_is("for")) return loop(&StatementParser::block);
  const Span first = next_span();
  Statement result = simple_statement();
  result.span = span_from(first);
  expect(";");
  return result;
}

Statement StatementParser::conditional() {
  const syntax::NestingGuard nesting(depth_, next_span(), max_block_nesting);
  Statement result{StatementKind::If, next_span()};
  while (accept("if")) {
    result.expressions.push_back(parenthesised());
    result.blocks.push_back({statement()});
    if (!accept("else")) return result;
    if (result.expressions.size() == syntax::max_nesting)
      reject(next_span(), "this has more than the limit of 1000 conditions");
  }
  result.blocks.push_back({statement()});
  return result;
}

Statement StatementParser::loop(ast::Block (StatementParser::*body)()) {
  Statement result{StatementKind::For, take()};
  result.name = expect_name("an index");
  expect("in");
  result.expressions.push_back(expression());
  expect("..");
  result.expressions.push_back(expression());
  result.span = span_from(result.span);
  result.blocks.push_back((this->*body)());
  return result;
}

Statement StatementParser::simple_statement() {
  const bool name_follows = next_is(Token::Kind::Word, 1);
  if (accept("let")) {
    Statement result{.kind = StatementKind::Let, .name = expect_name("a value")};
    expect("=");
    result.expressions.push_back(expression());
    return result;
  }
  if (name_follows && accept("call")) return {.kind = StatementKind::Call, .name = expect_name("a module")};
  if (name_follows && accept("send"))
    return {.kind = StatementKind::Send, .name = expect_name("a port"), .expressions = {parenthesised()}};
  if (!next_is("=", 1) && accept("assert"))
    return {.kind = StatementKind::Assert, .expressions = {expression()}};
  if (!next_is_name()) reject_expected("a statement");
  if (next_is("while"))
    reject(next_span(), "there is no `while`", "the only loop is `for i in 0..9 { ... }`");
  if (next_is("(", 1)) reject(next_span(), "this is not a statement", "a module runs by `call NAME;`");

  Statement result{.kind = StatementKind::Assign, .expressions = {primary()}};
  if (!next_is_one_of({"=", "+=", "-=", "*=", "/="}))
    reject_expected("'='", next_is("'") ? "an equation belongs in a flow" : "");
  result.name = take();
  result.expressions.push_back(expression());
  return result;
}

ast::Expression StatementParser::parenthesised() {
  const Span opener = expect("(");
  ast::Expression inner = expression();
  if (next_is("=")) reject(next_span(), "'=' assigns", "to compare, write ==");
  expect_closing(")", opener);
  return inner;
}

}  // namespace assay::req
