#pragma once

#include "kernel/front/document.h"

namespace assay::cli {

/// Says on standard error what the translation of Word documents had to mend, guess or leave unsaid.
void warn_of_marks(const front::Input& input);

}  // namespace assay::cli
