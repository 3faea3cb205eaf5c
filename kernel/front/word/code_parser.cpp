#include "kernel/front/word/code_parser.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/base/passage.h"
#include "kernel/base/text.h"
#include "kernel/front/units.h"
#include "kernel/syntax/nesting.h"

namespace assay::word {
namespace {

using syntax::Token;
using Kind = Statement::Kind;

constexpr int max_block_nesting = 150;

bool is_type(std::string_view word) {
  return word == "int" || word == "float" || word == "double" || word == "bool";
}

}  // namespace

std::string_view target_of(const Statement& assignment) {
  const Expression& target = assignment.expressions.front();
  return (target.kind == Expression::Kind::Index ? target.operands.front() : target).span.text();
}

CodeParser::CodeParser(Code code, Troubles& troubles)
    : TermParser(code.text), code_(std::move(code)), troubles_(troubles) {}

/// Whether the token `ahead` positions from here follows the previous token with no space between them.
bool CodeParser::touches(std::size_t ahead) const {
  return peek(ahead - 1).text.end() == peek(ahead).text.begin();
}

Expression CodeParser::primary() {
  if (std::optional<Expression> converted = cast()) return std::move(*converted);
  const bool is_number = sees(Token::Kind::Integer) || sees(Token::Kind::Real);
  const std::string suffix = is_number && touches(1) ? lower_case(peek(1).text) : "";
  if (suffix != "f" && suffix != "u" && suffix != "l" && suffix != "ul") return TermParser::primary();
  Expression number{sees(Token::Kind::Real) ? Expression::Kind::Real : Expression::Kind::Integer, take()};
  const Span mark = take();
  if (suffix != "f") return number;
  return {Expression::Kind::Call, since(number.span), {word::span_of("float", *passage_at(mark))}, {number}};
}

std::optional<Expression> CodeParser::cast() {
  constexpr int prefix_power = 11;
  if (!sees("(") || !is_type(peek(1).text) || !sees(")", 2)) return std::nullopt;
  const Span first = take();
  Expression result{.kind = Expression::Kind::Call, .marks = {take()}};
  take();
  result.operands.push_back(operation(prefix_power));
  result.span = since(first);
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
  if (sees("=")) reject(here(), "'=' assigns", "to compare, write ==");
  accept(";");
  if (!at_end()) expected("an operator");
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
  if (!sees("(") || !front::seconds_in(peek(1).text))
    reject(result.span, "this period has no unit", "write it as in 5 ms or 5(ms)");
  const Span opener = take();
  Expression with_unit{Expression::Kind::Duration, result.span, {take()}, {result}};
  close(")", opener);
  return with_unit;
}

Block CodeParser::comments_before(std::size_t offset) {
  Block comments;
  for (; next_comment_ < code_.comments.size() && code_.comments[next_comment_].line_begin < offset;
       ++next_comment_)
    comments.push_back({Kind::Comment, code_.comments[next_comment_].text});
  return comments;
}

Block CodeParser::statements() {
  Block block;
  for (add_until_brace(block); !at_end(); add_until_brace(block))
    troubles_.add(take(), "this '}' closes nothing");
  append(block, comments());
  return block;
}

void CodeParser::add_until_brace(Block& block) {
  while (!at_end() && !sees("}")) add_statement(block);
}

void CodeParser::add_statement(Block& block) {
  const Span first = here();
  try {
    const syntax::Nesting nesting(depth_, first, max_block_nesting);
    if (sees("if")) {
      add_conditional(block);
    } else if (accept("{")) {
      add_until_brace(block);
      // Compare with the start of the brace's line: a comment on that line may belong to a following `else`.
      append(block, comments_before(passage_at(here())->begin));
      close("}", first);
    } else if (!accept(";")) {
      Statement statement = simple_statement();
      if (!at_end() && !sees("}")) expect(";");
      append(block, comments_before(since(first).end));
      block.push_back(std::move(statement));
    }
  } catch (const InputError& error) {
    troubles_.add(error);
    if (here().begin == first.begin) take();
    skip_line(error.diagnostics().front().span);
  }
}

void CodeParser::skip_line(const Span& error) {
  while (!at_end() && !sees_one_of({"{", "}"}) && passage_at(here()) <= passage_at(error)) take();
}

void CodeParser::add_conditional(Block& block) {
  Statement result{Kind::If, here()};
  bool is_whole = true;
  do {
    Block branch;
    const bool is_last = !accept("if");
    if (!is_last) {
      if (!troubles_.attempt([&] { result.expressions.push_back(condition()); })) {
        is_whole = false;  // Its branches are still parsed, to find their errors.
        while (!at_end() && !sees_one_of({"{", "}", ";"})) take();
      }
      append(result.blocks.empty() ? block : result.blocks.back(), comments_before(since(result.span).end));
    }
    if (at_end() || sees("}")) expected("a statement");
    add_statement(branch);
    result.blocks.push_back(std::move(branch));
    if (is_last) break;
  } while (accept("else"));
  if (is_whole) block.push_back(std::move(result));
}

Expression CodeParser::condition() {
  const Span opener = expect("(");
  Expression inner = expression();
  reject_increments(inner);
  if (sees("=")) reject(here(), "'=' assigns", "to compare, write ==");
  close(")", opener);
  return inner;
}

Statement CodeParser::simple_statement() {
  const std::string word = lower_case(peek().text);
  const bool is_set = sees("=", 1) || sees("[", 1) || sees("=", 2);
  if (sees("for") || (!is_set && (word == "while" || word == "switch" || word == "return" || word == "goto")))
    reject(here(), fmt::format("`{}` cannot be translated", word), "there are assignments, `if` and `Call`");
  if (is_type(word) && sees(Token::Kind::Word, 1))
    reject(here(), "a variable cannot be declared here", "add it to the data dictionary");
  if (word == "assert" && sees("(", 1)) return {Kind::Assert, take(), {condition()}};
  if (word == "call" && !is_set) return module_call();
  if (sees_name() && sees("(", 1) && sees(")", 2)) {
    Statement result{Kind::Call, take()};
    close(")", take());
    return result;
  }
  return assignment();
}

/// An id such as `_4.2.1` consists of several tokens.
Statement CodeParser::module_call() {
  take();
  const Span opener = here();
  const bool is_bracketed = accept("(");
  const Span first = here();
  while (!at_end() && !sees_one_of({")", ";", "{", "}"})) take();
  if (here().begin == first.begin) expected("the id or the name of a module");
  Statement result{Kind::Call, since(first)};
  if (is_bracketed) close(")", opener);
  return result;
}

/// Consumes `++` or `--`, and returns "+" or "-". Returns an empty string if neither comes next.
std::string_view CodeParser::increment() {
  if (!sees_one_of({"+", "-"}) || !sees(peek().text, 1) || !touches(1)) return {};
  take();
  return take().text();
}

Statement CodeParser::assignment() {
  Statement result{.kind = Kind::Assign, .span = here(), .op = increment()};
  if (!sees_name() || sees("(", 1))
    expected("a statement", "end the code with a heading, or begin a remark with //");
  reject_increments(result.expressions.emplace_back(primary()));
  if (result.op.empty()) result.op = increment();
  if (!result.op.empty()) {
    result.expressions.push_back({Expression::Kind::Integer, word::span_of("1", *passage_at(result.span))});
  } else {
    if (sees_one_of({"+=", "-=", "*=", "/="})) {
      result.op = take().text().substr(0, 1);
    } else {
      if (sees_one_of({"%", "&", "|", "^", "<<", ">>"}) && sees("=", 1)) result.op = take().text();
      if (!accept("=")) expected("'='", "if this is prose, put a heading before it, or //");
    }
    reject_increments(result.expressions.emplace_back(expression()));
  }
  result.span = since(result.span);
  return result;
}

}  // namespace assay::word
