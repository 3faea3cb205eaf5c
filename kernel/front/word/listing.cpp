#include "kernel/front/word/listing.h"

#include "kernel/base/passage.h"
#include "kernel/base/text.h"

namespace assay::word {
namespace {

constexpr std::size_t line_width = 110;

/// Keeps a waiver intact, but makes sure that no text of the user's can be mistaken for a review mark.
std::string comment_from(std::string_view text) {
  constexpr std::string_view waive = "waive ";
  return text.starts_with(waive) ? std::string(waive) + as_plain_comment(text.substr(waive.size()))
                                 : as_plain_comment(text);
}

}  // namespace

void Listing::put(std::string_view text, const Span& origin, bool may_wrap) {
  std::string& all = source_.text;
  std::size_t depth = depth_;
  if (may_wrap && all.size() - line_begin_ + text.size() > line_width) {
    end_line();
    depth += 2;
    if (text.starts_with(' ')) text.remove_prefix(1);
  }
  const Passage& passage = *passage_at(origin);
  if (source_.passages.empty() || source_.passages.back().location != passage.location)
    source_.passages.emplace_back(passage).begin = all.size();
  if (all.size() == line_begin_) all.append(2 * depth, ' ');
  all += text;
}

void Listing::end_line() {
  source_.text += '\n';
  line_begin_ = source_.text.size();
}

void Listing::line(std::string_view text, const Span& origin) {
  put(text, origin);
  end_line();
}

void Listing::empty_line() {
  if (!source_.text.empty() && !source_.text.ends_with("\n\n")) end_line();
}

void Listing::comment(const Span& text) { line("// " + comment_from(text.text()), text); }

void Listing::mark(const Mark& mark) { line("// " + mark.spell(), mark.span); }

void Listing::remarks(const Remarks& remarks) {
  for (const Mark& each : remarks.marks) mark(each);
  for (const Statement& each : remarks.comments) comment(each.span);
}

void Listing::append(const Listing& other) {
  if (other.source_.text.empty()) return;
  empty_line();
  for (const Passage& passage : other.source_.passages)
    source_.passages.emplace_back(passage).begin += source_.text.size();
  source_.text += other.source_.text;
  line_begin_ = source_.text.size();
}

Source Listing::finish(std::string name) && {
  source_.name = std::move(name);
  return std::move(source_);
}

}  // namespace assay::word
