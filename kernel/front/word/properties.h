#pragma once

#include "kernel/front/word/listing.h"
#include "kernel/front/word/term_translator.h"

/// Writes the requirements and properties of a Word specification as .req text.
namespace assay::word {

/// Properties already have the syntax of .req. Only their conditions are translated, since those mix types as
/// C does.
Listing write_properties(const std::vector<Property>& properties, TermTranslator& terms, Troubles& troubles);

}  // namespace assay::word
