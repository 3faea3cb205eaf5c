#pragma once

#include "kernel/front/document.h"

namespace assay::cli {

/// Says on standard error which parts of the files are not read, or can have no effect.
void tell_what_is_unread(const front::Input& input);

/// The same, and what the translation of Word documents had to mend or guess.
void warn_of_marks(const front::Input& input);

}  // namespace assay::cli
