#pragma once

#include <set>

#include "kernel/frontends/word/document_line.h"
#include "kernel/frontends/word/translation_errors.h"

/// Prepares the C code of a Word document for the lexer.
namespace assay::word {

/// The names that the document's data dictionary declares.
using DeclaredNames = std::set<std::string, std::less<>>;

struct CodeComment {
  Span text;
  std::size_t line_begin;  ///< The offset of the line of code that the comment was on.
};

/// Lines of C from a document, cleaned up for the lexer, with their comments kept separately.
struct NormalizedCode {
  Span text;
  std::vector<CodeComment> comments;
};

/// Extracts the comments, and removes stray spaces from names. A line with a character that belongs to no
/// token is an error. Such a line is rewritten so that the lexer accepts it and the parser rejects it.
NormalizedCode normalize_code(std::vector<DocumentLine> lines, const DeclaredNames& declared,
                              TranslationErrors& errors);

}  // namespace assay::word
