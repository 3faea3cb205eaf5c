#pragma once

#include <set>

#include "kernel/front/word/line.h"
#include "kernel/front/word/troubles.h"

/// Prepares the C code of a Word document for the lexer.
namespace assay::word {

using Names = std::set<std::string, std::less<>>;

struct Comment {
  Span text;
  std::size_t line_begin;  ///< The offset of the line of code that the comment was on.
};

/// Lines of C from a document, cleaned up for the lexer, with their comments kept separately.
struct Code {
  Span text;
  std::vector<Comment> comments;
};

/// Extracts the comments, and removes stray spaces from names. A line with a character that belongs to no
/// token is an error. Such a line is rewritten so that the lexer accepts it and the parser rejects it.
Code tidy_code(std::vector<Line> lines, const Names& declared, Troubles& troubles);

}  // namespace assay::word
