#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

struct zip;

/// Reads and writes the ZIP container of a .docx file (an Open Packaging Conventions package), with libzip.
/// Each file in the archive, such as word/document.xml, is called a *part*.
namespace assay::word {

/// The limit on the size of a part after decompression. The text of 150 pages takes about a tenth of this.
inline constexpr std::size_t max_part_bytes = std::size_t{32} << 20U;

/// An open .docx file. Its functions throw InputError.
class DocxPackage {
 public:
  explicit DocxPackage(std::string path);

  /// Returns the bytes of the part, or nothing if there is no such part.
  std::optional<std::string> read(const std::string& part) const;
  [[noreturn]] void reject_as_broken(std::string_view why) const;

 private:
  [[noreturn]] void reject_as_not_zip() const;

  std::string path_;
  std::unique_ptr<zip, void (*)(zip*)> archive_;
};

struct PackagePart {
  std::string name, bytes;
};

/// Returns the bytes of a ZIP archive that contains these parts.
std::string make_zip_archive(const std::vector<PackagePart>& parts);

}  // namespace assay::word
