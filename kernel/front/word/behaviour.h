#pragma once

#include "kernel/front/word/listing.h"
#include "kernel/front/word/term_translator.h"

/// Writes the modes and modules of a Word specification as .req text.
namespace assay::word {

/// Writes the modes, and then the modules. Parts that have errors are left out.
Listing write_behaviour(const Specification& specification, TermTranslator& terms, Troubles& troubles);

}  // namespace assay::word
