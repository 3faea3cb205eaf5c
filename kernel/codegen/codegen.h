#pragma once

#include "kernel/front/anatomy.h"

/// A model as C99, with no heap and no library but libm.
namespace assay::codegen {

/// Each file begins with it.
inline constexpr std::string_view signature = "/* Written by assay codegen.";

/// NAME.h, NAME.c and NAME_driver.c. Throws InputError if the model is not deterministic.
std::vector<Source> write_c(front::Anatomy anatomy, std::string_view name);

}  // namespace assay::codegen
