#include "kernel/frontends/word/translation_errors.h"

#include <fmt/format.h>

#include "kernel/support/source_map.h"

namespace assay::word {

void TranslationErrors::add(const InputError& error) {
  for (const Diagnostic& diagnostic : error.diagnostics())
    add(diagnostic.span, diagnostic.message, diagnostic.hint);
}

void TranslationErrors::add(const Span& where, std::string message, std::string hint) {
  if (locations_.insert(format_location(where)).second)
    diagnostics_.push_back({where, std::move(message), std::move(hint)});
}

void TranslationErrors::throw_if_any() const {
  constexpr std::size_t max_shown = 100;
  if (diagnostics_.empty()) return;
  std::vector<Diagnostic> shown = diagnostics_;
  if (shown.size() > max_shown) {
    shown.resize(max_shown);
    shown.push_back({.message = fmt::format("there are {} more errors", diagnostics_.size() - max_shown)});
  }
  throw InputError(std::move(shown));
}

std::vector<ReviewMark> TranslationErrors::as_marks() const {
  std::vector<ReviewMark> marks;
  marks.reserve(diagnostics_.size());
  for (const Diagnostic& error : diagnostics_) {
    marks.push_back({ReviewMark::error, enclosing_section_name(error.span),
                     error.hint.empty() ? error.message : error.message + "; " + error.hint, error.span});
  }
  return marks;
}

std::string enclosing_section_name(const Span& span) {
  const std::string& context = source_map_entry_at(span)->context;
  return context.empty() ? "document" : context.substr(context.rfind(' ') + 1);
}

}  // namespace assay::word
