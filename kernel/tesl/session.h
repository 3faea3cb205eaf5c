#pragma once

#include <utility>

#include "kernel/tesl/ctl.h"
#include "kernel/tesl/solver.h"

namespace assay::tesl {

struct Settings {
  std::vector<std::string> counted;  ///< With these, directives are passed over and patterns are counted.
  std::uint64_t counted_instants = 0;
  bool prints_instants = false;
  std::uint64_t seed = 0;  ///< For `@event-concretize`.
};

/// What a session has for the user.
struct Notice {
  enum class Kind : std::uint8_t { Text, Warning, File, Pdf };

  Kind kind;
  std::string text;
  std::string file;  ///< A name with no folder. For a PDF, that of its TeX source.
};

enum class Verdict : std::uint8_t { Satisfiable, Unsatisfiable, Unknown };
std::string_view name_of(Verdict verdict);

/// Carries out the statements of a script, which may grow meanwhile.
class Session {
 public:
  /// Throws InputError.
  Session(const Script& script, Settings settings);

  /// Idle once it has come to the end of the script.
  Solver::Pause advance(std::uint64_t memory);
  /// For a wide level.
  Solver& solver() { return solver_; }
  const Solver& solver() const { return solver_; }
  bool has_exited() const { return has_exited_; }

  Verdict verdict() const;
  /// Once no prefix is left.
  const std::optional<Conflict>& conflict() const { return conflict_; }
  /// Each with its statement.
  const std::vector<std::pair<std::uint32_t, CtlResult>>& ctl_results() const { return ctl_results_; }
  /// By instant.
  const std::vector<Figures>& counts() const { return counts_; }
  /// Those since it was last asked.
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
  std::vector<std::uint64_t> steps_passed_over_;  // By statement, when counting.
  std::uint32_t next_statement_ = 0;
  std::size_t statements_seen_ = 0;
  bool has_exited_ = false;

  std::uint64_t min_steps_ = 0;
  std::optional<std::uint64_t> max_steps_;
  std::vector<Policy> policies_;
  Clocks stop_clocks_, driving_clocks_;
  bool dumps_results_ = false;
  // Of the `@run` under way.
  std::optional<Clocks> until_;
  std::uint64_t run_from_ = 0;
  bool owes_dump_ = false;

  std::uint64_t instants_told_ = 0;
  std::optional<Conflict> conflict_;
  std::vector<std::pair<std::uint32_t, CtlResult>> ctl_results_;
  std::vector<Figures> counts_;
  std::vector<Notice> notices_;
};

/// Which constraints are to blame, with their lines.
std::string describe(const Conflict& conflict, const Script& script);

}  // namespace assay::tesl
