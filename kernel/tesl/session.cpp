#include "kernel/tesl/session.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/support/diagnostic.h"
#include "kernel/support/match.h"
#include "kernel/support/option.h"
#include "kernel/support/spelling.h"
#include "kernel/support/text.h"
#include "kernel/tesl/cancellation.h"
#include "kernel/tesl/concretization.h"
#include "kernel/tesl/render.h"

namespace assay::tesl {
namespace {

/// The work for one call of `advance`, in edges. It takes a few hundredths of a second.
constexpr std::int64_t effort_per_call = 20'000;
constexpr std::uint64_t max_runs_printed = 20;

constexpr std::size_t max_counted_clocks = 64;

constexpr const char* help = R"(Constraints hold from the next instant on:
  a implies b      a excludes b      a kills b      a when s implies b      a strictly precedes b
  a sporadic 1.0, 2.5      a periodic 2.0      a time delayed by 1.5 on t implies b      tag relation x = 2.0 * y
Directives:
  @step  @run [until a]  @minstep N  @maxstep N  @policy asap  @scenario [strict] N a (t -> 1.0)  @select #N
  @print [select a b]  @output vcd|csv|tikz|tex|pdf|svg  @ctl FORMULA  @exit
In a table, ^ is a tick, - an absence and x a clock that was killed. A blank may be either.
)";

ClockIds find_clocks(const std::vector<std::string>& names, const TeslScript& script) {
  ClockIds clocks;
  for (const std::string& name : names) {
    const auto found = script.clock_by_name.find(name);
    if (found == script.clock_by_name.end())
      reject(fmt::format("there is no clock '{}' to count", name),
             did_you_mean(name, keys_of(script.clock_by_name)));
    if (std::ranges::count(clocks, found->second) == 0) clocks.push_back(found->second);
  }
  if (clocks.size() > max_counted_clocks)
    reject(fmt::format("at most {} clocks can be counted", max_counted_clocks));
  return clocks;
}

}  // namespace

