#include "kernel/frontends/word/req_listing.h"

#include "kernel/support/source_map.h"
#include "kernel/support/text.h"

namespace assay::word {
namespace {

constexpr std::size_t line_width = 110;

/// Lint reads comments that begin with "waive" or "review" as directives. This keeps a real waiver intact,
/// and alters any other text that could be mistaken for a directive.
std::string sanitize_comment(std::string_view text) {
  constexpr std::string_view waive = "waive ";
  return text.starts_with(waive) ? std::string(waive) + escape_comment(text.substr(waive.size()))
                                 : escape_comment(text);
}

}  // namespace

void ReqListing::put(std::string_view text, const Span& origin, bool may_wrap) {
  std::string& all = source_.text;
  std::size_t depth = depth_;
  if (may_wrap && all.size() - line_begin_ + text.size() > line_width) {
    end_line();
    depth += 2;
    if (text.starts_with(' ')) text.remove_prefix(1);
  }
  const SourceMapEntry& passage = *source_map_entry_at(origin);
  if (source_.source_map.empty() || source_.source_map.back().location != passage.location)
    source_.source_map.emplace_back(passage).begin = all.size();
  if (all.size() == line_begin_) all.append(2 * depth, ' ');
  all += text;
}

void ReqListing::end_line() {
  source_.text += '\n';
  line_begin_ = source_.text.size();
}

void ReqListing::line(std::string_view text, const Span& origin) {
  put(text, origin);
  end_line();
}

void ReqListing::empty_line() {
  if (!source_.text.empty() && !source_.text.ends_with("\n\n")) end_line();
}

void ReqListing::comment(const Span& text) { line("// " + sanitize_comment(text.text()), text); }

void ReqListing::mark(const ReviewMark& mark) { line("// " + mark.to_string(), mark.span); }

void ReqListing::annotations(const SectionAnnotations& annotations) {
  for (const ReviewMark& each : annotations.marks) mark(each);
  for (const CodeStatement& each : annotations.comments) comment(each.span);
}

void ReqListing::append(const ReqListing& other) {
  if (other.source_.text.empty()) return;
  empty_line();
  for (const SourceMapEntry& passage : other.source_.source_map)
    source_.source_map.emplace_back(passage).begin += source_.text.size();
  source_.text += other.source_.text;
  line_begin_ = source_.text.size();
}

Source ReqListing::finish(std::string name) && {
  source_.name = std::move(name);
  return std::move(source_);
}

}  // namespace assay::word
