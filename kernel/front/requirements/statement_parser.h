#pragma once

#include <functional>

#include "kernel/base/diagnostic.h"
#include "kernel/front/requirements/property_parser.h"

namespace assay::requirements {

/// Reads blocks. After an error it notes that, and goes on with the next statement.
class StatementParser : public PropertyParser {
 public:
  StatementParser(Span text, Diagnostics& errors) : PropertyParser(std::move(text)), errors_(errors) {}

 protected:
  Diagnostics& errors() const { return errors_; }
  ast::Block block();
  ast::Block equations();

  /// Reads `member` over and over between braces.
  void braced(const std::function<void()>& member);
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

}  // namespace assay::requirements
