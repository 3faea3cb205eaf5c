#pragma once

#include "kernel/frontends/word/req_listing.h"
#include "kernel/frontends/word/term_translator.h"

/// Writes the requirements and properties of a Word specification as .req text.
namespace assay::word {

/// Properties already have the syntax of .req. Only their conditions are translated, since those may mix
/// types as C does: `G flag == 1` becomes `G flag`.
ReqListing write_properties(const std::vector<WordProperty>& properties, TermTranslator& terms,
                            TranslationErrors& errors);

}  // namespace assay::word
