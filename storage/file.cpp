#include "storage/file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "kernel/base/errors.h"

namespace assay::storage {
namespace {

namespace fs = std::filesystem;

constexpr int writing = O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC;

fs::path draft_name(const fs::path& path) { return path.string() + ".assay-draft"; }

struct flock whole_file() { return {.l_type = F_WRLCK, .l_whence = SEEK_SET}; }

}  // namespace

File File::open(const fs::path& path) {
  File file(path, -1);
  file.descriptor_ = ::open(path.c_str(), writing, 0666);
  file.require(file.descriptor_ >= 0, "write");
  return file;
}

File File::draft_of(const fs::path& path) {
  File file(path, -1);
  ::unlink(draft_name(path).c_str());  // A crash may have left an old draft.
  file.descriptor_ = ::open(draft_name(path).c_str(), writing | O_EXCL, 0666);
  file.require(file.descriptor_ >= 0, "write");
  file.is_draft_ = true;
  if (struct stat old{}; ::stat(path.c_str(), &old) == 0) ::fchmod(file.descriptor_, old.st_mode);
  return file;
}

std::optional<File> File::open_to_read(const fs::path& path) {
  File file(path, -1);
  file.descriptor_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file.descriptor_ < 0 && errno == ENOENT) return std::nullopt;
  file.require(file.descriptor_ >= 0, "read");
  return file;
}

File::File(File&& other) noexcept { *this = std::move(other); }

File& File::operator=(File&& other) noexcept {
  std::swap(path_, other.path_);
  std::swap(descriptor_, other.descriptor_);
  std::swap(is_draft_, other.is_draft_);
  return *this;
}

File::~File() {
  if (is_draft_) ::unlink(draft_name(path_).c_str());
  if (descriptor_ >= 0) ::close(descriptor_);
}

void File::require(bool success, const char* action) const {
  if (success) return;
  const std::string reason = std::generic_category().message(errno);
  throw MachineError(fmt::format("cannot {} '{}': {}", action, path_.string(), reason));
}

std::uint64_t File::size() const {
  struct stat status{};
  require(::fstat(descriptor_, &status) == 0, "read");
  return static_cast<std::uint64_t>(status.st_size);
}

Bytes File::read(std::uint64_t most) const {
  Bytes bytes(std::min(size(), most));
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = ::pread(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(done));
    require(count >= 0, "read");
    if (count == 0) bytes.resize(done);
    done += static_cast<std::size_t>(count);
  }
  return bytes;
}

void File::append(ByteView bytes) {  // NOLINT(readability-make-member-function-const)
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    require(count >= 0, "write");
    bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
}

void File::clear() { require(::ftruncate(descriptor_, 0) == 0, "write"); }

void File::sync() { require(::fdatasync(descriptor_) == 0, "write"); }

void File::replace() {
  sync();
  require(::rename(draft_name(path_).c_str(), path_.c_str()) == 0, "replace");
  is_draft_ = false;
  // Errors are ignored, because not every file system can sync a directory and there is no alternative.
  const File folder(path_, ::open(fs::absolute(path_).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (folder.descriptor_ >= 0) ::fsync(folder.descriptor_);
}

bool File::try_lock() {  // NOLINT(readability-make-member-function-const)
  struct flock lock = whole_file();
  return ::fcntl(descriptor_, F_OFD_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}

bool File::is_locked_elsewhere() const {
  struct flock lock = whole_file();
  return ::fcntl(descriptor_, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

bool File::is_current() const {
  struct stat mine{};
  struct stat named{};
  return ::fstat(descriptor_, &mine) == 0 && ::stat(path_.c_str(), &named) == 0 &&
         mine.st_ino == named.st_ino;
}

}  // namespace assay::storage
