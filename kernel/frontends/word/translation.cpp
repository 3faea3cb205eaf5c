#include "kernel/frontends/word/translation.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/frontends/word/behaviour.h"
#include "kernel/frontends/word/declarations.h"
#include "kernel/frontends/word/inference.h"
#include "kernel/frontends/word/properties.h"

namespace assay::word {
namespace {

std::vector<std::string_view> content_sort_key(const DocumentOutline& outline) {
  std::vector<std::string_view> texts;
  for (const TemplateField& field : outline.fields) {
    if (field.key != Keyword::Prose && !field.lines.empty()) texts.emplace_back(field.lines.front().text);
  }
  for (const DictionaryTable& table : outline.dictionaries) {
    for (const DictionaryTable::Row& row : table.rows)
      texts.insert(texts.end(), row.cells.begin(), row.cells.end());
  }
  return texts;
}

/// Sorts the outlines by content. The order of declarations determines the random draws, which must not
/// depend on the order of the files.
std::vector<DocumentOutline> read_outlines(const std::vector<std::string>& files) {
  std::vector<DocumentOutline> outlines;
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
  std::ranges::sort(outlines, {}, content_sort_key);
  return outlines;
}

}  // namespace

Source translate(const std::vector<std::string>& files, OnError on_error) {
  TranslationErrors errors;
  WordSpecification specification = read_specification(read_outlines(files), errors);
  infer_implicit_parts(specification, errors);

  TermTranslator terms(specification);
  const ReqListing declarations = write_declarations(specification, terms, errors);
  // Only code may use undeclared names. A "TBD" in the dictionary, or a typo in a property, must not become a
  // new variable.
  terms.allow_undeclared_names(true);
  const ReqListing behaviour = write_behaviour(specification, terms, errors);
  terms.allow_undeclared_names(false);
  const ReqListing properties = write_properties(specification.properties, terms, errors);
  if (on_error == OnError::Throw) errors.throw_if_any();

  ReqListing all;
  for (const ReviewMark& error : errors.as_marks()) all.mark(error);
  all.append(declarations);
  all.append(write_implicit_declarations(specification.dictionary, terms));
  all.append(behaviour);
  all.append(properties);
  return std::move(all).finish(files.front());
}

}  // namespace assay::word
