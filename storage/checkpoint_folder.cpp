#include "storage/checkpoint_folder.h"

#include <algorithm>
#include <map>

#include "kernel/support/characters.h"
#include "kernel/support/checksum.h"
#include "kernel/support/version.h"
#include "storage/journal.h"

namespace assay::storage {
namespace {

namespace fs = std::filesystem;

/// If the process is killed, it loses about this much work, plus one round of its search. Each state is
/// written only once, so a short interval costs only more syncs.
constexpr Seconds checkpoint_interval{0.5};
constexpr std::size_t max_queued_words = 32 << 20U;
/// A finished unit's checkpoints are removed after this delay. By then the coordinator has synced the unit's
/// result, even to a slow file system.
constexpr Seconds discard_delay{30};

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code missing;
  return {fs::directory_iterator(folder, missing), fs::directory_iterator()};
}

class FileReader final : public CheckpointStore::Reader {
 public:
  explicit FileReader(fs::path path) : path_(std::move(path)) {}

  std::optional<WordBuffer> next_record() override try {
    if (!file_) file_ = PosixFile::open_to_read(path_);
    WordBuffer record;
    const auto allocate = [&](std::size_t bytes) { return record.extend(words_for(bytes)); };
    if (file_ && read_record(*file_, position_, allocate)) return record;
    return std::nullopt;
  } catch (const MachineError&) {
    return std::nullopt;
  }

 private:
  fs::path path_;
  std::optional<PosixFile> file_;
  std::uint64_t position_ = 0;
};

PosixFile open_to_append(const fs::path& path) {
  // Create only the unit's folder and FILE.h5.checkpoints. If the folder of the result file is missing, this
  // node cannot see the shared file system, and opening the file must fail.
  std::error_code reported_below;
  fs::create_directory(path.parent_path().parent_path(), reported_below);
  fs::create_directory(path.parent_path(), reported_below);
  PosixFile file = PosixFile::open(path);
  if (file.size() == 0) write_journal_header(file);
  return file;
}

}  // namespace

fs::path checkpoint_folder_of(const fs::path& result_file) { return result_file.string() + ".checkpoints"; }

void remove_checkpoints(const fs::path& result_file) {
  std::error_code ignored;
  for (const fs::path& unit : entries_of(checkpoint_folder_of(result_file))) {
    const std::string name = unit.filename();
    if (name.size() == digest("").size() && std::ranges::all_of(name, is_hex_digit))
      fs::remove_all(unit, ignored);
  }
  if (fs::is_directory(checkpoint_folder_of(result_file), ignored))
    fs::remove(checkpoint_folder_of(result_file), ignored);
}

void CheckpointFolder::open(const fs::path& folder) {
  const std::scoped_lock lock(mutex_);
  folder_ = folder;
}

/// Returns an empty path while the store is not open.
fs::path CheckpointFolder::folder_of(const std::string& unit) const {
  const std::scoped_lock lock(mutex_);
  return folder_.empty() ? folder_ : folder_ / digest(build_fingerprint() + unit);
}

std::vector<std::string> CheckpointFolder::files_of(const std::string& unit) const {
  std::vector<std::string> names;
  for (const fs::path& file : entries_of(folder_of(unit))) names.push_back(file.filename());
  return names;
}

std::unique_ptr<CheckpointStore::Reader> CheckpointFolder::read(const std::string& unit,
                                                                const std::string& file) const {
  return std::make_unique<FileReader>(folder_of(unit) / file);
}

bool CheckpointFolder::is_due(Seconds elapsed) const {
  if (elapsed < checkpoint_interval) return false;
  const std::scoped_lock lock(mutex_);
  return !folder_.empty() && queue_.empty() && !has_failed_;
}

void CheckpointFolder::append(const std::string& unit, const std::string& file, WordBuffer record) {
  enqueue({folder_of(unit) / file, std::move(record)});
}

void CheckpointFolder::commit(const std::string& unit, const std::string& file,
                              std::optional<KeptWork> kept) {
  enqueue({folder_of(unit) / file, std::nullopt, std::move(kept)});
}

void CheckpointFolder::discard(const std::string& unit) {
  const fs::path folder = folder_of(unit);
  const std::scoped_lock lock(mutex_);
  if (folder.empty()) return;
  discarded_.emplace_back(Stopwatch{}, folder);
  start_thread();
}

void CheckpointFolder::enqueue(Write write) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return queued_words_ < max_queued_words; });
  if (has_failed_) return;
  // A unit may be needed again soon after it was discarded.
  std::erase_if(discarded_, [&](const auto& entry) { return entry.second == write.file.parent_path(); });
  queued_words_ += write.record ? write.record->size() : 0;
  const bool is_worth_waking = !write.record || queued_words_ >= max_queued_words;
  queue_.push_back(std::move(write));
  start_thread();
  if (is_worth_waking) changed_.notify_all();
}

void CheckpointFolder::start_thread() {
  if (!writer_.joinable()) writer_ = std::jthread([this](const std::stop_token& stop) { write_until(stop); });
}

void CheckpointFolder::write_until(const std::stop_token& stop) {
  std::map<fs::path, PosixFile> open_files;
  std::unique_lock lock(mutex_);
  while (changed_.wait_for(lock, stop, Seconds{1}, [&] { return !queue_.empty(); }) ||
         !stop.stop_requested()) {
    if (!discarded_.empty() && discarded_.front().first.elapsed() > discard_delay) {
      const fs::path folder = std::move(discarded_.front().second);
      discarded_.pop_front();
      lock.unlock();
      std::error_code ignored;
      fs::remove_all(folder, ignored);
      lock.lock();
    }
    if (queue_.empty()) continue;
    const Write& write = queue_.front();
    lock.unlock();
    bool has_failed = false;
    try {
      if (!open_files.contains(write.file)) open_files.emplace(write.file, open_to_append(write.file));
      if (write.record) {
        const WordView words = write.record->words();
        write_record(open_files.at(write.file),
                     {reinterpret_cast<const std::uint8_t*>(words.data()), words.size_bytes()});
      } else {
        // The records already survive a crash of this process.
        if (write.kept) events_.on_kept(*write.kept);
        PosixFile file = std::move(open_files.extract(write.file).mapped());
        file.sync();
        file.drop_cache();  // The search needs that memory, and only a later process reads the file.
      }
    } catch (const MachineError& error) {
      events_.on_error(error.what());
      has_failed = true;
    }
    lock.lock();
    queued_words_ -= write.record ? write.record->size() : 0;
    queue_.pop_front();
    if (has_failed) {
      has_failed_ = true;
      queue_.clear();
      queued_words_ = 0;
    }
    changed_.notify_all();
  }
}

}  // namespace assay::storage
