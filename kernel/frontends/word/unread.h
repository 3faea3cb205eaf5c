#pragma once

#include <optional>

#include "kernel/support/diagnostic.h"

/// Tells the user which parts of a Word document the translation ignores.
namespace assay::word {

/// Returns a note that says how much of a .docx file is not translated, and where those parts are. Returns
/// nothing if all of it is read. Throws InputError.
std::optional<Diagnostic> describe_unread(const std::string& path);

}  // namespace assay::word
