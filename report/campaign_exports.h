#pragma once

#include "coordinator/campaign.h"
#include "report/files/export_options.h"

/// Writes the files that --csv, --vcd, --dot and --out ask for.
namespace assay::report {

/// The counterexamples, graphs and suites that a campaign writes when it ends.
class CampaignExports {
 public:
  /// Throws InputError if a file that is named could not be written. `protected_files` must not be
  /// overwritten.
  CampaignExports(const coordinator::Campaign& campaign, ExportOptions options,
                  std::vector<std::string> protected_files);

  /// Writes as many files as it can, and returns whether it wrote all. The second file of a kind is called
  /// NAME-2.csv, and so on. A name that is taken is skipped.
  bool write();
  /// Returns the messages that say where each file went, for standard error.
  const std::string& messages() const { return messages_; }

 private:
  class FileSeries;

  const coordinator::Campaign& campaign_;
  ExportOptions options_;
  std::vector<std::string> protected_files_;
  std::string messages_;
  bool has_failed_ = false;
};

/// Returns the arguments of `assay resume` that ask for the same files.
std::vector<std::string> resume_arguments(const ExportOptions& options);

}  // namespace assay::report
