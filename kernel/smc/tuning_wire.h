#pragma once

#include "kernel/smc/methods/tuning.h"
#include "proto/check.capnp.h"

/// Converts the options and the tuning of kernel/methods to Cap'n Proto messages, and back.
namespace assay::smc {

void write_method_options(wire::MethodOptions::Builder out, const methods::MethodOptions& options);
methods::MethodOptions read_method_options(wire::MethodOptions::Reader in);

void write_tuning(wire::Tuning::Builder out, const methods::Tuning& tuning);
methods::Tuning read_tuning(wire::Tuning::Reader in);

}  // namespace assay::smc
