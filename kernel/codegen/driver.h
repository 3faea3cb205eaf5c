#pragma once

#include "kernel/codegen/c_names.h"

namespace assay::codegen {

/// A `main` that speaks the protocol of `assay test --against`.
std::string write_driver(const Anatomy& anatomy, const Layout& layout, const std::string& name);

}  // namespace assay::codegen
