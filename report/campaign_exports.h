#pragma once

#include "coordinator/campaign.h"
#include "report/files/export_options.h"

namespace assay::report {

/// The counterexamples, graphs and suites that a campaign writes when it ends.
class CampaignExports {
 public:
  /// Throws InputError if a file that is named could not be written. `protected_files` must not be
  /// overwritten.
  CampaignExports(const coordinator::Campaign& campaign, ExportOptions options,
                  std::vector<std::string> protected_files);

  /// Goes on past a file that cannot be written, and returns whether all could. The second of a kind goes to
  /// NAME-2.csv, and so on, or to a later name if that is taken.
  bool write();
  /// Where each went, for standard error.
  const std::string& messages() const { return messages_; }

 private:
  class FileSeries;

  const coordinator::Campaign& campaign_;
  ExportOptions options_;
  std::vector<std::string> protected_files_;
  std::string messages_;
  bool has_failed_ = false;
};

/// Those of `assay resume` that ask for the same files.
std::vector<std::string> resume_arguments(const ExportOptions& options);

}  // namespace assay::report
