// Several functions here test `origin.context`. It names the section that contains a line, such as "mode
// Idle", and is empty in the preface.

#include "kernel/frontends/word/field_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kernel/frontends/word/characters.h"
#include "kernel/frontends/word/docx_content.h"
#include "kernel/support/text.h"

namespace assay::word {
namespace {

bool contains_text(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// If "Gaurd: x" were taken as prose, the mode would silently have no guard.
void reject_misspelt_keyword(const DocumentLine& line) {
  if (line.origin.context.empty() || !contains_text(line.text, ":")) return;
  const std::string_view label = trimmed(std::string_view(line.text).substr(0, line.text.find(':')));
  if (const std::string near = did_you_mean_keyword(label); !near.empty())
    reject(span_of(line), fmt::format("'{}' is no keyword", label), near);
}

/// Turns a description into comments. Prose is otherwise ignored, so this reports lines that look like code
/// or like a misspelt keyword.
void read_prose(const TemplateField& field, SectionAnnotations& annotations) {
  for (const DocumentLine& line : field.lines) {
    if (field.key == Keyword::Description)
      annotations.comments.push_back(
          {CodeStatement::Kind::Comment, span_of(escape_comment(line.text), line.origin)});
    if (field.key == Keyword::Description && &line == &field.lines.front()) continue;
    reject_misspelt_keyword(line);
    if (line.origin.context.empty() || !looks_like_code(line.text)) continue;
    const Span span = span_of(line);
    annotations.marks.push_back({ReviewMark::translation, enclosing_section_name(span),
                                 "this looks like code, but is read as prose", span});
  }
}

/// Turns "KIND [SUBJECT]: reason" into the text of a *waiver*, the comment with which a user accepts a
/// finding of lint.
Span parse_waiver(const DocumentLine& line) {
  const std::string text = printable(line.text);
  const std::size_t colon = std::min(text.find(':'), text.size());
  const std::string_view head = trimmed(std::string_view(text).substr(0, colon));
  const std::string_view reason = trimmed(std::string_view(text).substr(std::min(colon + 1, text.size())));
  const std::size_t space = std::min(head.find(' '), head.size());
  std::string subject(trimmed(head.substr(space)));
  if (subject.empty() && !line.origin.context.empty()) subject = enclosing_section_name(span_of(line));
  if (subject.empty() || head.empty() || reason.empty() || contains_text(head, "/"))
    reject(span_of(line), "a waiver needs a kind, a subject and a reason",
           "write it as in Waive: unused spare: it is for the next release");
  if (contains_text(subject, " ")) subject = to_identifier(subject);
  return span_of(
      fmt::format("waive {} {}: {}", lower_case(head.substr(0, space)), subject, escape_comment(reason)),
      line.origin);
}

/// Removes the lines that are only a picture, and a value such as "-" or "none" that means "not used".
TemplateField without_placeholders(TemplateField field, SectionAnnotations& annotations) {
  const bool is_prose = is_among(field.key, {Keyword::Prose, Keyword::Description});
  std::erase_if(field.lines, [&](const DocumentLine& line) {
    if (line.text != picture_placeholder) return false;
    if (!is_prose)
      annotations.marks.push_back({ReviewMark::translation, enclosing_section_name(span_of(line)),
                                   "this picture is not read", span_of(line)});
    return true;
  });
  if (field.lines.size() == 1 && is_placeholder(field.lines.front().text)) field.lines.clear();
  return field;
}

}  // namespace

Span span_of(const TemplateField& field) {
  return span_of("", field.lines.empty() ? field.origin : field.lines.front().origin);
}

bool looks_like_code(std::string_view text) {
  const bool is_statement = (text.ends_with(';') || text.ends_with('}')) &&
                            (contains_text(text, "=") || contains_text(text, "++") ||
                             contains_text(text, "--") || text.ends_with(");"));
  const bool looks_like_field =
      contains_text(text, ":") && text.find_first_of("=<>", text.find(':')) != std::string_view::npos;
  return is_statement || looks_like_field || contains_text(text, "==") || contains_text(text, "&&") ||
         contains_text(text, "||") || text.ends_with('{') || text.starts_with('<') || text.starts_with('>');
}

void reject_misplaced(const TemplateField& field, std::string_view owner) {
  reject(span_of("", field.origin), fmt::format("'{}' belongs to a {}", name_of(field.key), owner));
}

void FieldReader::read(std::span<const TemplateField> fields, SectionAnnotations& annotations,
                       const std::function<void(const TemplateField&)>& read_own) {
  std::set<Keyword> seen;
  for (const TemplateField& written : fields) {
    const TemplateField field = without_placeholders(written, annotations);
    if (field.lines.empty()) continue;
    errors_.attempt([&] {
      if (read_common(field, annotations)) return;
      const bool may_repeat =
          field.origin.context.empty() || is_among(field.key, {Keyword::Procedure, Keyword::Period});
      if (!may_repeat && !seen.insert(field.key).second)
        reject(span_of(field), fmt::format("'{}' is given twice", name_of(field.key)),
               "is a 'Mode Name' or a 'Module Name' missing before it?");
      read_own(field);
    });
  }
}

bool FieldReader::read_common(const TemplateField& field, SectionAnnotations& annotations) {
  switch (field.key) {
    case Keyword::Prose:
    case Keyword::Description: read_prose(field, annotations); return true;
    case Keyword::Waive:
      annotations.comments.push_back({CodeStatement::Kind::Comment, parse_waiver(field.lines.front())});
      return true;
    case Keyword::Initial: read_initial(field.lines.front()); return true;
    case Keyword::Tick: read_tick(field); return true;
    case Keyword::Requirement:
    case Keyword::Property: {
      std::vector<DocumentLine> lines = field.lines;
      for (DocumentLine& line : lines)
        line.origin.context.clear();  // A property concerns the whole model, wherever it is written.
      specification_.properties.push_back({field.key == Keyword::Requirement,
                                           normalize_code(lines, specification_.dictionary.names, errors_)});
      return true;
    }
    default: return false;
  }
}

/// The value is the name of a mode or, inside a mode, "yes" or "no".
void FieldReader::read_initial(const DocumentLine& line) {
  static const std::map<std::string, bool> answers{{"yes", true}, {"true", true}, {"1", true},
                                                   {"是", true},  {"no", false},  {"false", false},
                                                   {"0", false},  {"否", false}};
  const auto answer = answers.find(lower_case(line.text));
  if (answer == answers.end() || !line.origin.context.starts_with("mode ")) {
    specification_.initial_names.push_back(span_of(line));
  } else if (answer->second) {
    specification_.initial_names.push_back(span_of(enclosing_section_name(span_of(line)), line.origin));
  }
}

void FieldReader::read_tick(const TemplateField& field) {
  if (specification_.tick)
    reject(span_of(field),
           fmt::format("the tick is already given at {}", format_location(specification_.tick->span)));
  CodeParser parser = make_parser(field);
  specification_.tick = parser.period();
  parser.accept(";");
  if (!parser.at_end()) parser.reject_expected("nothing after the tick");
}

CodeParser FieldReader::make_parser(const TemplateField& field) const {
  return {normalize_code(field.lines, specification_.dictionary.names, errors_), errors_};
}

Expression FieldReader::parse_expression(const TemplateField& field, SectionAnnotations& annotations) const {
  CodeParser parser = make_parser(field);
  append(annotations.comments, parser.comments());
  return parser.value();
}

}  // namespace assay::word
