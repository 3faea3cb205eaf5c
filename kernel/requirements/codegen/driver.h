#pragma once

#include "kernel/requirements/codegen/c_names.h"

/// Generates the test driver for the generated C.
namespace assay::codegen {

/// Returns a C file with a `main` that implements the protocol of `assay test --against`.
std::string write_driver(const InstrumentedModel& instrumented, const StructLayout& layout,
                         const std::string& name);

}  // namespace assay::codegen
