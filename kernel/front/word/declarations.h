#pragma once

#include "kernel/front/word/listing.h"
#include "kernel/front/word/term_translator.h"

namespace assay::word {

/// The tick and the dictionary.
Listing write_declarations(const Specification& specification, TermTranslator& terms, Troubles& troubles);

/// The names and functions that all which has been translated turned out to need.
Listing write_additions(const Dictionary& dictionary, const TermTranslator& terms);

}  // namespace assay::word
