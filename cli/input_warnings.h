#pragma once

#include "kernel/frontends/parsed_model.h"

namespace assay::cli {

/// Says on standard error which parts of the files are not read, or can have no effect.
void warn_of_unread_input(const frontends::Input& input);

/// The same, and what the translation of Word documents had to mend or guess.
void print_input_warnings(const frontends::Input& input);

}  // namespace assay::cli
