#pragma once

#include <string>
#include <vector>

#include "kernel/support/source.h"

/// Lines of a document, and source spans that point back to them, so that diagnostics can quote the document.
namespace assay::word {

/// A line of a document, or a part of one, with its location and its original text.
struct DocumentLine {
  std::string text;       ///< With normalized characters, and trimmed.
  SourceMapEntry origin;  ///< Its `context` is "mode NAME" or "module NAME" inside such a section.
};

/// Makes a line from the text as the user wrote it.
DocumentLine make_line(std::string location, std::string_view written);

/// Joins the lines into one source text. A diagnostic about any part of it quotes the line that the part came
/// from.
Span span_of(const std::vector<DocumentLine>& lines);
Span span_of(std::string text, const SourceMapEntry& origin);
inline Span span_of(const DocumentLine& line) { return span_of(line.text, line.origin); }

}  // namespace assay::word