std::string_view name_of(TeslVerdict verdict) {
  constexpr std::array<std::string_view, 3> names{"satisfiable", "unsatisfiable", "unknown"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::string describe(const TeslUnsatCore& core, const TeslScript& script) {
  if (core.statements.empty()) return {};
  std::string text =
      fmt::format("{} {} enough for that{}:\n", core.statements.size() == 1 ? "This" : "These",
                  core.statements.size() == 1 ? "is" : "are", core.needs_policy ? ", under the policy" : "");
  for (const std::uint32_t number : core.statements) {
    const Span& span = script.statements[number].span;
    text += fmt::format("  {}: {}\n", format_location(span), printable(span.text()));
  }
  return core.is_minimal ? text : text + "Some of them may not be needed: that could not be settled.\n";
}

TeslSession::TeslSession(const TeslScript& script, TeslSettings settings)
    : script_(script),
      settings_(std::move(settings)),
      solver_(script, find_clocks(settings_.counted_clocks, script), settings_.counted_instants) {
  if (!settings_.counted_clocks.empty()) skipped_steps_ = step_counts_before_statements(script);
}

TeslVerdict TeslSession::verdict() const {
  if (solver_.run_count().is_zero()) return TeslVerdict::Unsatisfiable;
  const auto is_vacuous = [](const auto& checked) { return checked.second.is_vacuous; };
  if (solver_.length() == 0 && std::ranges::any_of(ctl_results_, is_vacuous)) return TeslVerdict::Unknown;
  return solver_.is_certain() ? TeslVerdict::Satisfiable : TeslVerdict::Unknown;
}

PrefixSolver::WorkStatus TeslSession::advance(std::uint64_t memory) {
  for (; statements_seen_ < script_.statements.size(); ++statements_seen_) {
    if (const auto* observation = std::get_if<ScenarioDirective>(&script_.statements[statements_seen_].body))
      solver_.prepare_for_scenario(observation->scenario);
  }
  for (std::int64_t effort = effort_per_call;;) {
    report_work(1 + script_.clocks.size() / 16);
    // Consecutive constraints are added first, so that the model is compiled only once for them.
    while (!until_ && !has_pending_dump_ && !has_exited_ && solver_.is_idle() &&
           next_statement_ < script_.statements.size() &&
           std::holds_alternative<std::vector<TeslConstraint>>(script_.statements[next_statement_].body))
      execute_statement(next_statement_++);
    if (const PrefixSolver::WorkStatus pause = solver_.work(effort, memory);
        pause != PrefixSolver::WorkStatus::Idle)
      return pause;
    report_new_results();
    if (until_) {
      continue_run();
    } else if (next_statement_ < script_.statements.size() && !has_exited_) {
      const bool may_take_long = std::holds_alternative<CtlFormula>(script_.statements[next_statement_].body);
      execute_statement(next_statement_++);
      if (may_take_long) return PrefixSolver::WorkStatus::EffortSpent;
    } else if (counts_.size() < settings_.counted_instants) {
      solver_.step({}, {});
    } else {
      return PrefixSolver::WorkStatus::Idle;
    }
  }
}

void TeslSession::report_new_results() {
  if (!settings_.counted_clocks.empty()) {
    const bool has_stepped =
        solver_.length() > counts_.size() ||
        (solver_.statistics().states == 0 && counts_.size() < settings_.counted_instants);
    if (has_stepped) counts_.push_back(solver_.statistics());
    return;
  }
  if (settings_.prints_instants && std::exchange(instants_reported_, solver_.length()) < solver_.length()) {
    const std::string runs = solver_.run_count().to_string();
    emit_text(fmt::format(
        "[{}] {}\n", solver_.length(),
        runs == "1" ? describe_ticks(first_cube_of(solver_.level()), *solver_.model()) : runs + " runs"));
  }
  if (verdict() == TeslVerdict::Unsatisfiable && !unsat_core_) {
    unsat_core_ = solver_.find_unsat_core();
    emit_text(
        fmt::format("No run has an instant {}.\n{}", unsat_core_->instant, describe(*unsat_core_, script_)));
  }
  if (std::exchange(has_pending_dump_, false)) print({});
}

void TeslSession::continue_run() {
  const bool is_long_enough = max_steps_ && solver_.length() >= *max_steps_;
  const bool is_finished = solver_.length() >= min_steps_ && solver_.has_finished_run();
  const bool is_stopped = solver_.length() > run_start_ && solver_.until_clock_ticked();
  if (!is_long_enough && !is_finished && !is_stopped && !unsat_core_) {
    solver_.step(policies_, *until_);
    return;
  }
  if (is_finished && !is_long_enough) solver_.keep_finished();
  until_.reset();
  has_pending_dump_ = dumps_results_;
}

void TeslSession::execute_statement(std::uint32_t number) {
  const TeslStatement& statement = script_.statements[number];
  const bool is_counting = !settings_.counted_clocks.empty();
  const std::uint64_t skipped = is_counting ? skipped_steps_[number] : 0;
  match(
      statement.body,
      [&](const std::vector<TeslConstraint>& constraints) {
        if (!constraints.empty()) solver_.add_constraint(number, skipped);
      },
      [&](const ScenarioDirective& observation) {
        const std::uint64_t length = solver_.length() + skipped;
        const std::uint64_t named = observation.when == ScenarioDirective::When::Now
                                        ? std::max<std::uint64_t>(length, 1)
                                        : length + 1;
        solver_.add_scenario(observation.when == ScenarioDirective::When::At ? observation.instant : named,
                             observation.scenario, number);
      },
      [&](const TeslDirective& directive) {
        if (!is_counting) execute_directive(directive, statement.span);
        if (is_counting && directive.kind == TeslDirective::Kind::SetPolicy)
          warn(statement.span, "patterns are counted without a policy");
      },
      [&](const CtlFormula&) {
        if (!is_counting) check_formula(number);
      });
}

void TeslSession::execute_directive(const TeslDirective& directive, const Span& span) {
  using enum TeslDirective::Kind;
  const ClockIds& clocks = directive.clocks;
  switch (directive.kind) {
    case MinStep: min_steps_ = *directive.number; break;
    case MaxStep: max_steps_ = directive.number; break;
    case SetPolicy: policies_.push_back(static_cast<TeslPolicy>(*directive.number)); break;
    case DumpResults: dumps_results_ = true; break;
    case Step: solver_.step(policies_, {}); break;
    case Run:
      until_ = stop_clocks_;
      until_->insert(until_->end(), clocks.begin(), clocks.end());
      run_start_ = solver_.length();
      break;
    case StopWhen: stop_clocks_.insert(stop_clocks_.end(), clocks.begin(), clocks.end()); break;
    case Stutter: solver_.stutter(); break;
    case Exit: has_exited_ = true; break;
    case Help: emit_text(help); break;
    case Select: select(*directive.number, span); break;
    case SelectByHash:
      warn(span, "a hash names a run only in Heron, so all runs are kept; @select #1 keeps the first");
      break;
    case DrivingClocks: driving_clocks_.insert(driving_clocks_.end(), clocks.begin(), clocks.end()); break;
    case Concretize: concretize(directive.number, span); break;
    case Print: print(clocks); break;
    case Output: output(directive, span); break;
  }
}

void TeslSession::check_formula(std::uint32_t number) {
  const TeslStatement& statement = script_.statements[number];
  const CtlResult& result = ctl_results_
                                .emplace_back(number, check_ctl(script_, solver_.constraint_set().constraints,
                                                                std::get<CtlFormula>(statement.body)))
                                .second;
  emit_text(fmt::format("{}: {}{}\n", printable(statement.span.text()), result.verdict(),
                        result.holds ? "" : fmt::format(" after {} states", result.states)));
  if (result.is_vacuous) warn(statement.span, "no run goes on for ever, so no formula is said to hold");
  if (std::ranges::any_of(std::span(script_.statements).subspan(number), &TeslStatement::has_constraints))
    warn(statement.span, "this was judged without the constraints that come after it");
  if (std::ranges::any_of(script_.statements, &TeslStatement::is_scenario))
    warn(statement.span, "this was judged on all runs, whatever @scenario says");
  if (result.run) emit_text(as_table(*result.run, chosen_or_all({})));
  if (result.loop_start)
    emit_text(fmt::format("From instant {} on, this repeats for ever.\n", *result.loop_start + 1));
}

void TeslSession::select(std::uint64_t run_number, const Span& span) {
  std::uint64_t passed = 0;
  std::optional<LevelHistory::Path> chosen;
  solver_.for_each_path([&](const LevelHistory::Path& path) {
    if (++passed == run_number) chosen = path;
    return passed < std::min(run_number, max_runs_selectable);
  });
  if (!chosen)
    warn(span, fmt::format("only {} of the {} runs can be selected, so all are kept", passed,
                           solver_.run_count().to_string()));
  if (chosen && solver_.run_count() > 1) solver_.select(*chosen);
}

void TeslSession::concretize(std::optional<std::uint64_t> instant, const Span& span) {
  if (driving_clocks_.empty()) warn(span, "no @driving-clock has been named");
  const std::optional<LevelHistory::Path> path = driving_clocks_.empty() ? std::nullopt : first_path(span);
  if (!path) return;
  solver_.select(*path);
  for (const auto& [at, scenario] :
       concretize_run(solver_, solver_.reconstruct_run(*path), driving_clocks_, instant, settings_.seed))
    solver_.add_scenario(at, scenario, std::nullopt);
}

void TeslSession::print(const ClockIds& chosen) {
  const std::string count = solver_.run_count().to_string();
  std::uint64_t printed = 0;
  solver_.for_each_run([&](const TeslRun& run) {
    emit_text(fmt::format("Run {} of {}:\n{}\n", ++printed, count, as_table(run, chosen_or_all(chosen))));
    return printed < max_runs_printed;
  });
  if (solver_.run_count() > static_cast<std::int64_t>(printed))
    emit_text(fmt::format("Only the first {} runs are printed. @select picks one, and {} lists more.\n",
                          printed, Option::Json));
}

void TeslSession::output(const TeslDirective& directive, const Span& span) {
  const std::optional<LevelHistory::Path> path = first_path(span);
  if (!path) return;
  const TeslRun run = solver_.reconstruct_run(*path);
  static const std::map<std::string, std::pair<const char*, std::string (*)(const TeslRun&, const ClockIds&)>>
      formats{{"vcd", {".vcd", as_vcd}}, {"csv", {".csv", as_csv}}, {"tikz", {".tex", as_tikz}},
              {"tex", {".tex", as_tex}}, {"pdf", {".tex", as_tex}}, {"svg", {".svg", as_svg}}};
  const auto [extension, write] = formats.at(directive.format);
  if (write != as_vcd && write != as_csv && run.instants.size() > max_instants_drawn)
    warn(span, fmt::format("only the first {} instants are drawn", max_instants_drawn));
  notices_.push_back({directive.format == "pdf" ? Notice::Kind::Pdf : Notice::Kind::File,
                      write(run, chosen_or_all(directive.clocks)),
                      (directive.file.empty() ? "output" : directive.file) + extension});
}

std::optional<LevelHistory::Path> TeslSession::first_path(const Span& span) {
  std::optional<LevelHistory::Path> first;
  solver_.for_each_path([&](const LevelHistory::Path& path) {
    first = path;
    return false;
  });
  if (!first) warn(span, "there is no run, so this does nothing");
  if (solver_.run_count() > 1)
    warn(span, fmt::format("there are {} runs, and this takes the first", solver_.run_count().to_string()));
  return first;
}

ClockIds TeslSession::chosen_or_all(const ClockIds& chosen) const {
  ClockIds all = chosen;
  for (ClockId clock = 0; chosen.empty() && clock < script_.clocks.size(); ++clock) all.push_back(clock);
  return all;
}

void TeslSession::warn(const Span& span, std::string message) {
  notices_.push_back(
      {Notice::Kind::Warning, render({.span = span, .message = std::move(message), .severity = "warning"})});
}

}  // namespace assay::tesl
