#pragma once

#include <filesystem>
#include <optional>

#include "kernel/base/bytes.h"

namespace assay::storage {

/// An open file, with the guarantees that streams do not give. Failures are MachineErrors that name it.
class File {
 public:
  /// For reading and appending. Makes it if it is not there.
  static File open(const std::filesystem::path& path);
  /// An empty file that `replace` can turn into `path`. If that does not happen, it is removed.
  static File draft_of(const std::filesystem::path& path);
  /// Nothing if there is no such file.
  static std::optional<File> open_to_read(const std::filesystem::path& path);

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  std::uint64_t size() const;
  Bytes read(std::uint64_t most = UINT64_MAX) const;
  void append(ByteView bytes);
  void clear();
  void sync();
  /// Gives a draft its real name, so that a crash leaves either the old file or all of this one.
  void replace();

  /// The lock lasts as long as this object. A file system with no locks grants it to everyone.
  bool try_lock();
  bool is_locked_elsewhere() const;
  /// Whether its name still leads to it.
  bool is_current() const;

 private:
  File(std::filesystem::path path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}
  void require(bool success, const char* action) const;

  std::filesystem::path path_;
  int descriptor_ = -1;
  bool is_draft_ = false;
};

}  // namespace assay::storage
