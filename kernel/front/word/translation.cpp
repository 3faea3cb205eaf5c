#include "kernel/front/word/translation.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/front/word/behaviour.h"
#include "kernel/front/word/declarations.h"
#include "kernel/front/word/inference.h"
#include "kernel/front/word/properties.h"

namespace assay::word {
namespace {

std::vector<std::string_view> wording_of(const Outline& outline) {
  std::vector<std::string_view> texts;
  for (const Field& field : outline.fields) {
    if (field.key != Key::Prose && !field.lines.empty()) texts.emplace_back(field.lines.front().text);
  }
  for (const DictionaryTable& table : outline.dictionaries) {
    for (const DictionaryTable::Row& row : table.rows)
      texts.insert(texts.end(), row.cells.begin(), row.cells.end());
  }
  return texts;
}

/// Sorts the outlines by content. The order of declarations determines the random draws, which must not
/// depend on the order of the files.
std::vector<Outline> read_outlines(const std::vector<std::string>& files) {
  std::vector<Outline> outlines;
  std::set<std::filesystem::path> seen;
  Diagnostics errors;
  for (const std::string& file : files) {
    errors.attempt([&] {
      outlines.push_back(read_outline(file));
      std::error_code ignored;  // The file has just been read, so its path resolves.
      if (!seen.insert(std::filesystem::weakly_canonical(file, ignored)).second)
        reject(fmt::format("'{}' is given twice", file));
    });
  }
  errors.throw_if_any();
  std::ranges::sort(outlines, {}, wording_of);
  return outlines;
}

}  // namespace

Source translate(const std::vector<std::string>& files, OnError on_error) {
  Troubles troubles;
  Specification specification = read_specification(read_outlines(files), troubles);
  infer(specification, troubles);

  TermTranslator terms(specification);
  const Listing declarations = write_declarations(specification, terms, troubles);
  // Only code may use undeclared names. A "TBD" in the dictionary, or a typo in a property, must not become a
  // new variable.
  terms.tolerate_unknown_names(true);
  const Listing behaviour = write_behaviour(specification, terms, troubles);
  terms.tolerate_unknown_names(false);
  const Listing properties = write_properties(specification.properties, terms, troubles);
  if (on_error == OnError::Throw) troubles.throw_if_any();

  Listing all;
  for (const Mark& error : troubles.as_marks()) all.mark(error);
  all.append(declarations);
  all.append(write_additions(specification.dictionary, terms));
  all.append(behaviour);
  all.append(properties);
  return std::move(all).finish(files.front());
}

}  // namespace assay::word
