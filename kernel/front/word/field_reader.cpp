#include "kernel/front/word/field_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kernel/base/text.h"
#include "kernel/front/word/characters.h"
#include "kernel/front/word/content.h"

namespace assay::word {
namespace {

bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// If "Gaurd: x" were taken as prose, the mode would silently have no guard.
void reject_misspelt_keyword(const Line& line) {
  if (line.origin.context.empty() || !has(line.text, ":")) return;
  const std::string_view label = trimmed(std::string_view(line.text).substr(0, line.text.find(':')));
  if (const std::string near = did_you_mean_keyword(label); !near.empty())
    reject(span_of(line), fmt::format("'{}' is no keyword", label), near);
}

void read_prose(const Field& field, Remarks& remarks) {
  for (const Line& line : field.lines) {
    if (field.key == Key::Description)
      remarks.comments.push_back(
          {Statement::Kind::Comment, span_of(as_plain_comment(line.text), line.origin)});
    if (field.key == Key::Description && &line == &field.lines.front()) continue;
    reject_misspelt_keyword(line);
    if (line.origin.context.empty() || !looks_like_code(line.text)) continue;
    const Span span = span_of(line);
    remarks.marks.push_back(
        {Mark::translation, subject_at(span), "this looks like code, but is read as prose", span});
  }
}

/// Turns "KIND [SUBJECT]: reason" into the text of a waiver comment.
Span waiver_in(const Line& line) {
  const std::string text = printable(line.text);
  const std::size_t colon = std::min(text.find(':'), text.size());
  const std::string_view head = trimmed(std::string_view(text).substr(0, colon));
  const std::string_view reason = trimmed(std::string_view(text).substr(std::min(colon + 1, text.size())));
  const std::size_t space = std::min(head.find(' '), head.size());
  std::string subject(trimmed(head.substr(space)));
  if (subject.empty() && !line.origin.context.empty()) subject = subject_at(span_of(line));
  if (subject.empty() || head.empty() || reason.empty() || has(head, "/"))
    reject(span_of(line), "a waiver needs a kind, a subject and a reason",
           "write it as in Waive: unused spare: it is for the next release");
  if (has(subject, " ")) subject = identifier_from(subject);
  return span_of(
      fmt::format("waive {} {}: {}", lower_case(head.substr(0, space)), subject, as_plain_comment(reason)),
      line.origin);
}

Field without_blanks(Field field, Remarks& remarks) {
  const bool is_prose = is_among(field.key, {Key::Prose, Key::Description});
  std::erase_if(field.lines, [&](const Line& line) {
    if (line.text != picture_sign) return false;
    if (!is_prose)
      remarks.marks.push_back(
          {Mark::translation, subject_at(span_of(line)), "this picture is not read", span_of(line)});
    return true;
  });
  if (field.lines.size() == 1 && says_nothing(field.lines.front().text)) field.lines.clear();
  return field;
}

}  // namespace

Span span_of(const Field& field) {
  return span_of("", field.lines.empty() ? field.origin : field.lines.front().origin);
}

bool looks_like_code(std::string_view text) {
  const bool is_statement = (text.ends_with(';') || text.ends_with('}')) &&
                            (has(text, "=") || has(text, "++") || has(text, "--") || text.ends_with(");"));
  const bool is_filled_blank =
      has(text, ":") && text.find_first_of("=<>", text.find(':')) != std::string_view::npos;
  return is_statement || is_filled_blank || has(text, "==") || has(text, "&&") || has(text, "||") ||
         text.ends_with('{') || text.starts_with('<') || text.starts_with('>');
}

void reject_misplaced(const Field& field, std::string_view home) {
  reject(span_of("", field.origin), fmt::format("'{}' belongs to a {}", name_of(field.key), home));
}

void FieldReader::read(std::span<const Field> fields, Remarks& remarks,
                       const std::function<void(const Field&)>& read_own) {
  std::set<Key> seen;
  for (const Field& written : fields) {
    const Field field = without_blanks(written, remarks);
    if (field.lines.empty()) continue;
    troubles_.attempt([&] {
      if (read_common(field, remarks)) return;
      const bool may_repeat =
          field.origin.context.empty() || is_among(field.key, {Key::Procedure, Key::Period});
      if (!may_repeat && !seen.insert(field.key).second)
        reject(span_of(field), fmt::format("'{}' is given twice", name_of(field.key)),
               "is a 'Mode Name' or a 'Module Name' missing before it?");
      read_own(field);
    });
  }
}

bool FieldReader::read_common(const Field& field, Remarks& remarks) {
  switch (field.key) {
    case Key::Prose:
    case Key::Description: read_prose(field, remarks); return true;
    case Key::Waive:
      remarks.comments.push_back({Statement::Kind::Comment, waiver_in(field.lines.front())});
      return true;
    case Key::Initial: read_initial(field.lines.front()); return true;
    case Key::Tick: read_tick(field); return true;
    case Key::Requirement:
    case Key::Property: {
      std::vector<Line> lines = field.lines;
      for (Line& line : lines)
        line.origin.context.clear();  // A property concerns the whole model, wherever it is written.
      into_.properties.push_back(
          {field.key == Key::Requirement, tidy_code(lines, into_.dictionary.names, troubles_)});
      return true;
    }
    default: return false;
  }
}

/// The value is the name of a mode or, inside a mode, "yes" or "no".
void FieldReader::read_initial(const Line& line) {
  static const std::map<std::string, bool> answers{{"yes", true}, {"true", true}, {"1", true},
                                                   {"是", true},  {"no", false},  {"false", false},
                                                   {"0", false},  {"否", false}};
  const auto answer = answers.find(lower_case(line.text));
  if (answer == answers.end() || !line.origin.context.starts_with("mode ")) {
    into_.initial_names.push_back(span_of(line));
  } else if (answer->second) {
    into_.initial_names.push_back(span_of(subject_at(span_of(line)), line.origin));
  }
}

void FieldReader::read_tick(const Field& field) {
  if (into_.tick)
    reject(span_of(field), fmt::format("the tick is already given at {}", locate(into_.tick->span)));
  CodeParser parser = parser_of(field);
  into_.tick = parser.period();
  parser.accept(";");
  if (!parser.at_end()) parser.expected("nothing after the tick");
}

CodeParser FieldReader::parser_of(const Field& field) const {
  return {tidy_code(field.lines, into_.dictionary.names, troubles_), troubles_};
}

Expression FieldReader::value_of(const Field& field, Remarks& remarks) const {
  CodeParser parser = parser_of(field);
  append(remarks.comments, parser.comments());
  return parser.value();
}

}  // namespace assay::word
