#pragma once

#include "kernel/front/requirements/ast.h"
#include "kernel/front/requirements/term_parser.h"

namespace assay::requirements {

/// Parses the three forms of property: queries, requirement sentences and scenarios. A query or a sentence
/// ends before a semicolon or at the end of the text.
class PropertyParser : public TermParser {
 public:
  using TermParser::TermParser;

  ast::Property query();
  ast::Property sentence();
  /// Parses the body of a scenario, including its braces.
  ast::Property scenario();

 private:
  /// Whether the token `ahead` positions from here opens square brackets that close at the end of the query.
  bool sees_bracketed_rest(std::size_t ahead) const;
  bool sees_threshold() const;
  ast::Expression bracketed_formula();
  ast::Measure measure();

  void scope(ast::Sentence& sentence);
  void pattern(ast::Sentence& sentence);
  void pattern_after_subject(ast::Sentence& sentence);
  ast::Expression mode_name();
  ast::Event event();
};

}  // namespace assay::requirements
