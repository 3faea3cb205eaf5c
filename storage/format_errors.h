#pragma once

#include <fmt/format.h>

#include "kernel/support/diagnostic.h"
#include "storage/snapshot.h"

/// The errors for a result file or journal that cannot be read: wrong type of file, damaged, or too new.
namespace assay::storage {

[[noreturn]] inline void reject_wrong_file_type(const std::string& name, const char* kind) {
  reject(fmt::format("'{}' is not a {} of assay", name, kind));
}

[[noreturn]] inline void reject_damaged(const std::string& name, std::string hint = {}) {
  reject(fmt::format("'{}' is damaged", name), std::move(hint));
}

/// The file is probably intact, so the caller must not replace it or fall back to another file.
struct NewerFormatError : InputError {
  using InputError::InputError;
};

inline void reject_if_newer(const std::string& name, std::uint64_t version) {
  if (version <= format_version) return;
  throw NewerFormatError(
      {{.message = fmt::format(
            "'{}' is from a newer version of assay: it has format {}, and this one reads up to {}", name,
            version, format_version)}});
}

}  // namespace assay::storage
