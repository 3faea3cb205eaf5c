#pragma once

#include <string>

#include "kernel/verify/verification_result.h"

/// Verifies one property of a model that is given as text.
namespace assay::test {

struct VerifySettings {
  verify::EngineKind engine = verify::EngineKind::Auto;
  std::vector<std::string> assumptions;
  std::optional<std::uint64_t> depth, memory;
  logic::Arithmetic arithmetic = logic::Arithmetic::Float;
};

/// The model is read as PRISM if it begins with "dtmc" or "ctmc", and otherwise as a .req model.
verify::VerificationResult verified(const std::string& model, const std::string& property,
                                    const VerifySettings& settings = {});

/// Returns a model with one task, which runs in every tick.
inline std::string ticking(const std::string& declarations, const std::string& statements) {
  return declarations + " initial mode M { every tick { " + statements + " } }";
}

/// Returns the number of steps in the witness, or SIZE_MAX if there is none.
inline std::size_t steps_of(const verify::VerificationResult& outcome) {
  return outcome.witness ? outcome.witness->steps.size() - 1 : SIZE_MAX;
}

}  // namespace assay::test
