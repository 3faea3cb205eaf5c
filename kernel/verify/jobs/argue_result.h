#pragma once

#include "kernel/support/field_table.h"
#include "kernel/verify/jobs/argue_job.h"

/// The results of `assay argue`, and their fields in JSON, HDF5 and CSV. To add a field to any of these, add
/// a line to `claim_result_fields`, or for the argument as a whole, to `argue_result_fields`.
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
