#include "kernel/frontends/languages/languages.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kernel/frontends/instrumented_model.h"
#include "kernel/frontends/jani/file_name.h"
#include "kernel/frontends/jani/parsed_model.h"
#include "kernel/frontends/prism/parsed_model.h"
#include "kernel/frontends/req/imports.h"
#include "kernel/frontends/req/parsed_model.h"
#include "kernel/frontends/word/translation.h"
#include "kernel/frontends/word/unread.h"
#include "kernel/support/checksum.h"
#include "kernel/support/option.h"
#include "kernel/support/text.h"

namespace assay::languages {
namespace {

std::string extension_of(const std::filesystem::path& file) { return lower_case(file.extension().string()); }

void reject_unsupported_format(const std::string& file) {
  struct UnsupportedFormat {
    const char* what;
    const char* hint;
  };
  static const std::map<std::string, UnsupportedFormat> formats{
      {".tesl", {"in TESL, which is no model", "`assay tesl` reads it"}},
      {".doc", {"in the old format of Word, which is not supported", "save it as .docx"}},
      {".docm", {"a document with macros, which is not supported", "save it as .docx"}},
      {".odt", {"in OpenDocument, which is not supported", "save it as .docx"}},
      {".xlsx", {"a workbook, which is not supported", "save the dictionary as \"CSV UTF-8\""}}};
  if (const auto found = formats.find(extension_of(file)); found != formats.end())
    reject(fmt::format("'{}' is {}", file, found->second.what), found->second.hint);
}

frontends::Input read_word_model(const std::vector<std::string>& word_files, word::OnError on_error) {
  frontends::Input input{word::translate(word_files, on_error)};
  // The translation of all files is in `input.model`. The imports only record the names of the other files.
  for (const std::string& part : std::span(word_files).subspan(1)) input.imports.push_back({part});
  return input;
}

frontends::Input read_text_model(const std::string& file, word::OnError on_error) {
  frontends::Input input{read_source(file)};
  check_no_ignored_content(input.model);
  if (!req::is_requirements_file(file)) return input;
  input.imports = req::read_imports(input.model, [&](const std::filesystem::path& imported) {
    reject_unsupported_format(imported.string());
    return is_word_file(imported) ? word::translate({imported.string()}, on_error) : read_source(imported);
  });
  return input;
}

}  // namespace

bool is_word_file(const std::filesystem::path& file) {
  return extension_of(file) == ".docx" || extension_of(file) == ".csv";
}

bool is_read_as_requirements(const Source& model) {
  return req::is_requirements_file(model.name) || is_word_file(model.name);
}

bool is_properties_file(const std::filesystem::path& file) {
  const std::string extension = extension_of(file);
  return extension == ".props" || extension == ".pctl" || extension == ".csl";
}

frontends::Input read_files(const std::vector<std::string>& files, frontends::Purpose purpose) {
  std::ranges::for_each(files, reject_unsupported_format);
  std::vector<std::string> word_files;
  std::vector<std::string> others;
  for (const std::string& file : files) (is_word_file(file) ? word_files : others).push_back(file);
  if (!word_files.empty() && !is_word_file(files.front())) {
    reject(fmt::format("'{}' cannot be added to the model '{}'", word_files.front(), files.front()),
           "name Word documents before their properties; in a .req model, write import \"FILE\";");
  }
  const std::span properties = std::span(others).subspan(word_files.empty() ? 1 : 0);
  if (properties.size() > 1)
    reject(fmt::format("one of '{}' and '{}' is an argument too many", properties[0], properties[1]),
           "a model takes one file of properties");

  const auto on_error = purpose == frontends::Purpose::Review ? word::OnError::Mark : word::OnError::Throw;
  frontends::Input input =
      word_files.empty() ? read_text_model(files.front(), on_error) : read_word_model(word_files, on_error);
  if (!properties.empty()) input.property_file = read_source(properties.front());
  input.purpose = purpose;
  return input;
}

std::vector<std::string> file_arguments(const frontends::Input& input) {
  std::vector<std::string> files{input.model.name};
  if (is_word_file(input.model.name)) {
    for (const Source& part : input.imports) files.push_back(part.name);
  }
  if (input.property_file) files.push_back(input.property_file->name);
  return files;
}

void check_no_ignored_content(const Source& model) {
  if (jani::is_jani_file(model.name)) jani::check_keys(model);
}

std::vector<Diagnostic> describe_ignored_content(const frontends::Input& input) {
  if (jani::is_jani_file(input.model.name)) return jani::find_warnings(input.model);
  std::vector<Diagnostic> notes;
  const auto add = [&](const Source& file) {
    if (extension_of(file.name) != ".docx") return;
    if (std::optional<Diagnostic> note = word::describe_unread(file.name)) notes.push_back(std::move(*note));
  };
  add(input.model);
  std::ranges::for_each(input.imports, add);
  return notes;
}

std::unique_ptr<frontends::ParsedModel> load_model(const frontends::Input& input) {
  if (jani::is_jani_file(input.model.name)) return jani::load_model(input);
  if (!is_read_as_requirements(input.model)) return prism::load_model(input);
  if (input.has_uniform_scheduler)
    reject(Option::Scheduler, fmt::format("{} uniform is for PRISM and JANI models", Option::Scheduler),
           "in this model, P=? and R=? already make each choice uniformly");
  return req::load_model(input);
}

std::string missing_property_hint(const frontends::Input& input) {
  return jani::is_jani_file(input.model.name)
             ? "add one to the \"properties\" of the model's file"
             : fmt::format("give a file of properties, or one such as {} 'P=? [ F<=100 x > 0 ]'",
                           Option::Property);
}

frontends::InstrumentedModel instrument(const frontends::Input& input, const std::string& component) {
  const std::unique_ptr<frontends::ParsedModel> parsed = load_model(input);
  std::vector<ir::Value> constants;
  for (const frontends::SweepAxis& axis : parsed->axes()) {
    if (axis.values.size() != 1)
      reject(fmt::format("this command takes one value for '{}', and no range", axis.name));
    constants.push_back(axis.values.front());
  }
  return parsed->instrument(constants, component);
}

frontends::InstrumentedModel instrument_script(frontends::Input input, const std::string& component,
                                               std::vector<Span> extra_properties) {
  if (!is_read_as_requirements(input.model))
    reject(fmt::format("'{}' is not a .req or Word model, which this command needs", input.model.name));
  input.purpose = frontends::Purpose::Argument;
  input.extra_properties = std::move(extra_properties);
  return instrument(input, component);
}

std::string default_safety_property(const frontends::Input& input) {
  return is_read_as_requirements(input.model) ? "G !fault" : R"(G !"deadlock")";
}

std::string digest_of_files(const frontends::Input& input) {
  std::string digests = digest(input.model.text) + digest(input.property_file.value_or(Source{}).text);
  for (const Source& imported : input.imports) digests += digest(imported.text);
  return digest(digests);
}

}  // namespace assay::languages
