#pragma once

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <functional>
#include <mutex>
#include <thread>

#include "kernel/support/parallel/checkpoint_store.h"

/// Keeps the checkpoints of unfinished units beside the result file, in FILE.h5.checkpoints. Each worker
/// writes its own files there, in the format of the journal. A unit has a folder that is named by a digest of
/// its name and of the build, because another build may number the same states differently.
namespace assay::storage {

std::filesystem::path checkpoint_folder_of(const std::filesystem::path& result_file);
/// Removes only what a CheckpointFolder has put there.
void remove_checkpoints(const std::filesystem::path& result_file);

/// A CheckpointStore on disk. Writes are queued, and a background thread performs them.
class CheckpointFolder final : public CheckpointStore {
 public:
  /// Callbacks, which are called on the writer thread. `on_kept` is called for each commit that reports
  /// progress.
  struct Events {
    std::function<void(const KeptWork&)> on_kept;
    std::function<void(const std::string&)> on_error;  ///< Nothing more is written after an error.
  };

  explicit CheckpointFolder(Events events) : events_(std::move(events)) {}

  /// Until this is called, the store is empty and takes no checkpoints. The folder is made when it is first
  /// needed.
  void open(const std::filesystem::path& folder);

  std::vector<std::string> files_of(const std::string& unit) const override;
  std::unique_ptr<Reader> read(const std::string& unit, const std::string& file) const override;
  /// No checkpoint is due while earlier records are being written, or after an error.
  bool is_due(Seconds elapsed) const override;
  void append(const std::string& unit, const std::string& file, WordBuffer record) override;
  void commit(const std::string& unit, const std::string& file, std::optional<KeptWork> kept) override;
  void discard(const std::string& unit) override;

 private:
  struct Write {
    std::filesystem::path file;
    std::optional<WordBuffer> record;  // If there is no record, the entry is a commit, which syncs the file.
    std::optional<KeptWork> kept;
  };

  std::filesystem::path folder_of(const std::string& unit) const;
  void enqueue(Write write);
  void start_thread();
  void write_until(const std::stop_token& stop);

  Events events_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::filesystem::path folder_;
  std::deque<Write> queue_;  // A write stays in it until it is done.
  std::size_t queued_words_ = 0;
  std::deque<std::pair<Stopwatch, std::filesystem::path>> discarded_;
  bool has_failed_ = false;
  std::jthread writer_;  // Declared last, so that the members that it uses outlive it.
};

}  // namespace assay::storage
