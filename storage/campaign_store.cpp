#include "storage/campaign_store.h"

#include <algorithm>
#include <thread>

#include "kernel/support/stopwatch.h"
#include "storage/format_errors.h"
#include "storage/hdf5_image.h"
#include "storage/journal.h"

namespace assay::storage {
namespace {

namespace fs = std::filesystem;

/// The ranks of a killed launcher live for another second or two, and may still hold the lock.
constexpr Seconds lock_timeout{5};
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
  const std::vector<ByteView> records = read_records(bytes, path.string());
  if (records.empty()) return std::nullopt;
  StoredCampaign stored{from_hdf5_image(records.front(), path.string())};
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

PosixFile lock_journal(const fs::path& result_file) try {
  const Stopwatch waiting;
  do {
    PosixFile journal = PosixFile::open(journal_path(result_file));
    // The previous owner may have replaced the file just before we locked it.
    if (journal.try_lock() && journal.is_still_at_path()) return journal;
    std::this_thread::sleep_for(Seconds{0.05});
  } while (waiting.elapsed() < lock_timeout);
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

CampaignStore::CampaignStore(const fs::path& result_file)
    : path_(resolve(result_file)), journal_(lock_journal(path_)) {}

CampaignStore::~CampaignStore() {
  std::error_code ignored;  // Failing to remove an empty journal is harmless.
  if (journal_.is_still_at_path() && fs::is_empty(journal_path(path_), ignored))
    fs::remove(journal_path(path_), ignored);
}

void CampaignStore::publish(ByteView image) const {
  PosixFile draft = PosixFile::create_draft(path_);
  draft.append(image);
  draft.commit_draft();
}

void CampaignStore::checkpoint(const Snapshot& snapshot) {
  const Bytes image = to_hdf5_image(snapshot);
  publish(image);
  PosixFile draft = PosixFile::create_draft(journal_path(path_));
  draft.try_lock();
  write_journal_header(draft);
  write_record(draft, image);
  draft.commit_draft();
  journal_ = std::move(draft);
  snapshot_bytes_ = image.size();
  entry_bytes_ = 0;
}

void CampaignStore::append(ByteView entry) {
  write_record(journal_, entry);
  entry_bytes_ += entry.size();
}

bool CampaignStore::needs_compaction() const {
  return entry_bytes_ > std::max(small_journal_bytes, snapshot_bytes_);
}

void CampaignStore::close(const Snapshot& snapshot) {
  publish(to_hdf5_image(snapshot));
  discard_journal();
}

}  // namespace assay::storage
