#pragma once

#include "kernel/support/field_table.h"
#include "kernel/verify/jobs/verify_job.h"

/// The results of `assay verify`, and their fields in JSON, HDF5, CSV, text and HTML. To add a field to any
/// of these, add a line to `verify_result_fields`.
///
/// A property's *trigger* is the condition that makes it apply.
namespace assay::verify {

/// All that is reported of one property at one *point* of the grid, which is one combination of values of the
/// constants.
struct VerifyResult {
  const VerifyJob& job;
  std::size_t query;
  VerificationResult answer;
};

inline VerifyResult verify_result(const VerifyJob& job, std::size_t query) {
  return {job, query, job.result(query)};
}

const FieldTable<VerifyResult>& verify_result_fields();

}  // namespace assay::verify
