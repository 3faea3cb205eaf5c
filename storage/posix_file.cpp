#include "storage/posix_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "kernel/support/errors.h"

namespace assay::storage {
namespace {

namespace fs = std::filesystem;

constexpr int write_flags = O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC;

fs::path draft_name(const fs::path& path) { return path.string() + ".assay-draft"; }

struct flock whole_file_lock() { return {.l_type = F_WRLCK, .l_whence = SEEK_SET}; }

}  // namespace

PosixFile PosixFile::open(const fs::path& path) {
  PosixFile file(path, -1);
  file.descriptor_ = ::open(path.c_str(), write_flags, 0666);
  file.throw_unless(file.descriptor_ >= 0, "write");
  return file;
}

PosixFile PosixFile::create_draft(const fs::path& path) {
  PosixFile file(path, -1);
  ::unlink(draft_name(path).c_str());  // A crash may have left an old draft.
  file.descriptor_ = ::open(draft_name(path).c_str(), write_flags | O_EXCL, 0666);
  file.throw_unless(file.descriptor_ >= 0, "write");
  file.is_draft_ = true;
  if (struct stat old{}; ::stat(path.c_str(), &old) == 0) ::fchmod(file.descriptor_, old.st_mode);
  return file;
}

std::optional<PosixFile> PosixFile::open_to_read(const fs::path& path) {
  PosixFile file(path, -1);
  file.descriptor_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file.descriptor_ < 0 && errno == ENOENT) return std::nullopt;
  file.throw_unless(file.descriptor_ >= 0, "read");
  return file;
}

PosixFile::PosixFile(PosixFile&& other) noexcept { *this = std::move(other); }

PosixFile& PosixFile::operator=(PosixFile&& other) noexcept {
  std::swap(path_, other.path_);
  std::swap(descriptor_, other.descriptor_);
  std::swap(is_draft_, other.is_draft_);
  return *this;
}

PosixFile::~PosixFile() {
  if (is_draft_) ::unlink(draft_name(path_).c_str());
  if (descriptor_ >= 0) ::close(descriptor_);
}

void PosixFile::throw_unless(bool success, const char* action) const {
  if (success) return;
  const std::string reason = std::generic_category().message(errno);
  throw MachineError(fmt::format("cannot {} '{}': {}", action, path_.string(), reason));
}

std::uint64_t PosixFile::size() const {
  struct stat status{};
  throw_unless(::fstat(descriptor_, &status) == 0, "read");
  return static_cast<std::uint64_t>(status.st_size);
}

Bytes PosixFile::read(std::uint64_t max_bytes) const {
  Bytes bytes(std::min(size(), max_bytes));
  bytes.resize(read_at(0, bytes));
  return bytes;
}

std::size_t PosixFile::read_at(std::uint64_t position, std::span<std::uint8_t> bytes) const {
  std::size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t count =
        ::pread(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(position + done));
    throw_unless(count >= 0, "read");
    if (count == 0) break;
    done += static_cast<std::size_t>(count);
  }
  return done;
}

void PosixFile::append(ByteView bytes) {  // NOLINT(readability-make-member-function-const)
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    throw_unless(count >= 0, "write");
    bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
}

void PosixFile::clear() { throw_unless(::ftruncate(descriptor_, 0) == 0, "write"); }

void PosixFile::drop_cache() const { ::posix_fadvise(descriptor_, 0, 0, POSIX_FADV_DONTNEED); }

void PosixFile::touch() const { ::futimens(descriptor_, nullptr); }

std::int64_t PosixFile::modification_time() const {
  struct stat status{};
  throw_unless(::fstat(descriptor_, &status) == 0, "read");
  return status.st_mtim.tv_sec * std::int64_t{1'000'000'000} + status.st_mtim.tv_nsec;
}

void PosixFile::sync() { throw_unless(::fdatasync(descriptor_) == 0, "write"); }

void PosixFile::commit_draft() {
  sync();
  throw_unless(::rename(draft_name(path_).c_str(), path_.c_str()) == 0, "replace");
  is_draft_ = false;
  // Errors are ignored, because not every file system can sync a directory and there is no alternative.
  const PosixFile folder(path_, ::open(fs::absolute(path_).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (folder.descriptor_ >= 0) ::fsync(folder.descriptor_);
}

bool PosixFile::try_lock() {  // NOLINT(readability-make-member-function-const)
  struct flock lock = whole_file_lock();
  return ::fcntl(descriptor_, F_OFD_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}

bool PosixFile::is_locked_elsewhere() const {
  struct flock lock = whole_file_lock();
  return ::fcntl(descriptor_, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

bool PosixFile::is_still_at_path() const {
  struct stat mine{};
  struct stat named{};
  return ::fstat(descriptor_, &mine) == 0 && ::stat(path_.c_str(), &named) == 0 &&
         mine.st_ino == named.st_ino;
}

}  // namespace assay::storage
