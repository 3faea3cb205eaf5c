#pragma once

#include <functional>

#include "kernel/frontends/req/property_parser.h"
#include "kernel/support/diagnostic.h"

namespace assay::req {

/// Parses blocks of statements and of equations. After an error, it records the error and resumes at the next
/// statement.
class StatementParser : public ReqPropertyParser {
 public:
  StatementParser(const Span& text, Diagnostics& errors) : ReqPropertyParser(text), errors_(errors) {}

 protected:
  Diagnostics& errors() const { return errors_; }
  ast::Block block();
  ast::Block equations();

  /// Parses a pair of braces, and calls `member` for each item between them.
  void braced(const std::function<void()>& member);
  /// Calls `member` to parse one item. If that fails, it records the error and skips to the end of the item.
  void read_or_skip(const std::function<void()>& member);

 private:
  ast::Statement statement();
  ast::Statement equation();
  ast::Statement conditional();
  ast::Statement loop(ast::Block (StatementParser::*body)());
  ast::Statement simple_statement();
  ast::Expression parenthesised();

  Diagnostics& errors_;
  int depth_ = 0;
};

}  // namespace assay::req
