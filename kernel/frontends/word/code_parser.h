#pragma once

#include <algorithm>
#include <optional>

#include "kernel/frontends/req/expression_parser.h"
#include "kernel/frontends/word/normalized_code.h"

/// The syntax tree and the recursive-descent parser for the subset of C that Word documents contain.
namespace assay::word {

using syntax::Expression;

struct CodeStatement;
using CodeBlock = std::vector<CodeStatement>;

struct CodeStatement {
  enum class Kind : std::uint8_t {
    Assign,  ///< `expressions` holds the target and the value.
    Call,    ///< `span` is the id or the name of the module.
    If,      ///< There is one block per condition, and one more for a final `else`.
    Assert,
    Comment,  ///< `span` is the text of the comment.
  };

  Kind kind;
  Span span;
  std::vector<Expression> expressions;
  std::vector<CodeBlock> blocks;
  std::string_view op;  ///< The operator of a compound assignment, such as the `+` of `+=`.
};

/// Calls `visit` on each statement, including nested ones.
template <class Visit>
void for_each_statement(const CodeBlock& block, const Visit& visit) {
  for (const CodeStatement& statement : block) {
    visit(statement);
    for (const CodeBlock& inner : statement.blocks) for_each_statement(inner, visit);
  }
}

inline void append(CodeBlock& block, CodeBlock more) { std::ranges::move(more, std::back_inserter(block)); }

/// Returns the name of the variable or array that an assignment writes.
std::string_view assigned_variable(const CodeStatement& assignment);

/// Parses the value of one field of a document, as C without loops and declarations. Expressions are those of
/// .req, and a cast is parsed as a call of its type.
class CodeParser : public req::ReqExpressionParser {
 public:
  CodeParser(NormalizedCode code, TranslationErrors& errors);

  /// Parses all remaining tokens as statements. Those with errors are recorded and left out.
  CodeBlock statements();
  /// Returns the comments that `statements` has not consumed.
  CodeBlock comments() { return comments_before(SIZE_MAX); }

  /// Recovers from an error, by skipping to the next brace or to the line after the error.
  void skip_line(const Span& error);

  // The next three functions throw InputError.
  /// Parses all remaining tokens as one expression.
  Expression value();
  /// Parses all remaining tokens as a list of variable names.
  std::vector<Span> names();
  /// Parses a duration such as "5 ms" or "5(ms)".
  Expression period();

 private:
  Expression primary() override;
  std::optional<Expression> cast();
  bool is_adjacent_to_previous(std::size_t ahead) const;
  void reject_increments(const Expression& expression) const;

  CodeBlock comments_before(std::size_t offset);
  void add_until_brace(CodeBlock& block);
  void add_statement(CodeBlock& block);
  void add_conditional(CodeBlock& block);
  Expression condition();
  CodeStatement simple_statement();
  CodeStatement module_call();
  CodeStatement assignment();
  std::string_view increment();

  NormalizedCode code_;
  TranslationErrors& errors_;
  std::size_t next_comment_ = 0;
  int depth_ = 0;
};

}  // namespace assay::word
