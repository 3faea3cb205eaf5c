#pragma once

#include "kernel/frontends/word/specification.h"

/// Infers what a document may leave implicit: which names are constants, which mode is initial, and where
/// transitions lead.
namespace assay::word {

/// Sets the kinds of the dictionary entries, the initial mode, and the target of each transition. What cannot
/// be inferred is recorded as an error.
void infer_implicit_parts(WordSpecification& specification, TranslationErrors& errors);

}  // namespace assay::word
