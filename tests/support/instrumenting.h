#pragma once

#include "kernel/frontends/instrumented_model.h"
#include "kernel/frontends/languages/languages.h"

/// Instruments a model that is given as text, for the tests of lint and test generation.
namespace assay::test {

inline frontends::InstrumentedModel instrumented_model_of(const std::string& model,
                                                          const std::string& name = "model.req") {
  return languages::instrument({.model = {name, model}, .purpose = frontends::Purpose::Review}, "");
}

}  // namespace assay::test
