#include "cli/progress_line.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "cli/campaign_output.h"
#include "cluster/launcher.h"
#include "report/text/check_text.h"
#include "report/text/number_format.h"
#include "report/text/tesl_text.h"
#include "report/text/verify_text.h"

namespace assay::cli {
namespace {

constexpr const char* erase_line = "\r\x1B[K";
/// A line that wrapped could not be redrawn.
constexpr const char* wrap_off = "\x1B[?7l";
constexpr const char* wrap_on = "\x1B[?7h";

}  // namespace

ProgressLine::ProgressLine(const Campaign& campaign, std::optional<Seconds> time_limit)
    : campaign_(campaign),
      time_limit_(time_limit),
      done_at_start_(campaign.progress().done),
      is_terminal_(!cluster::launched_rank() &&
                   isatty(STDERR_FILENO) != 0),  // Launchers put their own in between.
      due_(is_terminal_ ? 0.3 : 1.0) {}

ProgressLine::~ProgressLine() {
  if (is_drawn_) print_to_stderr(erase_line);
}

void ProgressLine::update() {
  const Seconds elapsed = stopwatch_.elapsed();
  if (elapsed < due_) return;
  warn_if_very_long(elapsed);
  const std::string line = format_line(elapsed);
  print_to_stderr(is_terminal_ ? fmt::format("{}{}{}{}", erase_line, wrap_off, line, wrap_on)
                               : fmt::format("assay: after {}: {}\n", report::to_string(elapsed), line));
  is_drawn_ = is_terminal_;
  due_ = elapsed + (is_terminal_ ? Seconds{0.25} : std::min(elapsed, Seconds{60}));
}

void ProgressLine::print_note(const std::string& message) const {
  if (is_drawn_) print_to_stderr(erase_line);
  note(message);
}

std::string ProgressLine::format_line(Seconds elapsed) const {
  const JobProgress progress = campaign_.progress();
  if (report::progress_unit(campaign_) == "unit")
    return progress.expected == 1
               ? "searching"
               : fmt::format("{} of {} decisions", progress.done, progress.expected.value_or(0));
  if (report::progress_unit(campaign_) != "run") {
    const auto is_open = [](const coordinator::NamedJob& named) {
      return named.job->progress().done != named.job->progress().expected;
    };
    const auto current = std::ranges::find_if(campaign_.jobs, is_open);
    if (current == campaign_.jobs.end()) return "finishing";
    if (const auto* tesl = report::job_as<tesl::TeslJob>(*current))
      return report::describe_current_work(*tesl);
    return fmt::format(
        "{} of {}  {}", progress.done,
        report::pluralize(static_cast<std::uint64_t>(progress.expected.value_or(progress.done)), "leaf"),
        report::describe_current_work(*report::job_as<verify::LeafJob>(*current)));
  }
  const std::string current = current_check();
  if (progress.done == done_at_start_)
    return is_piloting() ? current : "compiling the model and making its first runs";
  const auto done = static_cast<double>(progress.done);
  const double rate = (done - static_cast<double>(done_at_start_)) / elapsed.count();
  std::string line =
      progress.expected > 0.0 ? fmt::format("{}%  ", std::floor(100 * done / *progress.expected)) : "";
  line += fmt::format("{} runs  {}/s", report::format_si(done), report::format_si(rate));

  const Seconds left =
      std::min(time_to_goal(elapsed), time_limit_ ? *time_limit_ - elapsed : Seconds{INFINITY});
  if (std::isfinite(left.count()))
    line += fmt::format("  {} left", report::to_string(std::max(left, Seconds{0})));
  return current.empty() ? line : fmt::format("{}  {}", line, current);
}

Seconds ProgressLine::time_to_goal(Seconds elapsed) const {
  const JobProgress progress = campaign_.progress();
  if (!progress.expected || progress.done <= done_at_start_) return Seconds{INFINITY};
  return elapsed * (*progress.expected - static_cast<double>(progress.done)) /
         static_cast<double>(progress.done - done_at_start_);
}

bool ProgressLine::is_piloting() const {
  return std::ranges::any_of(campaign_.jobs, [](const coordinator::NamedJob& named) {
    const auto* check = report::job_as<smc::CheckJob>(named);
    return check != nullptr && std::ranges::any_of(check->query_states(), &smc::QueryState::is_piloting);
  });
}

std::string ProgressLine::current_check() const {
  const auto current = std::ranges::find_if(campaign_.jobs, [](const coordinator::NamedJob& named) {
    const auto* check = report::job_as<smc::CheckJob>(named);
    return check != nullptr && std::ranges::any_of(check->query_states(), &smc::QueryState::is_active);
  });
  if (current == campaign_.jobs.end()) return {};
  return fmt::format("{}{}{}", current->name, current->name.empty() ? "" : ": ",
                     report::describe_current_work(*report::job_as<smc::CheckJob>(*current)));
}

/// The first runs wait for the compiler, so the rate is taken from when some were there.
void ProgressLine::warn_if_very_long(Seconds elapsed) {
  const JobProgress progress = campaign_.progress();
  if (has_warned_ || report::progress_unit(campaign_) != "run" || !progress.expected ||
      progress.done == done_at_start_)
    return;
  if (!first_measurement_) first_measurement_ = {elapsed, progress.done};
  const auto [then, done_then] = *first_measurement_;
  if (elapsed - then < Seconds{1} || progress.done <= done_then) return;
  const Seconds left = (elapsed - then) * (*progress.expected - static_cast<double>(progress.done)) /
                       static_cast<double>(progress.done - done_then);
  if (left < std::chrono::days(1)) return;
  has_warned_ = true;
  if (is_drawn_) print_to_stderr(erase_line);
  warn(
      fmt::format("this goal needs about {} runs, which would take {} at this rate; more ranks or a wider "
                  "--epsilon end sooner, "
                  "and so does --rare for a small probability",
                  report::format_si(*progress.expected), report::to_string(left)));
}

}  // namespace assay::cli
