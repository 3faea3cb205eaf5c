#pragma once

#include "kernel/frontends/parsed_model.h"

namespace assay::languages {

/// Whether the input is written so that the argument of kernel/numeric/short_numbers.h applies to it: a
/// constant of its pool that is close to a short fraction stands for that fraction. The input must load
/// without error.
bool has_recoverable_numbers(const frontends::Input& input);

}  // namespace assay::languages
