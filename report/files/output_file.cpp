#include "report/files/output_file.h"

#include <fmt/format.h>
#include <unistd.h>

#include "kernel/support/checksum.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/errors.h"
#include "kernel/support/file_names.h"
#include "storage/campaign_store.h"

namespace assay::report {
namespace {

namespace fs = std::filesystem;

/// The most bytes that are read from an existing file to recognise its kind.
constexpr std::uint64_t max_bytes_read = std::uint64_t{256} << 20U;

/// Resolves symbolic links, so that all names of a file compare equal and a rename does not replace a link.
fs::path real_path_of(const std::string& name) {
  std::error_code error;
  const fs::path path = fs::weakly_canonical(fs::absolute(name.empty() ? "." : name), error);
  return error ? fs::path(name) : path;
}

fs::path checksum_file_of(const fs::path& path) {
  return path.parent_path() / fmt::format(".{}.assay", path.filename().string());
}

/// Returns an empty string if there is no such file.
std::string read_file_start(const fs::path& path) {
  const std::optional<storage::PosixFile> file = storage::PosixFile::open_to_read(path);
  const Bytes bytes = file ? file->read(max_bytes_read) : Bytes{};
  return {bytes.begin(), bytes.end()};
}

void replace_file(const fs::path& path, std::string_view bytes) {
  storage::PosixFile draft = storage::PosixFile::create_draft(path);
  draft.append(Bytes(bytes.begin(), bytes.end()));
  draft.commit_draft();
}

/// Returns an error if writing would destroy a file that must be kept.
std::optional<Diagnostic> why_not_writable(const OutputFile& file, std::string_view text) try {
  const fs::path path = real_path_of(file.name);
  const auto make_error = [&](std::string_view why, const char* hint = "") {
    return Diagnostic{.message = fmt::format("'{}' would be overwritten, but {}", file.name, why),
                      .hint = hint};
  };
  for (const std::string& other : file.protected_files) {
    if (real_path_of(other) == path)
      return make_error("it is an input of this command, or another of its outputs");
  }
  std::error_code ignored;  // A later write reports any error.
  const fs::file_status status = fs::status(path, ignored);
  if (!fs::exists(status)) return std::nullopt;
  if (!fs::is_regular_file(status)) return make_error("it is not a plain file");
  const bool is_journaled = storage::has_journal(path) || storage::is_journal(path);
  if (file.force && !is_journaled) return std::nullopt;
  if (is_journaled || storage::is_result_file(path))
    return make_error("it holds the results of a campaign", "choose another name");

  constexpr const char* choice = "choose another name, or give --force to replace it";
  if ((status.permissions() & fs::perms::owner_write) == fs::perms::none)
    return make_error("it is read-only", choice);
  const std::string old = read_file_start(path);
  if (file.kind.may_replace(old, text)) return std::nullopt;
  if (file.kind.has_checksum_file && read_file_start(checksum_file_of(path)) == digest(old))
    return std::nullopt;
  return make_error(fmt::format("it is no {} as assay wrote it", file.kind.noun), choice);
} catch (const MachineError& error) {
  return Diagnostic{.message = error.what()};
}

}  // namespace

void OutputFile::require_writable(std::string_view text) const {
  const fs::path folder = real_path_of(name).parent_path();
  if (std::error_code ignored; !fs::is_directory(folder, ignored))
    reject(fmt::format("'{}' is not the name of a file in a folder that exists", name));
  if (const std::optional<Diagnostic> problem = why_not_writable(*this, text)) throw InputError({*problem});
  if (::access(folder.c_str(), W_OK) != 0)
    reject(fmt::format("the folder of '{}' cannot be written to", name));
}

bool OutputFile::is_writable(std::string_view text) const { return !why_not_writable(*this, text); }

std::string OutputFile::write(std::string_view text, const WarningSink& warn) const {
  std::string used = name;
  if (const std::optional<Diagnostic> problem = why_not_writable(*this, text)) {
    for (int number = 2;
         !OutputFile{used = numbered_name(name, number), kind, false, protected_files}.is_writable(text);)
      ++number;
    warn(fmt::format("{}; so the {} goes to {}", problem->message, kind.noun, used));
  }
  std::error_code ignored;
  const fs::path path = fs::is_symlink(used, ignored) ? real_path_of(used) : fs::path(used);
  replace_file(path, kind.with_checksum(text));
  if (kind.has_checksum_file) replace_file(checksum_file_of(path), digest(text));
  return used;
}

}  // namespace assay::report
