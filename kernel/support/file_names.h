#pragma once

#include <filesystem>
#include <string>

namespace assay {

/// Returns "run-2.csv" for "run.csv" and 2. Number 1 gives the name itself.
inline std::string numbered_name(const std::filesystem::path& name, int number) {
  if (number == 1) return name;
  return std::filesystem::path(name).replace_filename(name.stem().string() + '-' + std::to_string(number) +
                                                      name.extension().string());
}

}  // namespace assay
