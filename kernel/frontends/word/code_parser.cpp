#include "kernel/frontends/word/code_parser.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/frontends/time_units.h"
#include "kernel/support/source_map.h"
#include "kernel/support/syntax/nesting_guard.h"
#include "kernel/support/text.h"

namespace assay::word {
namespace {

using syntax::Token;
using CodeStatementKind = CodeStatement::Kind;

constexpr int max_block_nesting = 150;

bool is_type(std::string_view word) {
  return word == "int" || word == "float" || word == "double" || word == "bool";
}

}  // namespace

std::string_view assigned_variable(const CodeStatement& assignment) {
  const Expression& target = assignment.expressions.front();
  return (target.kind == Expression::Kind::Index ? target.operands.front() : target).span.text();
}

CodeParser::CodeParser(NormalizedCode code, TranslationErrors& errors)
    : ReqExpressionParser(code.text), code_(std::move(code)), errors_(errors) {}

/// Whether the token `ahead` positions from here follows the previous token with no space between them.
bool CodeParser::is_adjacent_to_previous(std::size_t ahead) const {
  return peek(ahead - 1).text.end() == peek(ahead).text.begin();
}

/// Adds C's casts and number suffixes to the grammar of .req. `1.5f` becomes the call `float(1.5)`, and the
/// suffixes `u`, `l` and `ul` are dropped.
Expression CodeParser::primary() {
  if (std::optional<Expression> converted = cast()) return std::move(*converted);
  const bool is_number = next_is(Token::Kind::Integer) || next_is(Token::Kind::Real);
  const std::string suffix = is_number && is_adjacent_to_previous(1) ? lower_case(peek(1).text) : "";
  if (suffix != "f" && suffix != "u" && suffix != "l" && suffix != "ul")
    return ReqExpressionParser::primary();
  Expression number{next_is(Token::Kind::Real) ? Expression::Kind::Real : Expression::Kind::Integer, take()};
  const Span suffix_span = take();
  if (suffix != "f") return number;
  return {Expression::Kind::Call,
          span_from(number.span),
          {word::span_of("float", *source_map_entry_at(suffix_span))},
          {number}};
}

std::optional<Expression> CodeParser::cast() {
  constexpr int prefix_precedence = 11;
  if (!next_is("(") || !is_type(peek(1).text) || !next_is(")", 2)) return std::nullopt;
  const Span first = take();
  Expression result{.kind = Expression::Kind::Call, .tokens = {take()}};
  take();
  result.operands.push_back(operator_expression(prefix_precedence));
  result.span = span_from(first);
  return result;
}

/// The grammar has no `++`, so without this check it would read `a = ++b` as two plus signs.
void CodeParser::reject_increments(const Expression& expression) const {
  const std::size_t at = std::min(expression.span.text().find("++"), expression.span.text().find("--"));
  if (at == std::string_view::npos) return;
  reject({code_.text.source, expression.span.begin + at, expression.span.begin + at + 2},
         "++ and -- cannot stand inside an expression", "give it a statement of its own");
}

Expression CodeParser::value() {
  Expression result = expression();
  reject_increments(result);
  if (next_is("=")) reject(next_span(), "'=' assigns", "to compare, write ==");
  accept(";");
  if (!at_end()) reject_expected("an operator");
  return result;
}

std::vector<Span> CodeParser::names() {
  std::vector<Span> result;
  while (!at_end()) {
    if (!accept(",") && !accept(";")) result.push_back(expect_name("a variable"));
  }
  return result;
}

Expression CodeParser::period() {
  Expression result = amount();
  if (result.kind == Expression::Kind::Duration) return result;
  if (!next_is("(") || !frontends::seconds_per_unit(peek(1).text))
    reject(result.span, "this period has no unit", "write it as in 5 ms or 5(ms)");
  const Span opener = take();
  Expression with_unit{Expression::Kind::Duration, result.span, {take()}, {result}};
  expect_closing(")", opener);
  return with_unit;
}

CodeBlock CodeParser::comments_before(std::size_t offset) {
  CodeBlock comments;
  for (; next_comment_ < code_.comments.size() && code_.comments[next_comment_].line_begin < offset;
       ++next_comment_)
    comments.push_back({CodeStatementKind::Comment, code_.comments[next_comment_].text});
  return comments;
}

CodeBlock CodeParser::statements() {
  CodeBlock block;
  for (add_until_brace(block); !at_end(); add_until_brace(block))
    errors_.add(take(), "this '}' closes nothing");
  append(block, comments());
  return block;
}

void CodeParser::add_until_brace(CodeBlock& block) {
  while (!at_end() && !next_is("}")) add_statement(block);
}

void CodeParser::add_statement(CodeBlock& block) {
  const Span first = next_span();
  try {
    const syntax::NestingGuard nesting(depth_, first, max_block_nesting);
    if (next_is("if")) {
      add_conditional(block);
    } else if (accept("{")) {
      add_until_brace(block);
      // Compare with the start of the brace's line: a comment on that line may belong to a following `else`.
      append(block, comments_before(source_map_entry_at(next_span())->begin));
      expect_closing("}", first);
    } else if (!accept(";")) {
      CodeStatement statement = simple_statement();
      if (!at_end() && !next_is("}")) expect(";");
      append(block, comments_before(span_from(first).end));
      block.push_back(std::move(statement));
    }
  } catch (const InputError& error) {
    errors_.add(error);
    if (next_span().begin == first.begin) take();
    skip_line(error.diagnostics().front().span);
  }
}

void CodeParser::skip_line(const Span& error) {
  while (!at_end() && !next_is_one_of({"{", "}"}) &&
         source_map_entry_at(next_span()) <= source_map_entry_at(error))
    take();
}

void CodeParser::add_conditional(CodeBlock& block) {
  CodeStatement result{CodeStatementKind::If, next_span()};
  bool is_valid = true;
  do {
    CodeBlock branch;
    const bool is_last = !accept("if");
    if (!is_last) {
      if (!errors_.attempt([&] { result.expressions.push_back(condition()); })) {
        is_valid = false;  // Its branches are still parsed, to find their errors.
        while (!at_end() && !next_is_one_of({"{", "}", ";"})) take();
      }
      append(result.blocks.empty() ? block : result.blocks.back(),
             comments_before(span_from(result.span).end));
    }
    if (at_end() || next_is("}")) reject_expected("a statement");
    add_statement(branch);
    result.blocks.push_back(std::move(branch));
    if (is_last) break;
  } while (accept("else"));
  if (is_valid) block.push_back(std::move(result));
}

Expression CodeParser::condition() {
  const Span opener = expect("(");
  Expression inner = expression();
  reject_increments(inner);
  if (next_is("=")) reject(next_span(), "'=' assigns", "to compare, write ==");
  expect_closing(")", opener);
  return inner;
}

CodeStatement CodeParser::simple_statement() {
  const std::string word = lower_case(peek().text);
  const bool is_assignment = next_is("=", 1) || next_is("[", 1) || next_is("=", 2);
  if (next_is("for") ||
      (!is_assignment && (word == "while" || word == "switch" || word == "return" || word == "goto")))
    reject(next_span(), fmt::format("`{}` cannot be translated", word),
           "there are assignments, `if` and `Call`");
  if (is_type(word) && next_is(Token::Kind::Word, 1))
    reject(next_span(), "a variable cannot be declared here", "add it to the data dictionary");
  if (word == "assert" && next_is("(", 1)) return {CodeStatementKind::Assert, take(), {condition()}};
  if (word == "call" && !is_assignment) return module_call();
  if (next_is_name() && next_is("(", 1) && next_is(")", 2)) {
    CodeStatement result{CodeStatementKind::Call, take()};
    expect_closing(")", take());
    return result;
  }
  return assignment();
}

/// Parses `Call(NAME)` or `Call NAME`. A module's id such as `_4.2.1` consists of several tokens.
CodeStatement CodeParser::module_call() {
  take();
  const Span opener = next_span();
  const bool is_bracketed = accept("(");
  const Span first = next_span();
  while (!at_end() && !next_is_one_of({")", ";", "{", "}"})) take();
  if (next_span().begin == first.begin) reject_expected("the id or the name of a module");
  CodeStatement result{CodeStatementKind::Call, span_from(first)};
  if (is_bracketed) expect_closing(")", opener);
  return result;
}

/// Consumes `++` or `--`, and returns "+" or "-". Returns an empty string if neither comes next.
std::string_view CodeParser::increment() {
  if (!next_is_one_of({"+", "-"}) || !next_is(peek().text, 1) || !is_adjacent_to_previous(1)) return {};
  take();
  return take().text();
}

CodeStatement CodeParser::assignment() {
  CodeStatement result{.kind = CodeStatementKind::Assign, .span = next_span(), .op = increment()};
  if (!next_is_name() || next_is("(", 1))
    reject_expected("a statement", "end the code with a heading, or begin a remark with //");
  reject_increments(result.expressions.emplace_back(primary()));
  if (result.op.empty()) result.op = increment();
  if (!result.op.empty()) {
    result.expressions.push_back(
        {Expression::Kind::Integer, word::span_of("1", *source_map_entry_at(result.span))});
  } else {
    if (next_is_one_of({"+=", "-=", "*=", "/="})) {
      result.op = take().text().substr(0, 1);
    } else {
      if (next_is_one_of({"%", "&", "|", "^", "<<", ">>"}) && next_is("=", 1)) result.op = take().text();
      if (!accept("=")) reject_expected("'='", "if this is prose, put a heading before it, or //");
    }
    reject_increments(result.expressions.emplace_back(expression()));
  }
  result.span = span_from(result.span);
  return result;
}

}  // namespace assay::word
