#pragma once

#include <optional>

#include "kernel/base/diagnostic.h"

namespace assay::word {

/// A note that says how much of a .docx file is no part of its translation, and where that is. Nothing if all
/// of it is read. Throws InputError.
std::optional<Diagnostic> describe_unread(const std::string& path);

}  // namespace assay::word
