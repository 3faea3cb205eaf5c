#include "kernel/support/diagnostic.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/support/source_map.h"
#include "kernel/support/text.h"

namespace assay {
namespace {

constexpr std::size_t context_bytes = 100;  // A line of a generated model can be megabytes long.

std::size_t count_characters(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, is_utf8_continuation));
}

struct TextPosition {
  std::size_t line = 1, column = 1;
};

/// Returns the position of `end`, given that of `begin`.
TextPosition advance_position(TextPosition position, std::string_view text, std::size_t begin,
                              std::size_t end) {
  for (std::size_t i = begin; i < std::min(end, text.size()); ++i) {
    if (text[i] == '\r' || text[i] == '\n') {
      const bool ends_crlf = text[i] == '\n' && i > 0 && text[i - 1] == '\r';
      position = {position.line + (ends_crlf ? 0 : 1), 1};
    } else if (!is_utf8_continuation(text[i])) {
      ++position.column;
    }
  }
  return position;
}

/// A report may cite every line of a large file. So the positions of evenly spaced bytes are remembered for
/// the last source, and counting starts from the nearest of them.
TextPosition position_of(const Span& span) {
  constexpr std::size_t spacing = 256;
  thread_local std::weak_ptr<const Source> indexed;
  thread_local std::vector<TextPosition> positions;
  if (indexed.lock() != span.source) {
    indexed = span.source;
    positions = {TextPosition{}};
  }
  const std::string_view text = span.source->text;
  const std::size_t nearest = std::min(span.begin, text.size()) / spacing;
  for (std::size_t next = positions.size(); next <= nearest; ++next)
    positions.push_back(advance_position(positions.back(), text, (next - 1) * spacing, next * spacing));
  return advance_position(positions[nearest], text, nearest * spacing, span.begin);
}

std::string render_with_caret(const Diagnostic& diagnostic) {
  const Span& span = diagnostic.span;
  const std::string_view text = span.source->text;
  const std::string_view before = text.substr(0, span.begin);
  const std::size_t context_begin = std::max(context_bytes, span.begin) - context_bytes;
  // If the context has no line end, npos + 1 is 0.
  std::size_t shown_begin = context_begin + (before.substr(context_begin).find_last_of("\r\n") + 1);
  const std::string_view up_to_context = text.substr(0, span.begin + context_bytes);
  std::size_t shown_end = std::min(up_to_context.find_first_of("\r\n", span.begin), up_to_context.size());
  while (shown_begin < span.begin && is_utf8_continuation(text[shown_begin])) ++shown_begin;
  while (shown_end < text.size() && is_utf8_continuation(text[shown_end])) ++shown_end;
  const std::size_t marked =
      count_characters(text.substr(span.begin, std::min(span.end, shown_end) - span.begin));

  const std::string line = std::to_string(position_of(span).line);
  return fmt::format("{}: {}: {}\n {} | {}\n {:{}} | {:{}}{:~<{}}{}{}\n", format_location(span),
                     diagnostic.severity, printable(diagnostic.message), line,
                     printable(text.substr(shown_begin, shown_end - shown_begin)), "", line.size(), "",
                     count_characters(before.substr(shown_begin)), "^", marked,
                     diagnostic.hint.empty() ? "" : " ", printable(diagnostic.hint));
}

/// Shows no caret, because the span points into translated text that the user has never seen.
std::string render_with_quote(const Diagnostic& diagnostic, const SourceMapEntry& entry) {
  std::string text = fmt::format("{}: {}: {}{}\n", entry.location, diagnostic.severity,
                                 entry.context.empty() ? "" : fmt::format("in {}: ", entry.context),
                                 printable(diagnostic.message));
  if (!entry.quote.empty()) text += fmt::format("  | {}\n", printable(entry.quote));
  if (!diagnostic.hint.empty()) text += fmt::format("  {}\n", printable(diagnostic.hint));
  return text;
}

/// Like `printable`, but the text keeps its line breaks.
std::string printable_lines(std::string_view text) {
  std::string lines = printable(text);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n') lines[i] = '\n';
  }
  return lines;
}

}  // namespace

std::string format_location(const Span& span) {
  if (const SourceMapEntry* entry = source_map_entry_at(span)) return entry->location;
  const auto [line, column] = position_of(span);
  return fmt::format("{}:{}:{}", span.source->name, line, column);
}

std::string render(const Diagnostic& diagnostic) {
  std::string text;
  if (diagnostic.span.source) {
    const SourceMapEntry* entry = source_map_entry_at(diagnostic.span);
    text = entry != nullptr ? render_with_quote(diagnostic, *entry) : render_with_caret(diagnostic);
  } else {
    text = fmt::format("assay: {}: {}\n", diagnostic.severity, diagnostic.message);
    if (!diagnostic.hint.empty()) text += fmt::format("  {}\n", diagnostic.hint);
  }
  for (const std::string& note : diagnostic.notes) text += fmt::format("  {}\n", printable(note));
  return printable_lines(text);  // Any part may quote the user's input, even the name of the file.
}

InputError::InputError(std::vector<Diagnostic> diagnostics) : diagnostics_(std::move(diagnostics)) {
  for (const Diagnostic& diagnostic : diagnostics_) rendered_ += render(diagnostic);
}

void reject(const Span& where, std::string message, std::string hint) {
  throw InputError({{.span = where, .message = std::move(message), .hint = std::move(hint)}});
}

void reject(std::string message, std::string hint) { reject(Span{}, std::move(message), std::move(hint)); }

void Diagnostics::add(const InputError& error) {
  for (const Diagnostic& next : error.diagnostics()) {
    const bool repeats = std::ranges::any_of(found_, [&](const Diagnostic& seen) {
      // Compare the sources by content, because the same file may have been read more than once.
      const auto& [a, b] = std::tie(seen.span.source, next.span.source);
      return seen.span.begin == next.span.begin && seen.message == next.message &&
             (a == b || (a && b && a->name == b->name && a->text == b->text));
    });
    if (!repeats) found_.push_back(next);
  }
  if (found_.size() >= max_errors_) throw_if_any();
}

void Diagnostics::throw_if_any() const {
  if (!found_.empty()) throw InputError(found_);
}

}  // namespace assay
