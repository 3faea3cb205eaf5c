#include "cli/output_destination.h"

#include "cli/terminal.h"

namespace assay::cli {

OutputDestination::OutputDestination(const std::optional<std::string>& named, const std::string& input,
                                     const char* extension, const report::OutputKind& kind, bool force)
    : file_{named.value_or(""), kind, force} {
  if (file_.name.empty()) file_.name = std::filesystem::path(input).replace_extension(extension);
}

void OutputDestination::require_writable(const std::vector<std::string>& protected_files) const {
  if (!is_standard_output())
    report::OutputFile{file_.name, file_.kind, file_.force, protected_files}.require_writable();
}

void OutputDestination::write(std::string_view text) const {
  if (is_standard_output()) {
    print(text);
  } else {
    note("wrote " + file_.write(text, warn));
  }
}

}  // namespace assay::cli
