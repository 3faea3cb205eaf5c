#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "storage/posix_file.h"
#include "storage/snapshot.h"

/// Keeps a campaign on disk, as a checkpoint and a write-ahead log: FILE.h5 and, while the campaign runs or
/// after a crash, FILE.h5.journal.
///
/// The journal is authoritative. It starts with a copy of the result file, followed by all later leases and
/// results. Both files are replaced atomically. The only change in place is appending to the journal.
namespace assay::storage {

struct StoredCampaign {
  Snapshot snapshot;
  std::vector<Bytes> entries;  ///< The journal entries after the snapshot.
  bool is_result_file_damaged = false;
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
class CampaignStore {
 public:
  /// Takes the lock, and changes the contents of neither file. Throws InputError if the files cannot be
  /// written or another campaign holds the lock.
  explicit CampaignStore(const std::filesystem::path& result_file);
  CampaignStore(const CampaignStore&) = delete;
  CampaignStore& operator=(const CampaignStore&) = delete;
  ~CampaignStore();

  /// Writes the result file, and starts a new journal with a copy of it.
  void checkpoint(const Snapshot& snapshot);
  /// The entry survives a crash of the process at once, and a crash of the machine after `sync`.
  void append(ByteView entry);
  void sync() { journal_.sync(); }
  /// Whether the journal's entries have become larger than the snapshot that would replace them.
  bool needs_compaction() const;

  /// Writes the final result file and empties the journal.
  void close(const Snapshot& snapshot);
  /// Empties the journal, so that another campaign can use the files.
  void discard_journal() { journal_.clear(); }

 private:
  void publish(ByteView image) const;

  std::filesystem::path path_;
  PosixFile journal_;
  std::size_t snapshot_bytes_ = 0;
  std::size_t entry_bytes_ = 0;
};

}  // namespace assay::storage
