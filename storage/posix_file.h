#pragma once

#include <filesystem>
#include <optional>

#include "kernel/support/bytes.h"

namespace assay::storage {

/// An open POSIX file, with what C++ streams lack: syncing to disk, atomic replacement and locks. Each
/// failure throws a MachineError that names the file.
class PosixFile {
 public:
  /// Opens the file for reading and appending, and creates it if it does not exist.
  static PosixFile open(const std::filesystem::path& path);
  /// Creates an empty temporary file, which `commit_draft` renames to `path`. The destructor removes a draft
  /// that was not committed.
  static PosixFile create_draft(const std::filesystem::path& path);
  /// Returns nullopt if the file does not exist.
  static std::optional<PosixFile> open_to_read(const std::filesystem::path& path);

  PosixFile(PosixFile&& other) noexcept;
  PosixFile& operator=(PosixFile&& other) noexcept;
  ~PosixFile();

  std::uint64_t size() const;
  Bytes read(std::uint64_t max_bytes = UINT64_MAX) const;
  /// Returns how many bytes it has read, which is fewer than asked for only at the end of the file.
  std::size_t read_at(std::uint64_t position, std::span<std::uint8_t> bytes) const;
  void append(ByteView bytes);
  void clear();
  /// Sets the modification time to now, if the file system allows that.
  void touch() const;
  /// In nanoseconds.
  std::int64_t modification_time() const;
  void sync();
  /// Lets the system reuse the memory that caches the synced part of the file.
  void drop_cache() const;
  /// Syncs the draft and renames it to its final path. A crash leaves either the old file or the whole new
  /// one.
  void commit_draft();

  /// The lock is held until this object is destroyed. On a file system without locks, this always succeeds.
  bool try_lock();
  bool is_locked_elsewhere() const;
  /// Whether the path still refers to this file, which is false once the file is replaced or removed.
  bool is_still_at_path() const;

 private:
  PosixFile(std::filesystem::path path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}
  void throw_unless(bool success, const char* action) const;

  std::filesystem::path path_;
  int descriptor_ = -1;
  bool is_draft_ = false;
};

}  // namespace assay::storage
