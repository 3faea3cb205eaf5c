#pragma once

#include "kernel/front/word/specification.h"

/// Infers what a document may leave implicit: which names are constants, which mode is initial, and where
/// transitions lead.
namespace assay::word {

/// Sets the kinds of the dictionary entries, the initial mode, and the target of each transition. What cannot
/// be inferred is recorded as an error.
void infer(Specification& specification, Troubles& troubles);

}  // namespace assay::word
