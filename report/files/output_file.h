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

/// A file that a command writes. It replaces only an earlier output of the same kind. With `force` it
/// replaces any file, except a protected file or a campaign that has a journal.
struct OutputFile {
  std::string name;
  const OutputKind& kind;
  bool force = false;
  std::vector<std::string> protected_files;  ///< The command's inputs, and its other outputs.

  /// Call this before the work starts. It throws InputError unless `write` could use this name.
  void require_writable(std::string_view text = {}) const;
  bool is_writable(std::string_view text) const;

  /// Returns the name that was used. If `name` may not be replaced, this warns and uses the next numbered
  /// name. A crash leaves either the old file or the complete new one. Throws MachineError.
  std::string write(std::string_view text, const WarningSink& warn) const;
};

}  // namespace assay::report
