#include "kernel/tesl/session.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/base/diagnostic.h"
#include "kernel/base/match.h"
#include "kernel/base/spelling.h"
#include "kernel/base/text.h"
#include "kernel/tesl/concretization.h"
#include "kernel/tesl/render.h"
#include "kernel/tesl/stop.h"

namespace assay::tesl {
namespace {

/// The work for one call of `advance`, in edges. It takes a few hundredths of a second.
constexpr std::int64_t effort_at_once = 20'000;
constexpr std::uint64_t most_runs_printed = 20;

constexpr std::size_t most_counted = 64;

constexpr const char* help = R"(Constraints hold from the next instant on:
  a implies b      a excludes b      a kills b      a when s implies b      a strictly precedes b
  a sporadic 1.0, 2.5      a periodic 2.0      a time delayed by 1.5 on t implies b      tag relation x = 2.0 * y
Directives:
  @step  @run [until a]  @minstep N  @maxstep N  @policy asap  @scenario [strict] N a (t -> 1.0)  @select #N
  @print [select a b]  @output vcd|csv|tikz|tex|pdf|svg  @ctl FORMULA  @exit
In a table, ^ is a tick, - an absence and x a clock that was killed. A blank may be either.
)";

Clocks find_clocks(const std::vector<std::string>& names, const Script& script) {
  Clocks clocks;
  for (const std::string& name : names) {
    const auto found = script.clock_by_name.find(name);
    if (found == script.clock_by_name.end())
      reject(fmt::format("there is no clock '{}' to count", name),
             did_you_mean(name, keys_of(script.clock_by_name)));
    if (std::ranges::count(clocks, found->second) == 0) clocks.push_back(found->second);
  }
  if (clocks.size() > most_counted) reject(fmt::format("at most {} clocks can be counted", most_counted));
  return clocks;
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr std::array<std::string_view, 3> names{"satisfiable", "unsatisfiable", "unknown"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::string describe(const Conflict& conflict, const Script& script) {
  if (conflict.statements.empty()) return {};
  std::string text = fmt::format(
      "{} {} enough for that{}:\n", conflict.statements.size() == 1 ? "This" : "These",
      conflict.statements.size() == 1 ? "is" : "are", conflict.needs_policy ? ", under the policy" : "");
  for (const std::uint32_t number : conflict.statements) {
    const Span& span = script.statements[number].span;
    text += fmt::format("  {}: {}\n", locate(span), printable(span.text()));
  }
  return conflict.is_minimal ? text : text + "Some of them may not be needed: that could not be settled.\n";
}

Session::Session(const Script& script, Settings settings)
    : script_(script),
      settings_(std::move(settings)),
      solver_(script, find_clocks(settings_.counted, script), settings_.counted_instants) {
  if (!settings_.counted.empty()) steps_passed_over_ = steps_before(script);
}

Verdict Session::verdict() const {
  if (solver_.run_count().is_zero()) return Verdict::Unsatisfiable;
  const auto is_vacuous = [](const auto& checked) { return checked.second.is_vacuous; };
  if (solver_.length() == 0 && std::ranges::any_of(ctl_results_, is_vacuous)) return Verdict::Unknown;
  return solver_.is_certain() ? Verdict::Satisfiable : Verdict::Unknown;
}

Solver::Pause Session::advance(std::uint64_t memory) {
  for (; statements_seen_ < script_.statements.size(); ++statements_seen_) {
    if (const auto* observation = std::get_if<Observation>(&script_.statements[statements_seen_].body))
      solver_.expect(observation->scenario);
  }
  for (std::int64_t effort = effort_at_once;;) {
    report_work(1 + script_.clocks.size() / 16);
    // Consecutive constraints are added first, so that the model is compiled only once for them.
    while (!until_ && !owes_dump_ && !has_exited_ && solver_.is_idle() &&
           next_statement_ < script_.statements.size() &&
           std::holds_alternative<std::vector<Constraint>>(script_.statements[next_statement_].body))
      carry_out(next_statement_++);
    if (const Solver::Pause pause = solver_.work(effort, memory); pause != Solver::Pause::Idle) return pause;
    take_stock();
    if (until_) {
      go_on_running();
    } else if (next_statement_ < script_.statements.size() && !has_exited_) {
      const bool may_take_long = std::holds_alternative<CtlFormula>(script_.statements[next_statement_].body);
      carry_out(next_statement_++);
      if (may_take_long) return Solver::Pause::Tired;
    } else if (counts_.size() < settings_.counted_instants) {
      solver_.step({}, {});
    } else {
      return Solver::Pause::Idle;
    }
  }
}

void Session::take_stock() {
  if (!settings_.counted.empty()) {
    const bool has_stepped = solver_.length() > counts_.size() ||
                             (solver_.figures().states == 0 && counts_.size() < settings_.counted_instants);
    if (has_stepped) counts_.push_back(solver_.figures());
    return;
  }
  if (settings_.prints_instants && std::exchange(instants_told_, solver_.length()) < solver_.length()) {
    const std::string runs = solver_.run_count().spell();
    say(fmt::format(
        "[{}] {}\n", solver_.length(),
        runs == "1" ? describe_ticks(first_cube_of(solver_.level()), *solver_.model()) : runs + " runs"));
  }
  if (verdict() == Verdict::Unsatisfiable && !conflict_) {
    conflict_ = solver_.explain();
    say(fmt::format("No run has an instant {}.\n{}", conflict_->instant, describe(*conflict_, script_)));
  }
  if (std::exchange(owes_dump_, false)) print({});
}

void Session::go_on_running() {
  const bool is_long_enough = max_steps_ && solver_.length() >= *max_steps_;
  const bool is_finished = solver_.length() >= min_steps_ && solver_.has_finished_run();
  const bool is_stopped = solver_.length() > run_from_ && solver_.ticks_until();
  if (!is_long_enough && !is_finished && !is_stopped && !conflict_) {
    solver_.step(policies_, *until_);
    return;
  }
  if (is_finished && !is_long_enough) solver_.keep_finished();
  until_.reset();
  owes_dump_ = dumps_results_;
}

void Session::carry_out(std::uint32_t number) {
  const Statement& statement = script_.statements[number];
  const bool is_counting = !settings_.counted.empty();
  const std::uint64_t passed_over = is_counting ? steps_passed_over_[number] : 0;
  match(
      statement.body,
      [&](const std::vector<Constraint>& constraints) {
        if (!constraints.empty()) solver_.enact(number, passed_over);
      },
      [&](const Observation& observation) {
        const std::uint64_t length = solver_.length() + passed_over;
        const std::uint64_t named =
            observation.when == Observation::When::Now ? std::max<std::uint64_t>(length, 1) : length + 1;
        solver_.observe(observation.when == Observation::When::At ? observation.instant : named,
                        observation.scenario, number);
      },
      [&](const Directive& directive) {
        if (!is_counting) obey(directive, statement.span);
        if (is_counting && directive.kind == Directive::Kind::SetPolicy)
          warn(statement.span, "patterns are counted without a policy");
      },
      [&](const CtlFormula&) {
        if (!is_counting) check(number);
      });
}

void Session::obey(const Directive& directive, const Span& span) {
  using enum Directive::Kind;
  const Clocks& clocks = directive.clocks;
  switch (directive.kind) {
    case MinStep: min_steps_ = *directive.number; break;
    case MaxStep: max_steps_ = directive.number; break;
    case SetPolicy: policies_.push_back(static_cast<Policy>(*directive.number)); break;
    case DumpResults: dumps_results_ = true; break;
    case Step: solver_.step(policies_, {}); break;
    case Run:
      until_ = stop_clocks_;
      until_->insert(until_->end(), clocks.begin(), clocks.end());
      run_from_ = solver_.length();
      break;
    case StopWhen: stop_clocks_.insert(stop_clocks_.end(), clocks.begin(), clocks.end()); break;
    case Stutter: solver_.stutter(); break;
    case Exit: has_exited_ = true; break;
    case Help: say(help); break;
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

void Session::check(std::uint32_t number) {
  const Statement& statement = script_.statements[number];
  const CtlResult& result = ctl_results_
                                .emplace_back(number, check_ctl(script_, solver_.recipe().constraints,
                                                                std::get<CtlFormula>(statement.body)))
                                .second;
  say(fmt::format("{}: {}{}\n", printable(statement.span.text()), result.verdict(),
                  result.holds ? "" : fmt::format(" after {} states", result.states)));
  if (result.is_vacuous) warn(statement.span, "no run goes on for ever, so no formula is said to hold");
  if (std::ranges::any_of(std::span(script_.statements).subspan(number), &Statement::constrains))
    warn(statement.span, "this was judged without the constraints that come after it");
  if (std::ranges::any_of(script_.statements, &Statement::observes))
    warn(statement.span, "this was judged on all runs, whatever @scenario says");
  if (result.run) say(as_table(*result.run, or_all({})));
  if (result.loop_start)
    say(fmt::format("From instant {} on, this repeats for ever.\n", *result.loop_start + 1));
}

void Session::select(std::uint64_t place, const Span& span) {
  std::uint64_t passed = 0;
  std::optional<History::Path> chosen;
  solver_.for_each_path([&](const History::Path& path) {
    if (++passed == place) chosen = path;
    return passed < std::min(place, most_runs_selectable);
  });
  if (!chosen)
    warn(span, fmt::format("only {} of the {} runs can be selected, so all are kept", passed,
                           solver_.run_count().spell()));
  if (chosen && solver_.run_count() > 1) solver_.select(*chosen);
}

void Session::concretize(std::optional<std::uint64_t> instant, const Span& span) {
  if (driving_clocks_.empty()) warn(span, "no @driving-clock has been named");
  const std::optional<History::Path> path = driving_clocks_.empty() ? std::nullopt : first_path(span);
  if (!path) return;
  solver_.select(*path);
  for (const auto& [at, scenario] :
       concretization_of(solver_, solver_.run_of(*path), driving_clocks_, instant, settings_.seed))
    solver_.observe(at, scenario, std::nullopt);
}

void Session::print(const Clocks& chosen) {
  const std::string count = solver_.run_count().spell();
  std::uint64_t printed = 0;
  solver_.for_each_run([&](const Run& run) {
    say(fmt::format("Run {} of {}:\n{}\n", ++printed, count, as_table(run, or_all(chosen))));
    return printed < most_runs_printed;
  });
  if (solver_.run_count() > static_cast<std::int64_t>(printed))
    say(fmt::format("Only the first {} runs are printed. @select picks one, and --json lists more.\n",
                    printed));
}

void Session::output(const Directive& directive, const Span& span) {
  const std::optional<History::Path> path = first_path(span);
  if (!path) return;
  const Run run = solver_.run_of(*path);
  static const std::map<std::string, std::pair<const char*, std::string (*)(const Run&, const Clocks&)>>
      formats{{"vcd", {".vcd", as_vcd}}, {"csv", {".csv", as_csv}}, {"tikz", {".tex", as_tikz}},
              {"tex", {".tex", as_tex}}, {"pdf", {".tex", as_tex}}, {"svg", {".svg", as_svg}}};
  const auto [extension, write] = formats.at(directive.format);
  if (write != as_vcd && write != as_csv && run.instants.size() > most_instants_drawn)
    warn(span, fmt::format("only the first {} instants are drawn", most_instants_drawn));
  notices_.push_back({directive.format == "pdf" ? Notice::Kind::Pdf : Notice::Kind::File,
                      write(run, or_all(directive.clocks)),
                      (directive.file.empty() ? "output" : directive.file) + extension});
}

std::optional<History::Path> Session::first_path(const Span& span) {
  std::optional<History::Path> first;
  solver_.for_each_path([&](const History::Path& path) {
    first = path;
    return false;
  });
  if (!first) warn(span, "there is no run, so this does nothing");
  if (solver_.run_count() > 1)
    warn(span, fmt::format("there are {} runs, and this takes the first", solver_.run_count().spell()));
  return first;
}

Clocks Session::or_all(const Clocks& chosen) const {
  Clocks all = chosen;
  for (Clock clock = 0; chosen.empty() && clock < script_.clocks.size(); ++clock) all.push_back(clock);
  return all;
}

void Session::warn(const Span& span, std::string message) {
  notices_.push_back(
      {Notice::Kind::Warning, render({.span = span, .message = std::move(message), .severity = "warning"})});
}

}  // namespace assay::tesl
