#pragma once

#include "kernel/requirements/codegen/c_names.h"

/// Generates the test driver for the generated C.
namespace assay::codegen {

/// Returns a C file with a `main` that lets `assay test --against` run the generated code. It reads one
/// request per line from standard input (`reset`, `step x=1`, `call NAME` or `tick`), and replies with the
/// values of the variables. See "Back to back" in docs/reference/testing.md.
std::string write_driver(const InstrumentedModel& instrumented, const StructLayout& layout,
                         const std::string& name);

}  // namespace assay::codegen
