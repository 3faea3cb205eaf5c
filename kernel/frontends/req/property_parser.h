#pragma once

#include "kernel/frontends/req/ast.h"
#include "kernel/frontends/req/expression_parser.h"

namespace assay::req {

/// Parses the three forms of property:
///
/// - a *query*, such as `P>=0.9 [ F<=5 s done ]` or a bare temporal formula,
/// - a requirement *sentence*, such as `after start, whenever jam then reversing within 200 ms`, which has an
///   optional scope ("after start") and a pattern (the rest),
/// - a *scenario*, which is a message sequence chart.
///
/// A query or a sentence ends before a semicolon or at the end of the text. See docs/reference/properties.md.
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
