#include "kernel/frontends/word/document_line.h"

#include "kernel/frontends/word/characters.h"
#include "kernel/support/text.h"

namespace assay::word {
namespace {

std::string truncated_quote(std::string_view written) {
  std::size_t size = 300;
  if (written.size() <= size) return printable(written);
  while (size > 0 && is_utf8_continuation(written[size])) --size;
  return printable(written.substr(0, size)) + "…";
}

}  // namespace

DocumentLine make_line(std::string location, std::string_view written) {
  return {std::string(trimmed(normalize_characters(written))),
          {.location = std::move(location), .quote = truncated_quote(trimmed(written))}};
}

Span span_of(const std::vector<DocumentLine>& lines) {
  Source source;
  for (const DocumentLine& line : lines) {
    if (!source.source_map.empty()) source.text += '\n';
    source.source_map.emplace_back(line.origin).begin = source.text.size();
    source.text += line.text;
  }
  return whole_span(std::move(source));
}

Span span_of(std::string text, const SourceMapEntry& origin) {
  return span_of(std::vector<DocumentLine>{{std::move(text), origin}});
}

}  // namespace assay::word
