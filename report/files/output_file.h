#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "report/files/output_kinds.h"

/// Writes files so that neither a user's own file nor a campaign is ever lost.
namespace assay::report {

/// Receives a warning for the user: one sentence, without a prefix or a line break.
using WarningSink = std::function<void(std::string_view)>;

/// A file that a command writes. It replaces only a file of its own kind, or with `force` any that is not
/// needed.
struct OutputFile {
  std::string name;
  const OutputKind& kind;
  bool force = false;
  std::vector<std::string> protected_files;  ///< The command's inputs, and its other outputs.

  /// For before the work starts. Throws InputError unless `write` could use this name.
  void require_writable(std::string_view text = {}) const;
  bool is_writable(std::string_view text) const;

  /// Returns the name that it has used: if its own is taken, it warns and takes the next. A crash leaves the
  /// old file or all of the new one. Throws MachineError.
  std::string write(std::string_view text, const WarningSink& warn) const;
};

}  // namespace assay::report
