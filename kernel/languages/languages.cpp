#include "kernel/languages/languages.h"

#include <fmt/core.h>

#include <map>

#include "kernel/base/checksum.h"
#include "kernel/base/text.h"
#include "kernel/front/prism/document.h"
#include "kernel/front/requirements/document.h"
#include "kernel/front/requirements/imports.h"

namespace assay::languages {
namespace {

void refuse_other_languages(const std::filesystem::path& model) {
  static const std::map<std::string, const char*> languages{{".jani", "JANI"}, {".docx", "Word"}};
  if (lower_case(model.extension().string()) == ".tesl")
    reject(fmt::format("'{}' is in TESL, which is no model", model.string()), "`assay tesl` reads it");
  const auto language = languages.find(lower_case(model.extension().string()));
  if (language == languages.end()) return;
  reject(fmt::format("'{}' is in {}, which is not supported", model.string(), language->second),
         "assay reads the PRISM language and .req files");
}

}  // namespace

front::Input read_files(const std::filesystem::path& model, const std::optional<std::string>& properties) {
  refuse_other_languages(model);
  front::Input input{read_source(model)};
  if (requirements::is_requirements_file(model)) input.imports = requirements::read_imports(input.model);
  if (properties) input.property_file = read_source(*properties);
  return input;
}

std::unique_ptr<front::Document> read_document(const front::Input& input) {
  return requirements::is_requirements_file(input.model.name) ? requirements::read_document(input)
                                                              : prism::read_document(input);
}

std::string never_stuck(const front::Input& input) {
  return requirements::is_requirements_file(input.model.name) ? "G !fault" : R"(G !"deadlock")";
}

std::string digest_of_files(const front::Input& input) {
  std::string digests = digest(input.model.text) + digest(input.property_file.value_or(Source{}).text);
  for (const Source& imported : input.imports) digests += digest(imported.text);
  return digest(digests);
}

}  // namespace assay::languages
