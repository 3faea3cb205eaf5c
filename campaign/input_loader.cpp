#include "campaign/input_loader.h"

#include <fmt/format.h>

#include "campaign/option_validation.h"
#include "kernel/frontends/languages/languages.h"
#include "kernel/frontends/word/review_marks.h"

namespace assay::campaign {

frontends::Input load_input(const InputOptions& options, MessageSink& messages, frontends::Purpose purpose) {
  validate(options);
  StringList files{options.model};
  files.insert(files.end(), options.word_files.begin(), options.word_files.end());
  if (options.property_file) files.push_back(*options.property_file);
  frontends::Input input = languages::read_files(files, purpose);
  report_input_warnings(input, messages);
  input.properties = options.properties;
  input.property_names = options.names;
  input.constants = options.constants;
  return input;
}

frontends::Input translate_word_files(const StringList& files) {
  for (const std::string& file : files) {
    if (!languages::is_word_file(file))
      reject(fmt::format("'{}' is neither a .docx nor a .csv file", file), "save it as one of those");
  }
  frontends::Input input = languages::read_files(files);
  if (input.model.text.empty()) reject(fmt::format("there is no model in '{}'", input.model.name));
  return input;
}

void report_ignored_content(const frontends::Input& input, MessageSink& messages) {
  constexpr std::size_t max_shown = 5;
  std::size_t warnings = 0;
  for (const Diagnostic& part : languages::describe_ignored_content(input)) {
    if (part.severity != "warning" || ++warnings <= max_shown) messages.report(part);
  }
  if (warnings > max_shown) messages.warn(fmt::format("{} more of the same kind", warnings - max_shown));
}

void report_input_warnings(const frontends::Input& input, MessageSink& messages) {
  report_ignored_content(input, messages);
  constexpr std::size_t max_shown = 10;
  std::size_t count = 0;
  const auto report_marks = [&](const Source& source) {
    for (const Diagnostic& mark : word::unwaived_marks(source)) {
      if (++count <= max_shown) messages.report(mark);
    }
  };
  report_marks(input.model);
  for (const Source& imported : input.imports) report_marks(imported);
  if (count > max_shown)
    messages.warn(fmt::format("{} more to review, which `assay lint` lists", count - max_shown));
}

}  // namespace assay::campaign
