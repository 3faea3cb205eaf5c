#pragma once

#include <functional>

#include "kernel/smc/check_request.h"
#include "kernel/smc/example_traces.h"

/// The result of `assay explain`.
namespace assay::smc {

struct PropertyExplanation {
  const ir::Model& model;
  const frontends::Property& property;
  const logic::Query* query = nullptr;    ///< Null for a compound, whose terms are explained by themselves.
  std::optional<ExampleTraces> examples;  ///< Only a formula in discrete time has them.
};

/// Visits each property as soon as its examples are found. Throws InputError, before the first visit.
void explain_properties(const CheckRequest& request,
                        const std::function<void(const PropertyExplanation&)>& visit);

}  // namespace assay::smc
