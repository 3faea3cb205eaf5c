#pragma once

#include <cstdint>
#include <string>

namespace assay {

/// Output that a computation produces while it runs. The caller prints it or saves it.
struct Notice {
  enum class Kind : std::uint8_t { Text, Warning, File, Pdf };

  Kind kind;
  std::string text;
  std::string file;  ///< A file name without a folder. For a PDF, it is the name of the TeX source.
};

}  // namespace assay
