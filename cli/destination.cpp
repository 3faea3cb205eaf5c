#include "cli/destination.h"

#include "cli/terminal.h"

namespace assay::cli {

Destination::Destination(const std::optional<std::string>& named, const std::string& input,
                         const char* extension, const OutputKind& kind, bool force)
    : file_{named.value_or(""), kind, force} {
  if (file_.name.empty()) file_.name = std::filesystem::path(input).replace_extension(extension);
}

void Destination::require_writable(const std::vector<std::string>& needed) const {
  if (!is_standard_output()) OutputFile{file_.name, file_.kind, file_.force, needed}.require_writable();
}

void Destination::write(std::string_view text) const {
  if (is_standard_output()) {
    print(text);
  } else {
    note("wrote " + file_.write(text));
  }
}

}  // namespace assay::cli
