#pragma once

#include <optional>

#include "report/files/output_file.h"

/// Resolves the options whose file name may be left out.
namespace assay::cli {

/// The destination of an option such as `--html [OUT]`. It is the named file, standard output for "-", or by
/// default a file beside the input.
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
