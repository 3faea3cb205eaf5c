#pragma once

#include "kernel/frontends/parsed_model.h"
#include "kernel/verify/verification_result.h"

/// The input of a verify job: the properties to prove or refute, and how to do so.
namespace assay::verify {

struct VerifyRequest {
  frontends::Input input;
  std::vector<std::string> assumptions;
  EngineKind engine = EngineKind::Auto;
  logic::Arithmetic arithmetic = logic::Arithmetic::Float;
};

}  // namespace assay::verify
