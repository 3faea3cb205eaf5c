#pragma once

#include <map>
#include <mutex>

#include "kernel/job.h"

/// Runs a job in a group of workers that are threads of this process.
namespace assay::test {

/// Takes a checkpoint whenever it is asked, and can stop taking records as a killed process would.
class CheckpointsInMemory final : public CheckpointStore {
 public:
  /// Once this many more records have been appended, all further ones are lost and the work is cancelled.
  void die_after(std::size_t records) {
    records_left_ = records;
    is_dead_ = false;
  }
  const std::atomic<bool>& is_dead() const { return is_dead_; }

  std::vector<std::string> files_of(const std::string& unit) const override;
  std::unique_ptr<Reader> read(const std::string& unit, const std::string& file) const override;
  bool is_due(Seconds) const override { return true; }
  void append(const std::string& unit, const std::string& file, WordBuffer record) override;
  void commit(const std::string&, const std::string&, std::optional<KeptWork>) override {}
  void discard(const std::string&) override {}

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::map<std::string, std::vector<std::shared_ptr<WordBuffer>>>> units_;
  std::size_t records_left_ = SIZE_MAX;
  std::atomic<bool> is_dead_ = false;
};

struct GroupSettings {
  unsigned members = 1, threads = 1;
  CheckpointsInMemory* checkpoints = nullptr;
};

/// Works until the job is finished, or the checkpoints have died. Returns the words that each member has
/// received.
std::vector<std::uint64_t> work_in_group(Job& job, const GroupSettings& settings);

}  // namespace assay::test
