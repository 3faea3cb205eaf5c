#include "kernel/front/word/specification.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "kernel/front/requirements/grammar.h"
#include "kernel/front/word/characters.h"
#include "kernel/front/word/mode_reader.h"

namespace assay::word {
namespace {

bool begins_section(const Field& field) { return is_among(field.key, {Key::Mode, Key::Module}); }

void read_module(std::span<const Field> fields, FieldReader& reader, Module& module) {
  const auto names_in = [&](const Field& field) {
    CodeParser parser = reader.parser_of(field);
    append(module.remarks.comments, parser.comments());
    return parser.names();
  };
  reader.read(fields, module.remarks, [&](const Field& field) {
    switch (field.key) {
      case Key::Id: module.id = span_of(field.lines.front()); break;
      case Key::Precondition: module.precondition = reader.value_of(field, module.remarks); break;
      case Key::Inputs: module.inputs = names_in(field); break;
      case Key::Outputs: module.outputs = names_in(field); break;
      case Key::Body:
      case Key::Procedure: append(module.body, reader.block_of(field)); break;
      default: reject_misplaced(field, "mode");
    }
  });
}

class SpecificationReader {
 public:
  SpecificationReader(Specification& into, Troubles& troubles) : into_(into), reader_(into, troubles) {}

  void read_document(std::span<Field> fields) {
    auto next = std::ranges::find_if(fields, begins_section);
    read_preface({fields.begin(), next});
    while (next != fields.end()) {
      const auto first = std::exchange(next, std::find_if(next + 1, fields.end(), begins_section));
      if (first->key == Key::Mode) {
        name(into_.modes.emplace_back(), "mode", {first, next});
        read_mode({first + 1, next}, reader_, into_.modes.back());
      } else {
        name(into_.modules.emplace_back(), "module", {first, next});
        read_module({first + 1, next}, reader_, into_.modules.back());
      }
    }
  }

 private:
  /// Reads the fields before the first section. A cover page may have its own "ID" or "Period", but no code.
  void read_preface(std::span<const Field> fields) {
    reader_.read(fields, into_.remarks, [&](const Field& field) {
      if (!is_among(field.key, {Key::Guard, Key::Entry, Key::Condition, Key::Action, Key::Precondition,
                                Key::Body, Key::Procedure, Key::Period}))
        return;
      if (std::ranges::any_of(field.lines, [](const Line& line) { return looks_like_code(line.text); }))
        reject_misplaced(field, "mode or module, but none has begun");
    });
  }

  /// Gives the section a name that is unique among its kind, and makes that name the context of diagnostics
  /// about its fields.
  void name(Section& section, std::string_view what, std::span<Field> fields) {
    const Field& heading = fields.front();
    const std::string title = heading.lines.empty() ? "" : heading.lines.front().text;
    std::string stem = identifier_from(title);
    if (stem.empty() || is_digit(stem.front()) ||
        std::ranges::count(requirements::grammar().keywords, stem) > 0)
      stem = fmt::format("{}_{}", what, stem.empty() ? std::to_string(++nameless_count_) : stem);
    section.name = stem;
    const auto context = [&] { return fmt::format("{} {}", what, section.name); };
    for (int& copies = copies_[context()]; !contexts_.insert(context()).second;)
      section.name = fmt::format("{}_{}", stem, ++copies + 1);

    for (Field& field : fields) {
      field.origin.context = context();
      for (Line& line : field.lines) line.origin.context = context();
    }
    section.title = heading.lines.empty() ? span_of(heading) : span_of(heading.lines.front());
    if (!std::ranges::all_of(title, is_ascii))
      section.remarks.comments.push_back(
          {Statement::Kind::Comment, span_of(as_plain_comment(title), heading.origin)});
    if (title.empty()) reader_.troubles().add(section.title, fmt::format("this {} has no name", what));
    // Modules may share a title, since their ids distinguish them.
    if (heading.key == Key::Mode && !mode_titles_.insert(title).second)
      reader_.troubles().add(section.title, fmt::format("there is already a mode '{}'", title));
  }

  Specification& into_;
  FieldReader reader_;
  std::set<std::string> contexts_, mode_titles_;
  std::map<std::string, int> copies_;
  int nameless_count_ = 0;
};

}  // namespace

Specification read_specification(std::vector<Outline> outlines, Troubles& troubles) {
  Specification specification;
  for (const Outline& outline : outlines) {
    for (const DictionaryTable& table : outline.dictionaries) specification.dictionary.add(table, troubles);
  }
  SpecificationReader reader(specification, troubles);
  for (Outline& outline : outlines) reader.read_document(outline.fields);
  return specification;
}

}  // namespace assay::word
