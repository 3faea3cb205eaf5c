#include "kernel/codegen/codegen.h"
#include "cli/check_options.h"
#include "cli/commands.h"
#include "cli/output_file.h"
#include "cli/words/job_kinds.h"
#include "kernel/languages/languages.h"

namespace assay::cli {

Exit generate_code(const CodegenCommand& command) {
  namespace fs = std::filesystem;
  const front::Input input = read_input(command.subject);
  const std::vector<Source> files =
      codegen::write_c(languages::dissect_script(input, command.component.value_or("")),
                       command.component.value_or(fs::path(command.subject.model).stem()));
  const fs::path folder = command.folder.value_or("");
  std::error_code ignored;  // The files will say what is wrong.
  fs::create_directories(folder, ignored);
  const auto output_for = [&](const Source& file) {
    return OutputFile{folder / file.name, outputs::c_code, command.force, files_of(input)};
  };
  for (const Source& file : files) output_for(file).require_writable(file.text);
  for (const Source& file : files) note("wrote " + output_for(file).write(file.text));
  return Exit::Done;
}

}  // namespace assay::cli
