#pragma once

#include <string>
#include <vector>

#include "kernel/base/source.h"

namespace assay::word {

/// A line of a document, or a part of one, with what messages say of it.
struct Line {
  std::string text;  ///< In plain characters, and without the spaces around it.
  Passage origin;
};

/// Of the text as the user wrote it.
Line line_at(std::string location, std::string_view written);

/// The lines as one text, such that a message about any part of it quotes the line that it is from.
Span span_of(const std::vector<Line>& lines);
Span span_of(std::string text, const Passage& origin);
inline Span span_of(const Line& line) { return span_of(line.text, line.origin); }

}  // namespace assay::word
