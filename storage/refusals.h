#pragma once

#include <fmt/format.h>

#include "kernel/base/diagnostic.h"
#include "storage/snapshot.h"

namespace assay::storage {

[[noreturn]] inline void reject_foreign(const std::string& name, const char* kind) {
  reject(fmt::format("'{}' is not a {} of assay", name, kind));
}

[[noreturn]] inline void reject_damaged(const std::string& name, std::string hint = {}) {
  reject(fmt::format("'{}' is damaged", name), std::move(hint));
}

/// The file may well be sound, so nothing is to take its place.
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
