#pragma once

#include <functional>
#include <vector>

#include "kernel/base/source.h"

namespace assay::requirements {

using FileReader = std::function<Source(const std::filesystem::path&)>;

/// Reads the files that the model imports, and those that they do, each once. A path counts from the file
/// that names it. Throws InputError.
std::vector<Source> read_imports(const Source& model, const FileReader& read_file);

}  // namespace assay::requirements
