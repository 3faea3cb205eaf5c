#pragma once

#include "kernel/frontends/req/ast.h"
#include "kernel/frontends/req/expression_parser.h"

namespace assay::req {

/// Parses the three forms of property: queries, requirement sentences and scenarios. A query or a sentence
/// ends before a semicolon or at the end of the text.
class ReqPropertyParser : public ReqExpressionParser {
 public:
  using ReqExpressionParser::ReqExpressionParser;

  ast::Property query();
  ast::Property sentence();
  /// Parses the body of a scenario, including its braces.
  ast::Property scenario();

 private:
  /// Whether the token `ahead` positions from here opens square brackets that close at the end of the query.
  bool next_is_bracketed_rest(std::size_t ahead) const;
  bool next_is_threshold() const;
  ast::Expression bracketed_formula();
  ast::Measure measure();

  void scope(ast::Sentence& sentence);
  void pattern(ast::Sentence& sentence);
  void pattern_after_condition(ast::Sentence& sentence);
  ast::Expression mode_name();
  ast::Event event();
};

}  // namespace assay::req
