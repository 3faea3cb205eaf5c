#pragma once

#include <utility>

#include "kernel/tesl/ctl.h"
#include "kernel/tesl/solver.h"

/// The interpreter of TESL scripts. It passes constraints to the solver, executes directives, and collects
/// the output for the user.
namespace assay::tesl {

struct Settings {
  /// If this is not empty, directives are skipped, and the tick patterns of these clocks are counted.
  std::vector<std::string> counted;
  std::uint64_t counted_instants = 0;
  bool prints_instants = false;
  std::uint64_t seed = 0;  ///< The random seed of `@event-concretize`.
};

/// Output of a session, which the caller prints or saves.
struct Notice {
  enum class Kind : std::uint8_t { Text, Warning, File, Pdf };

  Kind kind;
  std::string text;
  std::string file;  ///< A file name without a folder. For a PDF, it is the name of the TeX source.
};

enum class Verdict : std::uint8_t { Satisfiable, Unsatisfiable, Unknown };
std::string_view name_of(Verdict verdict);

/// Executes the statements of a script. The script may grow between calls.
class Session {
 public:
  /// Throws InputError.
  Session(const Script& script, Settings settings);

  /// Does a limited amount of work. Returns Idle once it has reached the end of the script.
  Solver::Pause advance(std::uint64_t memory);
  /// Gives the caller access to a wide level, which the caller must expand.
  Solver& solver() { return solver_; }
  const Solver& solver() const { return solver_; }
  bool has_exited() const { return has_exited_; }

  Verdict verdict() const;
  /// It is set once no prefix is left.
  const std::optional<Conflict>& conflict() const { return conflict_; }
  /// Each result is paired with the index of its statement.
  const std::vector<std::pair<std::uint32_t, CtlResult>>& ctl_results() const { return ctl_results_; }
  /// The pattern counts, one for each instant.
  const std::vector<Figures>& counts() const { return counts_; }
  /// Returns the notices since the previous call.
  std::vector<Notice> take_notices() { return std::exchange(notices_, {}); }

 private:
  void take_stock();
  void go_on_running();
  void carry_out(std::uint32_t number);
  void obey(const Directive& directive, const Span& span);
  void check(std::uint32_t number);
  void select(std::uint64_t place, const Span& span);
  void concretize(std::optional<std::uint64_t> instant, const Span& span);
  void print(const Clocks& chosen);
  void output(const Directive& directive, const Span& span);
  std::optional<History::Path> first_path(const Span& span);
  Clocks or_all(const Clocks& chosen) const;
  void say(std::string text) { notices_.push_back({Notice::Kind::Text, std::move(text)}); }
  void warn(const Span& span, std::string message);

  const Script& script_;
  Settings settings_;
  Solver solver_;
  std::vector<std::uint64_t> steps_passed_over_;  // Indexed by statement. Only used when counting.
  std::uint32_t next_statement_ = 0;
  std::size_t statements_seen_ = 0;
  bool has_exited_ = false;

  std::uint64_t min_steps_ = 0;
  std::optional<std::uint64_t> max_steps_;
  std::vector<Policy> policies_;
  Clocks stop_clocks_, driving_clocks_;
  bool dumps_results_ = false;
  // The state of the current `@run`.
  std::optional<Clocks> until_;
  std::uint64_t run_from_ = 0;
  bool owes_dump_ = false;

  std::uint64_t instants_told_ = 0;
  std::optional<Conflict> conflict_;
  std::vector<std::pair<std::uint32_t, CtlResult>> ctl_results_;
  std::vector<Figures> counts_;
  std::vector<Notice> notices_;
};

/// Lists the statements of the core, with their locations.
std::string describe(const Conflict& conflict, const Script& script);

}  // namespace assay::tesl
