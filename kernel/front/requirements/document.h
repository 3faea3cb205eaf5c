#pragma once

#include <filesystem>

#include "kernel/front/document.h"

namespace assay::requirements {

/// Whether its name says that a model is in this language.
bool is_requirements_file(const std::filesystem::path& model);

/// The input must have the files that `read_imports` gives. Throws InputError.
std::unique_ptr<front::Document> read_document(const front::Input& input);

}  // namespace assay::requirements
