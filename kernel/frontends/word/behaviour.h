#pragma once

#include "kernel/frontends/word/req_listing.h"
#include "kernel/frontends/word/term_translator.h"

/// Writes the modes and modules of a Word specification as .req text. A *mode* is a state of the model's
/// state machine, and a *module* is a procedure. Their code is translated from C, statement by statement.
namespace assay::word {

/// Writes the modes, and then the modules. Parts that have errors are left out.
ReqListing write_behaviour(const WordSpecification& specification, TermTranslator& terms,
                           TranslationErrors& errors);

}  // namespace assay::word
