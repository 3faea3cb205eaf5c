#pragma once

#include <vector>

#include "kernel/base/source.h"

namespace assay::requirements {

/// Reads the files that the model imports, and those that they do, each once. A path counts from the file
/// that names it. Throws InputError.
std::vector<Source> read_imports(const Source& model);

}  // namespace assay::requirements
