#include "kernel/base/diagnostic.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/base/passage.h"
#include "kernel/base/text.h"

namespace assay {
namespace {

constexpr std::size_t context_bytes = 100;  // A line of a generated model can be megabytes long.

std::size_t width(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues_character));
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

std::string render_located(const Diagnostic& diagnostic) {
  const Span& span = diagnostic.span;
  const std::string_view text = span.source->text;
  const std::string_view before = text.substr(0, span.begin);
  const std::size_t line_begin = start_of_line(span);
  const std::size_t line_end = std::min(text.find_first_of("\r\n", span.begin), text.size());

  std::size_t shown_begin = std::max(line_begin + context_bytes, span.begin) - context_bytes;
  std::size_t shown_end = std::min(line_end, span.begin + context_bytes);
  while (shown_begin < span.begin && continues_character(text[shown_begin])) ++shown_begin;
  while (shown_end < line_end && continues_character(text[shown_end])) ++shown_end;
  const std::size_t marked = width(text.substr(span.begin, std::min(span.end, shown_end) - span.begin));

  const std::string line = std::to_string(line_number(before));
  return fmt::format("{}: {}: {}\n {} | {}\n {:{}} | {:{}}{:~<{}}{}{}\n", locate(span), diagnostic.severity,
                     printable(diagnostic.message), line,
                     printable(text.substr(shown_begin, shown_end - shown_begin)), "", line.size(), "",
                     width(before.substr(shown_begin)), "^", marked, diagnostic.hint.empty() ? "" : " ",
                     printable(diagnostic.hint));
}

/// Shows no caret, because the span points into translated text that the user has never seen.
std::string render_quoted(const Diagnostic& diagnostic, const Passage& passage) {
  std::string text = fmt::format("{}: {}: {}{}\n", passage.location, diagnostic.severity,
                                 passage.context.empty() ? "" : fmt::format("in {}: ", passage.context),
                                 printable(diagnostic.message));
  if (!passage.quote.empty()) text += fmt::format("  | {}\n", printable(passage.quote));
  if (!diagnostic.hint.empty()) text += fmt::format("  {}\n", printable(diagnostic.hint));
  return text;
}

}  // namespace

std::string locate(const Span& span) {
  if (const Passage* passage = passage_at(span)) return passage->location;
  const std::string_view before = std::string_view(span.source->text).substr(0, span.begin);
  return fmt::format("{}:{}:{}", span.source->name, line_number(before),
                     width(before.substr(start_of_line(span))) + 1);
}

std::string render(const Diagnostic& diagnostic) {
  std::string text;
  if (diagnostic.span.source) {
    const Passage* passage = passage_at(diagnostic.span);
    text = passage != nullptr ? render_quoted(diagnostic, *passage) : render_located(diagnostic);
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
  if (found_.size() >= most_) throw_if_any();
}

void Diagnostics::throw_if_any() const {
  if (!found_.empty()) throw InputError(found_);
}

}  // namespace assay
