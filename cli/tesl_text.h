#pragma once

#include "cli/job_kinds.h"
#include "cli/options.h"

/// What a TESL file says to its user.
namespace assay::cli {

/// Prints notices and writes their files.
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
  void (*write_)(std::string_view);
  std::vector<std::size_t> announced_;  // By job.
  std::string last_job_;
};

std::string describe_results(const jobs::TeslJob& job);
/// For the progress line.
std::string glimpse(const jobs::TeslJob& job);
bool has_bad_news(const tesl::Session& session);

}  // namespace assay::cli
