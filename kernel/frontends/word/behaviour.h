#pragma once

#include "kernel/frontends/word/req_listing.h"
#include "kernel/frontends/word/term_translator.h"

/// Writes the modes and modules of a Word specification as .req text.
namespace assay::word {

/// Writes the modes, and then the modules. Parts that have errors are left out.
ReqListing write_behaviour(const WordSpecification& specification, TermTranslator& terms,
                           TranslationErrors& errors);

}  // namespace assay::word
