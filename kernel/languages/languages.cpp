#include "kernel/languages/languages.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kernel/base/checksum.h"
#include "kernel/base/text.h"
#include "kernel/front/anatomy.h"
#include "kernel/front/jani/document.h"
#include "kernel/front/prism/document.h"
#include "kernel/front/requirements/document.h"
#include "kernel/front/requirements/imports.h"
#include "kernel/front/word/translation.h"
#include "kernel/front/word/unread.h"

namespace assay::languages {
namespace {

std::string extension_of(const std::filesystem::path& file) { return lower_case(file.extension().string()); }

void refuse_other_formats(const std::string& file) {
  struct Refusal {
    const char* what;
    const char* hint;
  };
  static const std::map<std::string, Refusal> refusals{
      {".tesl", {"in TESL, which is no model", "`assay tesl` reads it"}},
      {".doc", {"in the old format of Word, which is not supported", "save it as .docx"}},
      {".docm", {"a document with macros, which is not supported", "save it as .docx"}},
      {".odt", {"in OpenDocument, which is not supported", "save it as .docx"}},
      {".xlsx", {"a workbook, which is not supported", "save the dictionary as \"CSV UTF-8\""}}};
  if (const auto found = refusals.find(extension_of(file)); found != refusals.end())
    reject(fmt::format("'{}' is {}", file, found->second.what), found->second.hint);
}

bool is_jani(const Source& model) { return extension_of(model.name) == ".jani"; }

front::Input read_word_model(const std::vector<std::string>& parts, word::OnError on_error) {
  front::Input input{word::translate(parts, on_error)};
  // The translation of all files is in `input.model`. The imports only record the names of the other files.
  for (const std::string& part : std::span(parts).subspan(1)) input.imports.push_back({part});
  return input;
}

front::Input read_text_model(const std::string& file, word::OnError on_error) {
  front::Input input{read_source(file)};
  check_is_read_whole(input.model);
  if (!requirements::is_requirements_file(file)) return input;
  input.imports = requirements::read_imports(input.model, [&](const std::filesystem::path& imported) {
    refuse_other_formats(imported.string());
    return is_word_part(imported) ? word::translate({imported.string()}, on_error) : read_source(imported);
  });
  return input;
}

}  // namespace

bool is_word_part(const std::filesystem::path& file) {
  return extension_of(file) == ".docx" || extension_of(file) == ".csv";
}

bool is_read_as_requirements(const Source& model) {
  return requirements::is_requirements_file(model.name) || is_word_part(model.name);
}

bool is_properties_file(const std::filesystem::path& file) {
  const std::string extension = extension_of(file);
  return extension == ".props" || extension == ".pctl" || extension == ".csl";
}

front::Input read_files(const std::vector<std::string>& files, front::Purpose purpose) {
  std::ranges::for_each(files, refuse_other_formats);
  std::vector<std::string> parts;
  std::vector<std::string> others;
  for (const std::string& file : files) (is_word_part(file) ? parts : others).push_back(file);
  if (!parts.empty() && !is_word_part(files.front())) {
    reject(fmt::format("'{}' cannot be added to the model '{}'", parts.front(), files.front()),
           "name Word documents before their properties; in a .req model, write import \"FILE\";");
  }
  const std::span properties = std::span(others).subspan(parts.empty() ? 1 : 0);
  if (properties.size() > 1)
    reject(fmt::format("one of '{}' and '{}' is an argument too many", properties[0], properties[1]),
           "a model takes one file of properties");

  const auto on_error = purpose == front::Purpose::Review ? word::OnError::Mark : word::OnError::Throw;
  front::Input input =
      parts.empty() ? read_text_model(files.front(), on_error) : read_word_model(parts, on_error);
  if (!properties.empty()) input.property_file = read_source(properties.front());
  input.purpose = purpose;
  return input;
}

std::vector<std::string> files_named(const front::Input& input) {
  std::vector<std::string> files{input.model.name};
  if (is_word_part(input.model.name)) {
    for (const Source& part : input.imports) files.push_back(part.name);
  }
  if (input.property_file) files.push_back(input.property_file->name);
  return files;
}

void check_is_read_whole(const Source& model) {
  if (is_jani(model)) jani::check_keys(model);
}

std::vector<Diagnostic> unread_parts(const front::Input& input) {
  if (is_jani(input.model)) return jani::warnings_about(input.model);
  std::vector<Diagnostic> notes;
  const auto add = [&](const Source& file) {
    if (extension_of(file.name) != ".docx") return;
    if (std::optional<Diagnostic> note = word::describe_unread(file.name)) notes.push_back(std::move(*note));
  };
  add(input.model);
  std::ranges::for_each(input.imports, add);
  return notes;
}

std::unique_ptr<front::Document> read_document(const front::Input& input) {
  if (is_jani(input.model)) return jani::read_document(input);
  return is_read_as_requirements(input.model) ? requirements::read_document(input)
                                              : prism::read_document(input);
}

std::string how_to_add_a_property(const front::Input& input) {
  return is_jani(input.model) ? "add one to the \"properties\" of the model's file"
                              : "give a file of properties, or one such as --property 'P=? [ F<=100 x > 0 ]'";
}

front::Anatomy dissect(const front::Input& input, const std::string& component) {
  const std::unique_ptr<front::Document> document = read_document(input);
  std::vector<ir::Value> constants;
  for (const front::Axis& axis : document->axes()) {
    if (axis.values.size() != 1)
      reject(fmt::format("this command takes one value for '{}', and no range", axis.name));
    constants.push_back(axis.values.front());
  }
  return document->dissect(constants, component);
}

front::Anatomy dissect_script(front::Input input, const std::string& component, std::vector<Span> clauses) {
  if (!is_read_as_requirements(input.model))
    reject(fmt::format("'{}' is not a .req or Word model, which this command needs", input.model.name));
  input.purpose = front::Purpose::Argument;
  input.clauses = std::move(clauses);
  return dissect(input, component);
}

std::string never_stuck(const front::Input& input) {
  return is_read_as_requirements(input.model) ? "G !fault" : R"(G !"deadlock")";
}

std::string digest_of_files(const front::Input& input) {
  std::string digests = digest(input.model.text) + digest(input.property_file.value_or(Source{}).text);
  for (const Source& imported : input.imports) digests += digest(imported.text);
  return digest(digests);
}

}  // namespace assay::languages
