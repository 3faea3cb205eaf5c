#pragma once

#include <filesystem>

#include "kernel/support/text.h"

namespace assay::jani {

inline bool is_jani_file(const std::filesystem::path& file) {
  return lower_case(file.extension().string()) == ".jani";
}

}  // namespace assay::jani
