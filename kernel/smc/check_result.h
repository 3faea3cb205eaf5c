#pragma once

#include "kernel/smc/check_job.h"
#include "kernel/smc/stats/distribution.h"
#include "kernel/support/field_table.h"

/// The results of `assay check`, and their fields in JSON, HDF5, CSV, text and HTML. To add a field to any of
/// these, add a line to `check_result_fields`.
namespace assay::smc {

/// All that is reported of one query. It refers to the job, and is valid until the job changes.
struct CheckResult {
  const CheckJob& job;
  std::size_t query;
  const frontends::Property& property;
  const QueryState& state;
  const QueryResult& answer;
  const stats::Estimate& estimate;         ///< That of `answer`.
  const stats::OutcomeCounts& counts;      ///< Those of `state`.
  std::optional<stats::Estimate> sampled;  ///< See QueryState::sampled_estimate.
};

CheckResult check_result(const CheckJob& job, std::size_t query);

/// A part of the distribution of one query.
template <class Part>
struct DistributionPart {
  std::size_t query;
  Part part;
};
using DistributionStep = DistributionPart<stats::EmpiricalDistribution::Step>;
using DistributionQuantile = DistributionPart<stats::EmpiricalDistribution::Quantile>;

const FieldTable<CheckResult>& check_result_fields();
const FieldTable<DistributionQuantile>& quantile_fields();

/// The tables of a result file that are described by fields: `results`, `settings`, and if they have content,
/// `distribution`, `quantiles` and `assumed_distributions`.
std::vector<Table> make_result_tables(const CheckJob& job);

}  // namespace assay::smc
