#pragma once

#include "kernel/verify/argument/claim_model.h"
#include "kernel/verify/verification_result.h"

/// The input of an argue job: an argument file, and the models to which it refers.
namespace assay::verify {

struct ArgueRequest {
  Source file;
  std::vector<std::string> constants;
  argument::ModelFiles library;
  std::uint64_t seed = 0;
  double confidence = 0.95;
  double half_width = 0.01;
  logic::Arithmetic arithmetic = logic::Arithmetic::Float;
};

}  // namespace assay::verify
