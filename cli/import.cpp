// `assay import` translates Word documents to .req text, or writes the Word template.

#include <fmt/format.h>

#include "campaign/input_loader.h"
#include "cli/commands.h"
#include "kernel/frontends/word/template.h"
#include "kernel/support/text.h"
#include "report/files/output_file.h"

namespace assay::cli {
namespace {

namespace fs = std::filesystem;

void save(const report::OutputFile& file, std::string_view bytes) {
  file.require_writable(bytes);
  file.write(bytes, warn);
}

void write_template(const ImportCommand& command) {
  StringList names = command.files;
  if (command.output.file) names.push_back(*command.output.file);
  if (names.size() > 1) reject("--template writes one file, and reads none");
  const std::string path = names.empty() ? "template.docx" : names.front();
  if (lower_case(fs::path(path).extension().string()) != ".docx")
    reject(fmt::format("the template is a Word document, but '{}' does not end in .docx", path));
  save({path, report::outputs::word_template, command.output.force}, word::template_document());
  note(fmt::format("wrote {}", path));
}

void write_translation(const ImportCommand& command) {
  const std::optional<std::string>& out = command.output.file;
  if (command.files.empty())
    reject("`assay import` needs the files to read, or --template", "see `assay import --help`");
  const frontends::Input input = campaign::translate_word_files(command.files);
  if (out) {
    save({*out, report::outputs::translation, command.output.force, command.files}, input.model.text);
  } else {
    print(input.model.text);
  }
  campaign::report_input_warnings(input, terminal_messages());
}

}  // namespace

ExitStatus run_import_command(const ImportCommand& command) {
  if (command.wants_template) {
    write_template(command);
  } else {
    write_translation(command);
  }
  return ExitStatus::Done;
}

}  // namespace assay::cli
