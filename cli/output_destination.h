#pragma once

#include <optional>

#include "report/files/output_file.h"

namespace assay::cli {

/// Where an option such as `--html [OUT]` sends its text: to the file named, to standard output for "-", or
/// else beside the input.
class OutputDestination {
 public:
  OutputDestination(const std::optional<std::string>& named, const std::string& input, const char* extension,
                    const report::OutputKind& kind, bool force);

  bool is_standard_output() const { return file_.name == "-"; }
  const std::string& file() const { return file_.name; }

  /// Throws InputError.
  void require_writable(const std::vector<std::string>& protected_files) const;
  /// Throws MachineError.
  void write(std::string_view text) const;

 private:
  report::OutputFile file_;
};

}  // namespace assay::cli
