#pragma once

#include <string>

#include "kernel/verify/verification_result.h"

namespace assay::test {

struct Asking {
  verify::EngineKind engine = verify::EngineKind::Auto;
  std::vector<std::string> assumptions;
  std::optional<std::uint64_t> depth, memory;
  logic::Arithmetic arithmetic = logic::Arithmetic::Float;
};

/// The model is in PRISM's language if it begins with its type, and else a .req one.
verify::VerificationResult verified(const std::string& model, const std::string& property,
                                    const Asking& asking = {});

/// A model with one task, which runs in every tick.
inline std::string ticking(const std::string& declarations, const std::string& statements) {
  return declarations + " initial mode M { every tick { " + statements + " } }";
}

/// ASSAY_SEEDS multiplies their number, for a longer hunt.
unsigned seeds(unsigned usual);

/// Of its witness.
inline std::size_t steps_of(const verify::VerificationResult& outcome) {
  return outcome.witness ? outcome.witness->steps.size() - 1 : SIZE_MAX;
}

}  // namespace assay::test
