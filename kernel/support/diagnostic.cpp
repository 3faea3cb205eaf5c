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

std::size_t line_number(std::string_view before) {
  std::size_t line = 1;
  char previous = 0;
  for (const char c : before) {
    if (c == '\r' || (c == '\n' && previous != '\r')) ++line;
    previous = c;
  }
  return line;
}

std::size_t start_of_line(const Span& span) {
  return std::string_view(span.source->text).substr(0, span.begin).find_last_of("\r\n") +
         1;  // npos + 1 is 0.
}

std::string render_with_caret(const Diagnostic& diagnostic) {
  const Span& span = diagnostic.span;
  const std::string_view text = span.source->text;
  const std::string_view before = text.substr(0, span.begin);
  const std::size_t line_begin = start_of_line(span);
  const std::size_t line_end = std::min(text.find_first_of("\r\n", span.begin), text.size());

  std::size_t shown_begin = std::max(line_begin + context_bytes, span.begin) - context_bytes;
  std::size_t shown_end = std::min(line_end, span.begin + context_bytes);
  while (shown_begin < span.begin && is_utf8_continuation(text[shown_begin])) ++shown_begin;
  while (shown_end < line_end && is_utf8_continuation(text[shown_end])) ++shown_end;
  const std::size_t marked =
      count_characters(text.substr(span.begin, std::min(span.end, shown_end) - span.begin));

  const std::string line = std::to_string(line_number(before));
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

}  // namespace

std::string format_location(const Span& span) {
  if (const SourceMapEntry* entry = source_map_entry_at(span)) return entry->location;
  const std::string_view before = std::string_view(span.source->text).substr(0, span.begin);
  return fmt::format("{}:{}:{}", span.source->name, line_number(before),
                     count_characters(before.substr(start_of_line(span))) + 1);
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
  for (const std::string& note : diagnostic.notes) text += fmt::format("  {}\n", note);
  return text;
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
