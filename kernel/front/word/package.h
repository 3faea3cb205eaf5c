#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

struct zip;

/// The ZIP archive that a .docx file is, by libzip.
namespace assay::word {

/// Of a part once it is inflated. The text of 150 pages takes about a tenth of this.
inline constexpr std::size_t max_part_bytes = std::size_t{32} << 20U;

/// All of it throws InputError.
class Package {
 public:
  explicit Package(std::string path);

  /// Nothing if there is no such part.
  std::optional<std::string> read(const std::string& part) const;
  [[noreturn]] void reject_as_broken(std::string_view why) const;

 private:
  [[noreturn]] void reject_as_no_archive() const;

  std::string path_;
  std::unique_ptr<zip, void (*)(zip*)> archive_;
};

struct Part {
  std::string name, bytes;
};

/// The bytes of an archive of these parts.
std::string pack(const std::vector<Part>& parts);

}  // namespace assay::word
