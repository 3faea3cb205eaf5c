#pragma once

#include "kernel/front/word/listing.h"
#include "kernel/front/word/term_translator.h"

namespace assay::word {

/// They are in the syntax of .req already, but their conditions mix types as the rest of a document does.
Listing write_properties(const std::vector<Property>& properties, TermTranslator& terms, Troubles& troubles);

}  // namespace assay::word
