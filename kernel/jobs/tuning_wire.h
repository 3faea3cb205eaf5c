#pragma once

#include "kernel/methods/tuning.h"
#include "proto/check.capnp.h"

/// Converts the options and the tuning of kernel/methods to Cap'n Proto messages, and back.
namespace assay::jobs {

void write_options(wire::MethodOptions::Builder out, const methods::Options& options);
methods::Options options_from(wire::MethodOptions::Reader in);

void write_tuning(wire::Tuning::Builder out, const methods::Tuning& tuning);
methods::Tuning tuning_from(wire::Tuning::Reader in);

}  // namespace assay::jobs
