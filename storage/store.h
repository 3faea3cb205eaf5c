#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "storage/file.h"
#include "storage/snapshot.h"

/// A campaign on disk: FILE.h5 and, while it runs or after a crash, FILE.h5.journal.
///
/// The journal is the truth. It begins with a copy of the result file and goes on with all that has
/// happened since. Neither is ever changed in place, except by appending to the journal.
namespace assay::storage {

struct Stored {
  Snapshot snapshot;
  std::vector<Bytes> entries;  ///< Since the snapshot.
  bool is_result_file_damaged = false;
};

/// Nothing if neither file is there. Safe while a campaign runs.
/// A sound journal stands in for a damaged result file. Otherwise, throws InputError if one is foreign,
/// damaged or from a newer release.
std::optional<Stored> load(const std::filesystem::path& result_file);

/// Whether `load` would find anything.
bool exists(const std::filesystem::path& result_file);
/// Whether a journal that is not empty lies beside it.
bool has_journal(const std::filesystem::path& result_file);
/// By its first bytes, as is the next. A file with a journal is one too, whatever has become of it.
bool is_result_file(const std::filesystem::path& path);
bool is_journal(const std::filesystem::path& path);
bool is_being_written(const std::filesystem::path& result_file);

/// The sole right to write a campaign's files. After a MachineError from it, they still resume.
class Store {
 public:
  /// Changes neither file. Throws InputError if they cannot be written or another campaign has them.
  explicit Store(const std::filesystem::path& result_file);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  /// Publishes the result file, and begins the journal anew from it.
  void checkpoint(const Snapshot& snapshot);
  /// Survives the process at once, and the machine after `sync`.
  void append(ByteView entry);
  void sync() { journal_.sync(); }
  /// Whether the entries have outgrown the snapshot that would replace them.
  bool wants_compacting() const;

  /// Publishes the result file, which then needs no journal.
  void close(const Snapshot& snapshot);
  /// Gives up what is in the journal, for another campaign.
  void forget() { journal_.clear(); }

 private:
  void publish(ByteView image) const;

  std::filesystem::path path_;
  File journal_;
  std::size_t snapshot_bytes_ = 0;
  std::size_t entry_bytes_ = 0;
};

}  // namespace assay::storage
