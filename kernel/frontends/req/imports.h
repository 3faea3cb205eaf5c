#pragma once

#include <functional>
#include <vector>

#include "kernel/support/source.h"

/// Resolves the `import` declarations of a .req model, before the model is parsed.
namespace assay::req {

using FileReader = std::function<Source(const std::filesystem::path&)>;

/// Reads the files that the model imports, directly or indirectly, once each. A path is relative to the file
/// that imports it. Throws InputError.
std::vector<Source> read_imports(const Source& model, const FileReader& read_file);

}  // namespace assay::req
