#pragma once

#include "kernel/frontends/word/req_listing.h"
#include "kernel/frontends/word/term_translator.h"

/// Writes the declarations of a Word specification as .req text. Most come from the *data dictionary*, which
/// is the document's table of variables, inputs and constants.
namespace assay::word {

/// Writes the tick length, and one declaration for each entry of the data dictionary.
ReqListing write_declarations(const WordSpecification& specification, TermTranslator& terms,
                              TranslationErrors& errors);

/// Declares the undeclared variables and the helper functions that the translated code uses. Call it after
/// everything else is translated.
ReqListing write_implicit_declarations(const DataDictionary& dictionary, const TermTranslator& terms);

}  // namespace assay::word
