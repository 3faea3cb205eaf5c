#include "kernel/frontends/word/review_marks.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "kernel/support/text.h"

namespace assay::word {
namespace {

struct CommentDirective {
  std::size_t begin;
  std::string_view head;  ///< "KIND SUBJECT"
  std::string_view tail;  // The message or the reason, after the colon.
};

std::vector<CommentDirective> find_directives(std::string_view text, std::string_view opening) {
  std::vector<CommentDirective> found;
  for (std::size_t at = text.find(opening); at != std::string_view::npos; at = text.find(opening, at + 1)) {
    const std::size_t begin = at + opening.size();
    const std::string_view rest = text.substr(begin, text.find('\n', begin) - begin);
    if (const std::size_t colon = rest.find(": "); colon != std::string_view::npos)
      found.push_back({at, rest.substr(0, colon), rest.substr(colon + 2)});
  }
  return found;
}

}  // namespace

std::string ReviewMark::to_string() const {
  return fmt::format("review {} {}: {}", kind, subject, escape_comment(message));
}

std::string escape_comment(std::string_view text) {
  std::string comment = printable(text);
  for (const std::string_view word : {"review", "waive"}) {
    for (std::size_t at = comment.find(word); at != std::string::npos; at = comment.find(word, at + 1)) {
      const std::size_t before = std::string_view(comment).substr(0, at).find_last_not_of(' ');
      if (before == std::string::npos || comment[before] == '/')
        comment[at] = static_cast<char>(std::toupper(word[0]));
    }
  }
  return comment;
}

std::vector<Diagnostic> unwaived_marks(const Source& source) {
  if (source.source_map.empty()) return {};
  const Span text = whole_span(source);
  std::set<std::string_view> waived;
  std::map<std::size_t, std::string_view> waived_after;  // Keyed by the offset of the next line's text.
  for (const auto& [begin, head, reason] : find_directives(text.text(), "// waive ")) {
    waived.insert(head);
    waived_after[text.text().find_first_not_of(" \n", text.text().find('\n', begin))] = head;
  }
  std::vector<Diagnostic> warnings;
  for (const auto& [begin, head, message] : find_directives(text.text(), "// review ")) {
    if (waived.contains(head) || waived_after[begin] == head.substr(0, head.find(' '))) continue;
    warnings.push_back(
        {.span = {text.source, begin, begin}, .message = std::string(message), .severity = "warning"});
  }
  return warnings;
}

}  // namespace assay::word
