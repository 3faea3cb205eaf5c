#pragma once

#include "kernel/frontends/instrumented_model.h"

/// Generates C99 from a deterministic model. The code uses no heap, and needs no library except libm.
namespace assay::codegen {

/// Every generated file begins with this text.
inline constexpr std::string_view generated_file_marker = "/* Written by assay codegen.";

/// Returns NAME.h, NAME.c and NAME_driver.c. Throws InputError if the model is not deterministic.
std::vector<Source> write_c(frontends::InstrumentedModel instrumented, std::string_view name);

}  // namespace assay::codegen
