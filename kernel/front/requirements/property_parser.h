#pragma once

#include "kernel/front/requirements/ast.h"
#include "kernel/front/requirements/term_parser.h"

namespace assay::requirements {

/// Reads queries and requirement sentences, which end before a semicolon or the end of the text, and
/// scenarios.
class PropertyParser : public TermParser {
 public:
  using TermParser::TermParser;

  ast::Property query();
  ast::Property sentence();
  /// In braces.
  ast::Property scenario();

 private:
  /// Whether what begins `ahead` is in square brackets, and is the rest of the query.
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
