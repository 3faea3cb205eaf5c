#pragma once

#include "kernel/front/word/specification.h"

/// What the template leaves unsaid: which names are constants, where the model starts, and where transitions
/// lead.
namespace assay::word {

/// Settles the kinds of the dictionary's entries, the initial mode, and the targets that can be told.
void infer(Specification& specification, Troubles& troubles);

}  // namespace assay::word
