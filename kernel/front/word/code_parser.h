#pragma once

#include <algorithm>
#include <optional>

#include "kernel/front/requirements/term_parser.h"
#include "kernel/front/word/code.h"

namespace assay::word {

using syntax::Expression;

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
  enum class Kind : std::uint8_t {
    Assign,  ///< expressions: the target and the value.
    Call,    ///< span: the module's id or name.
    If,      ///< A block for each condition, and one more after a last `else`.
    Assert,
    Comment,  ///< span: its text.
  };

  Kind kind;
  Span span;
  std::vector<Expression> expressions;
  std::vector<Block> blocks;
  std::string_view op;  ///< The `+` of `+=`.
};

/// Calls `visit` on each statement, however deep it lies.
template <class Visit>
void for_each_statement(const Block& block, const Visit& visit) {
  for (const Statement& statement : block) {
    visit(statement);
    for (const Block& inner : statement.blocks) for_each_statement(inner, visit);
  }
}

inline void append(Block& block, Block more) { std::ranges::move(more, std::back_inserter(block)); }

/// The variable that an assignment sets, or sets an element of.
std::string_view target_of(const Statement& assignment);

/// Reads C without loops and declarations. Expressions are those of .req, with casts as calls of their types.
class CodeParser : public requirements::TermParser {
 public:
  CodeParser(Code code, Troubles& troubles);

  /// All that is left. It leaves out the statements that have errors.
  Block statements();
  /// The comments that `statements` has not taken.
  Block comments() { return comments_before(SIZE_MAX); }

  /// Goes on to the next brace, or to the line after that of the error.
  void skip_line(const Span& error);

  // These throw InputError.
  /// All that is left.
  Expression value();
  std::vector<Span> names();
  /// A duration as in "5 ms" or "5(ms)".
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
