#pragma once

#include "kernel/front/word/listing.h"
#include "kernel/front/word/term_translator.h"

/// Writes the declarations of a Word specification as .req text.
namespace assay::word {

/// Writes the tick length, and one declaration for each entry of the data dictionary.
Listing write_declarations(const Specification& specification, TermTranslator& terms, Troubles& troubles);

/// Declares the undeclared variables and the helper functions that the translated code uses. Call it after
/// everything else is translated.
Listing write_additions(const Dictionary& dictionary, const TermTranslator& terms);

}  // namespace assay::word
