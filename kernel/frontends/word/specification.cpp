#include "kernel/frontends/word/specification.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "kernel/frontends/req/grammar.h"
#include "kernel/frontends/word/characters.h"
#include "kernel/frontends/word/mode_reader.h"

namespace assay::word {
namespace {

bool begins_section(const TemplateField& field) {
  return is_among(field.key, {Keyword::Mode, Keyword::Module});
}

void read_module(std::span<const TemplateField> fields, FieldReader& reader, WordModule& module) {
  const auto names_in = [&](const TemplateField& field) {
    CodeParser parser = reader.make_parser(field);
    append(module.annotations.comments, parser.comments());
    return parser.names();
  };
  reader.read(fields, module.annotations, [&](const TemplateField& field) {
    switch (field.key) {
      case Keyword::Id: module.id = span_of(field.lines.front()); break;
      case Keyword::Precondition:
        module.precondition = reader.parse_expression(field, module.annotations);
        break;
      case Keyword::Inputs: module.inputs = names_in(field); break;
      case Keyword::Outputs: module.outputs = names_in(field); break;
      case Keyword::Body:
      case Keyword::Procedure: append(module.body, reader.parse_block(field)); break;
      default: reject_misplaced(field, "mode");
    }
  });
}

/// Cuts a document's fields into *sections*. Each begins at a "Mode Name" or a "Module Name", and describes
/// that mode or module.
class SpecificationReader {
 public:
  SpecificationReader(WordSpecification& specification, TranslationErrors& errors)
      : specification_(specification), reader_(specification, errors) {}

  void read_document(std::span<TemplateField> fields) {
    auto next = std::ranges::find_if(fields, begins_section);
    read_preface({fields.begin(), next});
    while (next != fields.end()) {
      const auto first = std::exchange(next, std::find_if(next + 1, fields.end(), begins_section));
      if (first->key == Keyword::Mode) {
        assign_name(specification_.modes.emplace_back(), "mode", {first, next});
        read_mode({first + 1, next}, reader_, specification_.modes.back());
      } else {
        assign_name(specification_.modules.emplace_back(), "module", {first, next});
        read_module({first + 1, next}, reader_, specification_.modules.back());
      }
    }
  }

 private:
  /// Reads the fields before the first section. A cover page may have its own "ID" or "Period", but no code.
  void read_preface(std::span<const TemplateField> fields) {
    reader_.read(fields, specification_.annotations, [&](const TemplateField& field) {
      if (!is_among(field.key, {Keyword::Guard, Keyword::Entry, Keyword::Condition, Keyword::Action,
                                Keyword::Precondition, Keyword::Body, Keyword::Procedure, Keyword::Period}))
        return;
      if (std::ranges::any_of(field.lines,
                              [](const DocumentLine& line) { return looks_like_code(line.text); }))
        reject_misplaced(field, "mode or module, but none has begun");
    });
  }

  /// Gives the section a name that is unique among its kind, and makes that name the context of diagnostics
  /// about its fields.
  void assign_name(WordSection& section, std::string_view section_kind, std::span<TemplateField> fields) {
    const TemplateField& heading = fields.front();
    const std::string title = heading.lines.empty() ? "" : heading.lines.front().text;
    std::string stem = to_identifier(title);
    if (stem.empty() || is_digit(stem.front()) || std::ranges::count(req::grammar().keywords, stem) > 0)
      stem = fmt::format("{}_{}", section_kind, stem.empty() ? std::to_string(++nameless_count_) : stem);
    section.name = stem;
    const auto context = [&] { return fmt::format("{} {}", section_kind, section.name); };
    for (int& copies = copies_[context()]; !contexts_.insert(context()).second;)
      section.name = fmt::format("{}_{}", stem, ++copies + 1);

    for (TemplateField& field : fields) {
      field.origin.context = context();
      for (DocumentLine& line : field.lines) line.origin.context = context();
    }
    section.title = heading.lines.empty() ? span_of(heading) : span_of(heading.lines.front());
    if (!std::ranges::all_of(title, is_ascii))
      section.annotations.comments.push_back(
          {CodeStatement::Kind::Comment, span_of(escape_comment(title), heading.origin)});
    if (title.empty()) reader_.errors().add(section.title, fmt::format("this {} has no name", section_kind));
    // Modules may share a title, since their ids distinguish them.
    if (heading.key == Keyword::Mode && !mode_titles_.insert(title).second)
      reader_.errors().add(section.title, fmt::format("there is already a mode '{}'", title));
  }

  WordSpecification& specification_;
  FieldReader reader_;
  std::set<std::string> contexts_, mode_titles_;
  std::map<std::string, int> copies_;
  int nameless_count_ = 0;
};

}  // namespace

WordSpecification read_specification(std::vector<DocumentOutline> outlines, TranslationErrors& errors) {
  WordSpecification specification;
  for (const DocumentOutline& outline : outlines) {
    for (const DictionaryTable& table : outline.dictionaries) specification.dictionary.add(table, errors);
  }
  SpecificationReader reader(specification, errors);
  for (DocumentOutline& outline : outlines) reader.read_document(outline.fields);
  return specification;
}

}  // namespace assay::word
