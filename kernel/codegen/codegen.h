#pragma once

#include "kernel/front/anatomy.h"

/// Generates C99 from a deterministic model. The code uses no heap, and needs no library except libm.
namespace assay::codegen {

/// Every generated file begins with this text.
inline constexpr std::string_view signature = "/* Written by assay codegen.";

/// Returns NAME.h, NAME.c and NAME_driver.c. Throws InputError if the model is not deterministic.
std::vector<Source> write_c(front::Anatomy anatomy, std::string_view name);

}  // namespace assay::codegen
