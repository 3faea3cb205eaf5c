#pragma once

#include <filesystem>

#include "kernel/frontends/parsed_model.h"

/// The entry point of the .req frontend. The model is parsed once, and can then be lowered to the IR for any
/// values of its constants. ast.h lists the terms of the language.
namespace assay::req {

/// Whether the file name has the extension .req.
bool is_requirements_file(const std::filesystem::path& model);

/// Parses a model and its properties. `input.imports` must come from `read_imports`. Throws InputError.
std::unique_ptr<frontends::ParsedModel> load_model(const frontends::Input& input);

}  // namespace assay::req
