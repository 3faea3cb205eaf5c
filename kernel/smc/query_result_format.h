#pragma once

#include "kernel/smc/query_result.h"

/// Formats the parts of a query's result for people to read.
namespace assay::smc {

/// Returns the value with as many digits as its bounds justify, or a dash if there is no value.
std::string format_estimate(const QueryResult& result);
/// Returns text such as "holds" or "undecided (leans to holds)".
std::string format_verdict(const QueryResult& result);
/// Gives the approximate interval if it differs from the bounds, and says if the result is incomplete.
std::string format_caveats(const QueryResult& result);

}  // namespace assay::smc
