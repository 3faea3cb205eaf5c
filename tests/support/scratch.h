#pragma once

#include <filesystem>
#include <string>
#include <string_view>

/// Gives tests a temporary folder, and access to the files of the source tree.
namespace assay::test {

/// A temporary folder, which the destructor removes.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }
  bool has(const std::string& name) const { return std::filesystem::exists(path_ / name); }
  std::string read(const std::string& name) const;
  void write(const std::string& name, std::string_view text) const;

 private:
  std::filesystem::path path_;
};

/// Returns the absolute path of a file in the source tree.
std::filesystem::path source_path(const std::string& name);

}  // namespace assay::test
