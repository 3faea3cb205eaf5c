#pragma once

#include "cli/options.h"
#include "coordinator/campaign.h"

namespace assay::cli {

/// The counterexamples, graphs and suites that a campaign writes when it ends.
class CampaignExports {
 public:
  /// Throws InputError if a file that is named could not be written. `needed` are other files to keep off.
  CampaignExports(const coordinator::Campaign& campaign, ExportOptions options, StringList protected_files);

  /// Goes on past a file that cannot be written, and returns whether all could. The second of a kind goes to
  /// NAME-2.csv, and so on, or to a later name if that is taken.
  bool write();
  /// Where each went, for standard error.
  const std::string& messages() const { return messages_; }

 private:
  class FileSeries;

  const coordinator::Campaign& campaign_;
  ExportOptions options_;
  StringList protected_files_;
  std::string messages_;
  bool has_failed_ = false;
};

/// Those of `assay resume` that ask for the same files.
StringList resume_arguments(const ExportOptions& options);

}  // namespace assay::cli
