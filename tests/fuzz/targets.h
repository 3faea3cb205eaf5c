#pragma once

#include <string>
#include <string_view>
#include <vector>

/// The fuzz targets. Each passes arbitrary bytes to one parser of users' files. The parser may reject them
/// with an InputError. Any other exception, and any crash, is a bug.
namespace assay::fuzz {

struct Target {
  std::string name;
  void (*read)(std::string_view bytes);
  /// Returns valid inputs, which are made from the project's examples and samples.
  std::vector<std::string> (*examples)() = [] { return std::vector<std::string>(); };

  /// Returns the examples and the files in `seeds/NAME`.
  std::vector<std::string> seeds() const;
  /// Returns the error message for these bytes, or an empty string if they are accepted.
  std::string refusal_of(std::string_view bytes) const;
};

const std::vector<Target>& targets();

}  // namespace assay::fuzz
