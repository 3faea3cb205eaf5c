#pragma once

#include <set>

#include "kernel/front/word/line.h"
#include "kernel/front/word/troubles.h"

namespace assay::word {

using Names = std::set<std::string, std::less<>>;

struct Comment {
  Span text;
  std::size_t line_begin;  ///< Of the line of code that it was on.
};

/// Lines of C as people type them into Word, made fit for the lexer.
struct Code {
  Span text;
  std::vector<Comment> comments;
};

/// Sets the comments aside, and takes stray spaces out of names. A line with a character that no token has is
/// an error. It is left such that the lexer takes it and the parser does not.
Code tidy_code(std::vector<Line> lines, const Names& declared, Troubles& troubles);

}  // namespace assay::word
