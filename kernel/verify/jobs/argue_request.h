#pragma once

#include "kernel/verify/argument/claim_model.h"
#include "kernel/verify/verification_result.h"

/// The input of an argue job: an argument file (a structured proof), and the models to which it refers.
namespace assay::verify {

struct ArgueRequest {
  Source file;
  std::vector<std::string> constants;
  argument::ModelFiles library;  ///< The contents of the model files, so that workers need not open them.
  std::uint64_t seed = 0;
  double confidence = 0.95;
  double half_width = 0.01;  ///< The half-width of the interval at which a `P=?` is answered.
  logic::Arithmetic arithmetic = logic::Arithmetic::Float;
};

}  // namespace assay::verify
