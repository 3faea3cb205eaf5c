#pragma once

#include <filesystem>

#include "cli/options.h"
#include "report/text/job_kinds.h"

namespace assay::cli {

/// Prints the notices of TESL files, and writes their files.
class TeslOutputPrinter {
 public:
  /// Throws InputError if there is no such folder.
  explicit TeslOutputPrinter(const SessionOptions& options);

  /// The names of a job's files begin with its own, if it has one.
  void print_notice(const tesl::TeslNotice& notice, const std::string& job = {});
  /// Announces what is new in its TESL jobs.
  void print_new_notices(const coordinator::Campaign& campaign);

 private:
  void save(const tesl::TeslNotice& notice, const std::string& job) const;

  std::filesystem::path folder_;
  bool force_;
  void (*write_)(std::string_view);
  std::vector<std::size_t> printed_counts_;  // By job.
  std::string last_job_;
};

}  // namespace assay::cli
