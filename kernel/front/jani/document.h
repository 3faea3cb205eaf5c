#pragma once

#include "kernel/front/document.h"

namespace assay::jani {

/// Throws InputError.
std::unique_ptr<front::Document> read_document(const front::Input& input);

/// Throws InputError if it has a key that `read_document` would pass over. It is apart from that, so that a
/// result file opens whatever its model has.
void check_keys(const Source& model);
/// Throws InputError.
std::vector<Diagnostic> warnings_about(const Source& model);

}  // namespace assay::jani
