#pragma once

#include <filesystem>

#include "kernel/front/document.h"

/// The entry point of the .req frontend.
namespace assay::requirements {

/// Whether the file name has the extension .req.
bool is_requirements_file(const std::filesystem::path& model);

/// Parses a model and its properties. `input.imports` must come from `read_imports`. Throws InputError.
std::unique_ptr<front::Document> read_document(const front::Input& input);

}  // namespace assay::requirements
