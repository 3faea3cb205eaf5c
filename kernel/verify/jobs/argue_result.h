#pragma once

#include "kernel/support/field_table.h"
#include "kernel/verify/jobs/argue_job.h"

/// The results of `assay argue`, and their fields in JSON, HDF5 and CSV. To add a field to any of these, add
/// a line to `claim_result_fields`, or for the argument as a whole, to `argue_result_fields`.
///
/// An *argument* is a structured proof. Each of its *claims* says that the runs of a model that meet some
/// *assumptions* have some properties, its *assertions*. A *proof rule* derives a claim from other claims,
/// its *premises*. The *root* is the claim that the argument sets out to prove. A *side condition* must be
/// shown before a rule may be applied. The rule `split` divides a claim's runs into *cases*. A claim is
/// *trusted* if it is accepted without proof. A *task* is one search or one probability to sample, and a
/// *leaf* is the part of a task that a worker computes as one unit.
namespace assay::verify {

/// All that is reported of an argument.
struct ArgueResult {
  const ArgueRequest& request;
  argument::Assessment assessment;
};

/// A claim, or a case or side condition that was generated for one.
struct ClaimResult {
  const ArgueResult& whole;
  const argument::ArgumentNode& node;
};

const FieldTable<ArgueResult>& argue_result_fields();
const FieldTable<ClaimResult>& claim_result_fields();
const FieldTable<argument::TrustedItem>& trusted_item_fields();

}  // namespace assay::verify
