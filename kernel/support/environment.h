#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace assay {

/// Returns nullopt if the variable is not set.
inline std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets one after start-up.
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

}  // namespace assay
