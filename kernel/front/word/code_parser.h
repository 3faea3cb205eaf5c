#pragma once

#include <algorithm>
#include <optional>

#include "kernel/front/requirements/term_parser.h"
#include "kernel/front/word/code.h"

/// The syntax tree and the recursive-descent parser for the subset of C that Word documents contain.
namespace assay::word {

using syntax::Expression;

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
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
  std::vector<Block> blocks;
  std::string_view op;  ///< The operator of a compound assignment, such as the `+` of `+=`.
};

/// Calls `visit` on each statement, including nested ones.
template <class Visit>
void for_each_statement(const Block& block, const Visit& visit) {
  for (const Statement& statement : block) {
    visit(statement);
    for (const Block& inner : statement.blocks) for_each_statement(inner, visit);
  }
}

inline void append(Block& block, Block more) { std::ranges::move(more, std::back_inserter(block)); }

/// Returns the name of the variable or array that an assignment writes.
std::string_view target_of(const Statement& assignment);

/// Parses C without loops and declarations. Expressions are those of .req, and a cast is parsed as a call of
/// its type.
class CodeParser : public requirements::TermParser {
 public:
  CodeParser(Code code, Troubles& troubles);

  /// Parses all remaining tokens as statements. Those with errors are recorded and left out.
  Block statements();
  /// Returns the comments that `statements` has not consumed.
  Block comments() { return comments_before(SIZE_MAX); }

  /// Recovers from an error, by skipping to the next brace or to the line after the error.
  void skip_line(const Span& error);

  // The next three functions throw InputError.
  /// Parses all remaining tokens as one expression.
  Expression value();
  std::vector<Span> names();
  /// Parses a duration such as "5 ms" or "5(ms)".
  Expression period();

 private:
  Expression primary() override;
  std::optional<Expression> cast();
  bool touches(std::size_t ahead) const;
  void reject_increments(const Expression& expression) const;

  Block comments_before(std::size_t offset);
  void add_until_brace(Block& block);
  void add_statement(Block& block);
  void add_conditional(Block& block);
  Expression condition();
  Statement simple_statement();
  Statement module_call();
  Statement assignment();
  std::string_view increment();

  Code code_;
  Troubles& troubles_;
  std::size_t next_comment_ = 0;
  int depth_ = 0;
};

}  // namespace assay::word
