#include "kernel/front/word/line.h"

#include "kernel/base/text.h"
#include "kernel/front/word/characters.h"

namespace assay::word {
namespace {

std::string quote_of(std::string_view written) {
  std::size_t size = 300;
  if (written.size() <= size) return printable(written);
  while (size > 0 && continues_character(written[size])) --size;
  return printable(written.substr(0, size)) + "…";
}

}  // namespace

Line line_at(std::string location, std::string_view written) {
  return {std::string(trimmed(plain(written))),
          {.location = std::move(location), .quote = quote_of(trimmed(written))}};
}

Span span_of(const std::vector<Line>& lines) {
  Source source;
  for (const Line& line : lines) {
    if (!source.passages.empty()) source.text += '\n';
    source.passages.emplace_back(line.origin).begin = source.text.size();
    source.text += line.text;
  }
  return whole(std::move(source));
}

Span span_of(std::string text, const Passage& origin) {
  return span_of(std::vector<Line>{{std::move(text), origin}});
}

}  // namespace assay::word
