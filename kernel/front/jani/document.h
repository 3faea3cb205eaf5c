#pragma once

#include "kernel/front/document.h"

namespace assay::jani {

/// Throws InputError.
std::unique_ptr<front::Document> read_document(const front::Input& input);

}  // namespace assay::jani
