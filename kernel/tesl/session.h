#pragma once

#include <utility>

#include "kernel/support/notice.h"
#include "kernel/tesl/ctl.h"
#include "kernel/tesl/prefix_solver.h"

/// The interpreter of TESL scripts. It passes constraints to the solver, executes directives, and collects
/// the output for the user. A *script* is a parsed TESL file, and its *directives*, such as `@step` and
/// `@run`, are commands to the solver.
///
/// A TESL run is a sequence of *instants*. At each one, a *clock* (an event or a time scale) may *tick*, and
/// may have a numeric value, its *tag*. A *scenario* gives some ticks and tags of one instant. A *policy*
/// says which of the possible next instants the solver keeps. A *pattern* says at which instants each of some
/// chosen clocks ticks. `@event-concretize` picks values for the ticks and tags that a run leaves open on the
/// *driving* clocks, which the user names.
///
/// The solver compiles the constraints to a *model*, and explores it breadth first. A *level* is the set of
/// states after some number of instants, and is *wide* if it has so many that workers should expand it.
namespace assay::tesl {

struct TeslSettings {
  /// If this is not empty, directives are skipped, and the tick patterns of these clocks are counted.
  std::vector<std::string> counted_clocks;
  std::uint64_t counted_instants = 0;
  bool prints_instants = false;
  std::uint64_t seed = 0;  ///< The random seed of `@event-concretize`.
};

enum class TeslVerdict : std::uint8_t { Satisfiable, Unsatisfiable, Unknown };
std::string_view name_of(TeslVerdict verdict);

/// Executes the statements of a script. The script may grow between calls.
class TeslSession {
 public:
  /// Throws InputError.
  TeslSession(const TeslScript& script, TeslSettings settings);

  /// Does a limited amount of work. Returns Idle once it has reached the end of the script.
  PrefixSolver::WorkStatus advance(std::uint64_t memory);
  /// When `advance` returns WideLevel, the caller must expand the solver's current level of states.
  PrefixSolver& solver() { return solver_; }
  const PrefixSolver& solver() const { return solver_; }
  bool has_exited() const { return has_exited_; }

  TeslVerdict verdict() const;
  /// The statements that contradict each other. It is set once no run is left.
  const std::optional<TeslUnsatCore>& unsat_core() const { return unsat_core_; }
  /// Each result is paired with the index of its statement.
  const std::vector<std::pair<std::uint32_t, CtlResult>>& ctl_results() const { return ctl_results_; }
  /// The pattern counts, one for each instant.
  const std::vector<LevelStatistics>& counts() const { return counts_; }
  /// Returns the notices since the previous call.
  std::vector<Notice> take_notices() { return std::exchange(notices_, {}); }

 private:
  void report_new_results();
  void continue_run();
  void execute_statement(std::uint32_t number);
  void execute_directive(const TeslDirective& directive, const Span& span);
  void check_formula(std::uint32_t number);
  void select(std::uint64_t run_number, const Span& span);
  void concretize(std::optional<std::uint64_t> instant, const Span& span);
  void print(const ClockIds& chosen);
  void output(const TeslDirective& directive, const Span& span);
  std::optional<LevelHistory::Path> first_path(const Span& span);
  ClockIds chosen_or_all(const ClockIds& chosen) const;
  void emit_text(std::string text) { notices_.push_back({Notice::Kind::Text, std::move(text)}); }
  void warn(const Span& span, std::string message);

  const TeslScript& script_;
  TeslSettings settings_;
  PrefixSolver solver_;
  std::vector<std::uint64_t> skipped_steps_;  // Indexed by statement. Only used when counting.
  std::uint32_t next_statement_ = 0;
  std::size_t statements_seen_ = 0;
  bool has_exited_ = false;

  std::uint64_t min_steps_ = 0;
  std::optional<std::uint64_t> max_steps_;
  std::vector<TeslPolicy> policies_;
  ClockIds stop_clocks_, driving_clocks_;
  bool dumps_results_ = false;
  // The state of the current `@run`.
  std::optional<ClockIds> until_;
  std::uint64_t run_start_ = 0;
  bool has_pending_dump_ = false;

  std::uint64_t instants_reported_ = 0;
  std::optional<TeslUnsatCore> unsat_core_;
  std::vector<std::pair<std::uint32_t, CtlResult>> ctl_results_;
  std::vector<LevelStatistics> counts_;
  std::vector<Notice> notices_;
};

/// Lists the statements of the core, with their locations.
std::string describe(const TeslUnsatCore& core, const TeslScript& script);

}  // namespace assay::tesl
