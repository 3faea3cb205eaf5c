#pragma once

#include "kernel/front/document.h"

namespace assay::prism {

/// A DTMC or CTMC in the PRISM language. Throws InputError.
std::unique_ptr<front::Document> read_document(const front::Input& input);

}  // namespace assay::prism
