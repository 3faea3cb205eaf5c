#pragma once

#include <filesystem>

#include "cli/options.h"
#include "cli/words/job_kinds.h"

namespace assay::cli {

/// Prints the notices of TESL files, and writes their files.
class Herald {
 public:
  /// Throws InputError if there is no such folder.
  explicit Herald(const SittingOptions& options);

  /// The names of a job's files begin with its own, if it has one.
  void announce(const tesl::Notice& notice, const std::string& job = {});
  /// Announces what is new in its TESL jobs.
  void follow(const coordinator::Campaign& campaign);

 private:
  void save(const tesl::Notice& notice, const std::string& job) const;

  std::filesystem::path folder_;
  bool force_;
  void (*write_)(std::string_view);
  std::vector<std::size_t> announced_;  // By job.
  std::string last_job_;
};

}  // namespace assay::cli
