#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

#include <filesystem>
#include <optional>
#include <vector>

#include "kernel/support/stopwatch.h"
#include "storage/posix_file.h"
#include "storage/snapshot.h"

/// Keeps a campaign on disk, as a snapshot and a write-ahead log: FILE.h5 and, while the campaign runs or
/// after a crash, FILE.h5.journal.
///
/// The journal is authoritative. It starts with a copy of the result file, followed by all later leases and
/// results. Both files are replaced atomically. The only change in place is appending to the journal.
namespace assay::storage {

/// What `load` has read from the two files.
struct StoredCampaign {
  Snapshot snapshot;
  std::vector<Bytes> entries;  ///< The journal entries after the snapshot.
  bool is_result_file_damaged = false;
  bool is_journal_damaged = false;  ///< Intact entries followed the damage, and have been dropped with it.
};

/// Returns nullopt if neither file exists. It is safe to call while the campaign runs. If the result file is
/// damaged and the journal is intact, the journal is used. Otherwise it throws InputError if a file is of the
/// wrong type, damaged, or from a newer release.
std::optional<StoredCampaign> load(const std::filesystem::path& result_file);

/// Whether `load` would find anything.
bool exists(const std::filesystem::path& result_file);
/// Whether the result file has a journal that is not empty.
bool has_journal(const std::filesystem::path& result_file);
/// This function and the next recognize a file by its first bytes. A path with a journal also counts as a
/// result file, even if that file is damaged or missing.
bool is_result_file(const std::filesystem::path& path);
bool is_journal(const std::filesystem::path& path);
bool is_being_written(const std::filesystem::path& result_file);

/// Writes a campaign's files, and holds the exclusive lock on them. After it throws MachineError, the
/// campaign can still be resumed from the files.
///
/// A sync may take seconds on a shared file system. So syncs and snapshots run on threads of their own, and
/// their errors are thrown by the next call of `wait_for_snapshot`.
class CampaignStore {
 public:
  /// Takes the lock, and changes the contents of neither file. Throws InputError if the files cannot be
  /// written or another campaign holds the lock. If the holder seems to be dead, this calls `on_waiting`, and
  /// waits a few minutes for the file system to release the lock.
  explicit CampaignStore(
      const std::filesystem::path& result_file, const std::function<void()>& on_waiting = [] {});
  CampaignStore(const CampaignStore&) = delete;
  CampaignStore& operator=(const CampaignStore&) = delete;
  ~CampaignStore();

  const std::filesystem::path& path() const { return path_; }

  /// Starts to write the result file, and a new journal that begins with a copy of it. No other snapshot
  /// may be in progress.
  void start_snapshot(Snapshot snapshot);
  /// Returns whether no snapshot is in progress any more.
  bool wait_for_snapshot(Seconds timeout);
  /// The processor time that the last finished snapshot took.
  Seconds snapshot_cost() const { return snapshot_cost_; }

  /// Once the first snapshot has finished, the entry survives a crash of the process at once, and a crash
  /// of the machine after about a second.
  void append(ByteView entry);
  /// Whether the journal's entries have become larger than the snapshot that would replace them.
  bool needs_compaction() const;

  /// Writes the result file and empties the journal. A snapshot may still follow.
  void close(const Snapshot& snapshot);
  /// Empties the journal, so that another campaign can use the files.
  void discard_journal();

 private:
  void write_result_file(ByteView image) const;
  void write_snapshot(const Snapshot& snapshot);
  void replace_journal(ByteView image);
  void sync_until(const std::stop_token& stop);

  std::filesystem::path path_;
  std::atomic<std::size_t> snapshot_bytes_ = 0;
  std::size_t entry_bytes_ = 0;
  Seconds snapshot_cost_{0};
  std::atomic<bool> is_closing_ = false;

  std::mutex mutex_;  // Guards the members from `journal_` to `sync_error_`. It is never held during a sync.
  std::shared_ptr<PosixFile> journal_;
  // The journal begins with a snapshot that this object wrote, so entries may be appended to it.
  bool is_journal_current_ = false;
  // The entries that arrive while a snapshot is written. They wait here until the next journal can take them.
  std::optional<std::vector<Bytes>> backlog_;
  std::shared_ptr<PosixFile> next_journal_;
  bool needs_sync_ = false;
  std::exception_ptr sync_error_;

  // These are declared last, so that the members that their threads use outlive them.
  std::future<Seconds> writing_;
  std::jthread syncer_;
};

}  // namespace assay::storage
