#include "storage/campaign_store.h"

#include <algorithm>
#include <condition_variable>

#include "kernel/support/thread_time.h"
#include "storage/format_errors.h"
#include "storage/hdf5_image.h"
#include "storage/journal.h"

// An *image* is the bytes of a whole HDF5 file. A *draft* is a temporary file that is renamed into place once
// it is complete. The lock on a campaign is a lock on its journal.

namespace assay::storage {
namespace {

namespace fs = std::filesystem;

/// The ranks of a killed launcher live for another second or two, and may still hold the lock.
constexpr Seconds lock_timeout{5};
/// An NFS server releases the locks of a dead node after 90 s by default, and Lustre after some minutes.
constexpr Seconds dead_lock_timeout{300};
constexpr Seconds sync_interval{1};
constexpr std::size_t small_journal_bytes = std::size_t{256} << 10U;

/// Follows a symbolic link, so that all names of a file share one journal, and a rename does not replace the
/// link.
fs::path resolve(const fs::path& path) {
  std::error_code ignored;  // Opening the file will report any error.
  const fs::file_status status = fs::status(path, ignored);
  if (!path.has_filename() || (fs::exists(status) && !fs::is_regular_file(status))) {
    reject(fmt::format("'{}' cannot be a result file, since it is not a plain file", path.string()));
  }
  return fs::is_symlink(path, ignored) && fs::exists(status) ? fs::canonical(path) : path;
}

fs::path journal_path(const fs::path& result_file) { return result_file.string() + ".journal"; }

std::optional<StoredCampaign> load_journal(const fs::path& path) {
  const std::optional<PosixFile> file = PosixFile::open_to_read(path);
  if (!file) return std::nullopt;
  const Bytes bytes = file->read();
  const auto [records, has_gap] = read_records(bytes, path.string());
  if (records.empty()) return std::nullopt;
  StoredCampaign stored{.snapshot = from_hdf5_image(records.front(), path.string()),
                        .is_journal_damaged = has_gap};
  for (const ByteView record : std::span(records).subspan(1))
    stored.entries.emplace_back(record.begin(), record.end());
  return stored;
}

std::optional<StoredCampaign> load_result_file(const fs::path& path) {
  const std::optional<PosixFile> file = PosixFile::open_to_read(path);
  if (!file) return std::nullopt;
  if (!has_hdf5_signature(file->read(8))) reject_wrong_file_type(path.string(), "result file");
  return StoredCampaign{from_hdf5_image(file->read(), path.string())};
}

bool can_be_loaded(const fs::path& result_file) try {
  return load_result_file(result_file).has_value();
} catch (const InputError&) {
  return false;
}

/// The hint for an unreadable journal is to use the result file. This replaces the hint if that file is
/// unreadable too.
std::optional<StoredCampaign> load_journal_of(const fs::path& result_file) try {
  return load_journal(journal_path(result_file));
} catch (const NewerFormatError&) {
  throw;
} catch (const InputError& error) {
  if (can_be_loaded(result_file)) throw;
  reject(error.diagnostics().front().message,
         fmt::format(
             "'{}' cannot be read either, so restore one from a backup, or start anew under another name",
             result_file.string()));
}

Bytes first_bytes_of(const fs::path& path) try {
  constexpr std::size_t max_signature_size = 16;
  const std::optional<PosixFile> file =
      fs::is_regular_file(path) ? PosixFile::open_to_read(path) : std::nullopt;
  return file ? file->read(max_signature_size) : Bytes{};
} catch (const std::runtime_error&) {
  return {};  // The next attempt to read the file will report the error.
}

/// A live holder of the lock touches the journal every second. Only changes of that time count, because the
/// clocks of the nodes may differ.
PosixFile lock_journal(const fs::path& result_file, const std::function<void()>& on_waiting) try {
  std::optional<std::int64_t> first_touch;
  bool is_holder_alive = false;
  bool has_called_on_waiting = false;
  for (const Stopwatch waiting; waiting.elapsed() < (is_holder_alive ? lock_timeout : dead_lock_timeout);
       std::this_thread::sleep_for(Seconds{0.05})) {
    PosixFile journal = PosixFile::open(journal_path(result_file));
    // The previous owner may have replaced the file just before we locked it.
    if (journal.try_lock() && journal.is_still_at_path()) return journal;
    if (!first_touch) first_touch = journal.modification_time();
    is_holder_alive = is_holder_alive || journal.modification_time() != first_touch;
    if (!is_holder_alive && waiting.elapsed() > lock_timeout && !std::exchange(has_called_on_waiting, true))
      on_waiting();
  }
  reject(fmt::format("another campaign is writing '{}'", result_file.string()),
         "`assay status` shows how far it is");
} catch (const MachineError& error) {
  reject(error.what());
}

}  // namespace

std::optional<StoredCampaign> load(const fs::path& result_file) try {
  const fs::path path = resolve(result_file);
  // Read the journal first, because a running campaign removes it only after updating the result file.
  std::optional<StoredCampaign> journaled = load_journal_of(path);
  std::optional<StoredCampaign> published;
  try {
    published = load_result_file(path);
  } catch (const NewerFormatError&) {
    throw;
  } catch (const InputError&) {
    if (!journaled) throw;
    journaled->is_result_file_damaged = true;
  }
  if (journaled && published && journaled->snapshot.campaign != published->snapshot.campaign) {
    reject(fmt::format("'{}' is the journal of another campaign than '{}'", journal_path(path).string(),
                       path.string()),
           "rename one of them");
  }
  // A crash just after the result file is written leaves an older journal, which adds nothing.
  const bool is_outdated =
      !journaled || (published && published->snapshot.revision > journaled->snapshot.revision);
  return is_outdated ? std::move(published) : std::move(journaled);
} catch (const MachineError& error) {
  reject(error.what());
}

bool exists(const fs::path& result_file) { return has_journal(result_file) || fs::exists(result_file); }

bool has_journal(const fs::path& result_file) {
  return !first_bytes_of(journal_path(resolve(result_file))).empty();
}

bool is_result_file(const fs::path& path) {
  return has_hdf5_signature(first_bytes_of(path)) || is_journal(journal_path(path));
}

bool is_journal(const fs::path& path) { return has_journal_signature(first_bytes_of(path)); }

bool is_being_written(const fs::path& result_file) {
  const std::optional<PosixFile> journal = PosixFile::open_to_read(journal_path(resolve(result_file)));
  return journal && (journal->is_locked_elsewhere() || !journal->is_still_at_path());
}

CampaignStore::CampaignStore(const fs::path& result_file, const std::function<void()>& on_waiting)
    : path_(resolve(result_file)),
      journal_(std::make_shared<PosixFile>(lock_journal(path_, on_waiting))),
      syncer_([this](const std::stop_token& stop) { sync_until(stop); }) {}

CampaignStore::~CampaignStore() {
  if (writing_.valid()) writing_.wait();
  std::error_code ignored;  // Failing to remove an empty journal is harmless.
  if (journal_->is_still_at_path() && fs::is_empty(journal_path(path_), ignored))
    fs::remove(journal_path(path_), ignored);
}

void CampaignStore::sync_until(const std::stop_token& stop) try {
  std::condition_variable_any timer;
  std::unique_lock lock(mutex_);
  while (!timer.wait_for(lock, stop, sync_interval, [&] { return stop.stop_requested(); })) {
    const std::shared_ptr<PosixFile> journal = journal_;
    // What is appended while a snapshot is written also goes to the next journal, which then still needs its
    // sync.
    const bool needs_sync = std::exchange(needs_sync_, next_journal_ != nullptr);
    lock.unlock();
    journal->touch();
    if (needs_sync) journal->sync();
    lock.lock();
  }
} catch (const MachineError&) {
  const std::scoped_lock lock(mutex_);
  sync_error_ = std::current_exception();
}

void CampaignStore::write_result_file(ByteView image) const {
  PosixFile draft = PosixFile::create_draft(path_);
  draft.append(image);
  draft.commit_draft();
}

void CampaignStore::start_snapshot(Snapshot snapshot) {
  ensure(!writing_.valid(), "two snapshots overlap");
  entry_bytes_ = 0;
  const std::scoped_lock lock(mutex_);
  backlog_.emplace();
  writing_ = std::async(std::launch::async, [this, taken = std::move(snapshot)] {
    write_snapshot(taken);
    return thread_time();
  });
}

bool CampaignStore::wait_for_snapshot(Seconds timeout) {
  if (writing_.valid() && writing_.wait_for(timeout) == std::future_status::ready)
    snapshot_cost_ = writing_.get();
  const std::scoped_lock lock(mutex_);
  if (sync_error_) std::rethrow_exception(sync_error_);
  return !writing_.valid();
}

/// The order of the two writes matters after a crash. `load` ignores a journal that is older than the result
/// file, which would lose the entries that arrived since this snapshot. So the journal is normally replaced
/// first. Only the first snapshot starts with the result file, because that file may still hold another
/// campaign.
void CampaignStore::write_snapshot(const Snapshot& snapshot) {
  const Bytes image = to_hdf5_image(snapshot);
  snapshot_bytes_ = image.size();
  const bool is_first = !is_journal_current_;
  if (is_first) write_result_file(image);
  if (!is_closing_) replace_journal(image);
  if (!is_first && !is_closing_) write_result_file(image);
}

void CampaignStore::replace_journal(ByteView image) {
  const auto draft = std::make_shared<PosixFile>(PosixFile::create_draft(journal_path(path_)));
  draft->try_lock();
  write_journal_header(*draft);
  write_record(*draft, image);
  std::unique_lock lock(mutex_);
  for (const Bytes& entry : *backlog_) write_record(*draft, entry);
  backlog_.reset();
  next_journal_ = draft;
  lock.unlock();

  draft->commit_draft();

  lock.lock();
  std::swap(journal_, next_journal_);
  is_journal_current_ = true;
  // The old journal is closed after the mutex is released, because closing may wait for the file system too.
  const std::shared_ptr<PosixFile> old_journal = std::move(next_journal_);
  lock.unlock();
}

void CampaignStore::append(ByteView entry) {
  const std::scoped_lock lock(mutex_);
  if (is_journal_current_) write_record(*journal_, entry);
  if (next_journal_) write_record(*next_journal_, entry);
  if (backlog_) backlog_->emplace_back(entry.begin(), entry.end());
  needs_sync_ = true;
  entry_bytes_ += entry.size();
}

bool CampaignStore::needs_compaction() const {
  return entry_bytes_ > std::max(small_journal_bytes, snapshot_bytes_.load());
}

void CampaignStore::discard_journal() {
  const std::scoped_lock lock(mutex_);
  journal_->clear();
  is_journal_current_ = false;
}

void CampaignStore::close(const Snapshot& snapshot) {
  is_closing_ = true;
  if (writing_.valid()) std::exchange(writing_, {}).wait();
  is_closing_ = false;
  write_result_file(to_hdf5_image(snapshot));
  discard_journal();
}

}  // namespace assay::storage
