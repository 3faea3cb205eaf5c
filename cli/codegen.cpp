// `assay codegen` writes a model as C source files.

#include "kernel/requirements/codegen/codegen.h"
#include "campaign/input_loader.h"
#include "cli/commands.h"
#include "kernel/frontends/input_files.h"
#include "kernel/frontends/languages/languages.h"
#include "report/files/output_file.h"

namespace assay::cli {

ExitStatus run_codegen_command(const CodegenCommand& command) {
  namespace fs = std::filesystem;
  const frontends::Input input = campaign::load_input(command.input, terminal_messages());
  const std::vector<Source> files =
      codegen::write_c(languages::instrument_script(input, command.component.value_or("")),
                       command.component.value_or(fs::path(command.input.model).stem()));
  const fs::path folder = command.folder.value_or("");
  std::error_code ignored;  // If this fails, the check of the files below reports it.
  fs::create_directories(folder, ignored);
  const auto output_for = [&](const Source& file) {
    return report::OutputFile{folder / file.name, report::outputs::c_code, command.force,
                              file_names_of(input)};
  };
  for (const Source& file : files) output_for(file).require_writable(file.text);
  for (const Source& file : files) note("wrote " + output_for(file).write(file.text, warn));
  return ExitStatus::Done;
}

}  // namespace assay::cli
