#pragma once

#include "kernel/support/field_table.h"
#include "kernel/tesl/tesl_job.h"

/// The results of `assay tesl`, and their fields in JSON, HDF5, CSV and text. A job either solves its
/// specification and checks its formulas, or counts *patterns*. A pattern says at which instants each of some
/// chosen clocks ticks.
///
/// A TESL run is a sequence of *instants*. At each one, a *clock* (an event or a time scale) may *tick*, and
/// may have a numeric value, its *tag*. The *script* is the parsed TESL file. A run is *finished* if no
/// required tick is still to come. A *conflict* is a set of statements that together leave no run.
namespace assay::tesl {

/// The result of one `@ctl` statement.
struct FormulaResult {
  const TeslScript& script;
  std::string_view formula;  ///< The whole statement, with its `@`.
  const CtlResult& answer;
};

/// The numbers of patterns of one length.
struct PatternCount {
  std::uint64_t instants;
  const LevelStatistics& statistics;
};

std::vector<FormulaResult> formula_results(const TeslJob& job);
std::vector<PatternCount> pattern_counts(const TeslJob& job);

/// The fields of the specification as a whole.
const FieldTable<TeslJob>& tesl_result_fields();
const FieldTable<FormulaResult>& formula_result_fields();
const FieldTable<PatternCount>& pattern_count_fields();

/// The JSON field `conflict`, which is null if there is none.
FieldValue conflict_field(const std::optional<TeslUnsatCore>& conflict, const TeslScript& script);

// These return a caveat for the result, such as "no run goes on for ever". It is empty if there is none.
std::string_view remark_on(const LevelStatistics& statistics);
std::string_view remark_on(const CtlResult& result);

/// Whether the specification is not shown to be satisfiable, or a formula is not shown to hold.
bool has_violation(const TeslSession& session);

}  // namespace assay::tesl
