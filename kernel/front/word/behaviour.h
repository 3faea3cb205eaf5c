#pragma once

#include "kernel/front/word/listing.h"
#include "kernel/front/word/term_translator.h"

namespace assay::word {

/// The modes, and then the modules. What has an error is left out.
Listing write_behaviour(const Specification& specification, TermTranslator& terms, Troubles& troubles);

}  // namespace assay::word
