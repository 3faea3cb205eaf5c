#include "kernel/frontends/word/docx_package.h"

#include <fmt/format.h>
#include <zip.h>

#include <array>

#include "kernel/support/diagnostic.h"
#include "kernel/support/errors.h"

namespace assay::word {

DocxPackage::DocxPackage(std::string path)
    : path_(std::move(path)), archive_(zip_open(path_.c_str(), ZIP_RDONLY, nullptr), zip_discard) {
  if (!archive_) reject_as_not_zip();
}

void DocxPackage::reject_as_not_zip() const {
  // Word stores both .doc files and encrypted documents as OLE compound files, which have this signature.
  if (read_source(path_).text.starts_with("\xD0\xCF\x11\xE0")) {
    reject(fmt::format("'{}' is encrypted, or in the old format of Word", path_),
           "save it as .docx, with no password");
  }
  reject_as_broken("it is not a whole ZIP archive");
}

void DocxPackage::reject_as_broken(std::string_view why) const {
  reject(fmt::format("'{}' is broken, or no Word document: {}", path_, why),
         "open it in Word, and save it as .docx");
}

std::optional<std::string> DocxPackage::read(const std::string& part) const {
  const zip_int64_t index = zip_name_locate(archive_.get(), part.c_str(), ZIP_FL_NOCASE);
  if (index < 0) return std::nullopt;
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
      zip_fopen_index(archive_.get(), static_cast<zip_uint64_t>(index), 0), zip_fclose);
  if (!file && zip_error_code_zip(zip_get_error(archive_.get())) == ZIP_ER_NOPASSWD)
    reject(fmt::format("'{}' is encrypted", path_), "save it with no password");
  if (!file) reject_as_broken(zip_strerror(archive_.get()));

  // The size that the archive declares cannot be trusted, so count the bytes that come out.
  std::string bytes;
  std::array<char, 65536> chunk{};
  while (const zip_int64_t size = zip_fread(file.get(), chunk.data(), chunk.size())) {
    if (size < 0) reject_as_broken(zip_file_strerror(file.get()));
    bytes.append(chunk.data(), static_cast<std::size_t>(size));
    if (bytes.size() > max_part_bytes) {
      reject(fmt::format("'{}' inflates past the limit of {} MiB", path_, max_part_bytes >> 20U),
             "split it into several documents");
    }
  }
  return bytes;
}

std::string make_zip_archive(const std::vector<PackagePart>& parts) {
  constexpr time_t fixed_time = 1'000'000'000;  // The same parts must give the same bytes.
  const auto require = [](bool success) {
    if (!success) throw MachineError("cannot make a ZIP archive in memory");
  };
  const std::unique_ptr<zip_source_t, void (*)(zip_source_t*)> memory(
      zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
  require(memory != nullptr);
  zip_t* archive = zip_open_from_source(memory.get(), ZIP_TRUNCATE, nullptr);
  require(archive != nullptr);
  zip_source_keep(memory.get());  // Otherwise, closing the archive would free it.
  for (const auto& [name, bytes] : parts) {
    zip_source_t* source = zip_source_buffer(archive, bytes.data(), bytes.size(), 0);
    const zip_int64_t index = source != nullptr ? zip_file_add(archive, name.c_str(), source, 0) : -1;
    require(index >= 0 && zip_file_set_mtime(archive, static_cast<zip_uint64_t>(index), fixed_time, 0) == 0);
  }
  require(zip_close(archive) == 0);

  zip_stat_t status;
  require(zip_source_stat(memory.get(), &status) == 0 && zip_source_open(memory.get()) == 0);
  std::string packed(status.size, '\0');
  require(zip_source_read(memory.get(), packed.data(), packed.size()) == std::ssize(packed));
  return packed;
}

}  // namespace assay::word
