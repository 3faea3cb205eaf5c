#pragma once

#include <filesystem>
#include <functional>

#include "coordinator/campaign.h"
#include "report/files/export_options.h"

/// Delivers the output that jobs produce before they finish.
namespace assay::report {

/// Passes on the notices that jobs produce while they run, such as the output of a TESL file. Text goes to a
/// sink, and files are saved.
class NoticeWriter {
 public:
  using Sink = std::function<void(std::string_view)>;

  /// `messages` gets the warnings and the names of saved files. Throws InputError if the folder for the files
  /// does not exist.
  NoticeWriter(const ExportOptions& options, Sink output, Sink messages);

  /// The names of a job's files begin with the job's name, if it has one.
  void write(const Notice& notice, const std::string& job = {});
  /// Writes the campaign's notices that have not been written yet. Returns whether there were any.
  bool write_new(const coordinator::Campaign& campaign);

 private:
  void save(const Notice& notice, const std::string& job) const;
  void warn(std::string_view warning) const;

  std::filesystem::path folder_;
  bool force_;
  Sink output_, messages_;
  std::vector<std::size_t> written_counts_;  // Indexed by job.
  std::string last_job_;
};

}  // namespace assay::report
