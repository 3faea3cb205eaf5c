#include "kernel/jobs/check_job.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "kernel/jobs/check_tables.h"
#include "kernel/jobs/replay.h"
#include "kernel/languages/languages.h"
#include "kernel/methods/pilot.h"

namespace assay::jobs {
namespace {

constexpr std::uint64_t max_kept_bytes = std::uint64_t{1} << 30U;
constexpr std::uint64_t max_kept_bytes_per_batch = std::uint64_t{1} << 24U;
constexpr std::uint64_t max_kept_questions = 1000;

/// 64 gives each SIMD lane several runs, so that lanes are seldom idle at the end of a batch.
std::uint64_t grain_of(stats::Sampling sampling) { return sampling == stats::Sampling::Splitting ? 1 : 64; }

Outlook outlook_of_pilot(const methods::Tuning& tuning) {
  if (!tuning.is_searching()) return {.limit = tuning.units + 1, .long_units_per_thread = 1};
  const std::uint64_t end = tuning.units + tuning.search.trials_per_round - tuning.search.trials_made;
  return {.limit = end, .expected = static_cast<double>(end), .grain = 4};
}

std::uint64_t kept_bytes_per_run(const front::Property& property) { return property.is_reward ? 9 : 1; }

void check_run_limit(std::optional<std::uint64_t> runs, std::uint64_t limit) {
  if (runs <= limit) return;
  reject(fmt::format("--keep-verdicts keeps at most {} GiB, which is {} runs here, but {} are needed",
                     max_kept_bytes >> 30U, limit, *runs),
         "`assay simulate` shows any run without it");
}

/// Returns some streams that are spread evenly over the grid, and one stream for each property.
std::vector<StrandId> strands_to_try(const CheckSubject& subject) {
  constexpr std::size_t most_spread = 200;
  const std::vector<std::vector<std::size_t>>& strands = subject.strands();
  const std::size_t spread = std::min(strands.size(), most_spread);
  std::set<StrandId> tried;
  for (std::size_t i = 0; i < spread; ++i)
    tried.insert(static_cast<StrandId>(i * (strands.size() - 1) / std::max<std::size_t>(spread - 1, 1)));
  for (StrandId i = 0; i < strands.size() && strands[i].front() < subject.properties().size(); ++i)
    tried.insert(i);
  return {tried.begin(), tried.end()};
}

}  // namespace

CheckJob::CheckJob(const CheckRequest& request) : state_{request}, subject_(request) {
  if (subject_.question_count() == 0) {
    reject("there is no property to check", languages::how_to_add_a_property(request.input));
  }
  if (request.keep_verdicts && subject_.question_count() > max_kept_questions) {
    reject(fmt::format("--keep-verdicts is limited to {} results", max_kept_questions));
  }
  if (request.keep_verdicts && request.methods.is_rare)
    reject("--keep-verdicts is for plain runs, and those of --rare have weights");
  const std::uint64_t limit = run_limit();
  check_run_limit(request.goal.precision.runs, limit);
  for (std::size_t question = 0; question < subject_.question_count(); ++question)
    check_run_limit(state_.inquiries.emplace_back(first_inquiry(question)).plan.fixed_runs, limit);
  state_.positions.resize(subject_.strands().size());
  forecasts_.resize(strand_count());
  validate();
}

CheckJob::CheckJob(CheckState state) : state_(std::move(state)), subject_(state_.request) {
  ensure(inquiries().size() == subject_.question_count() && strand_count() == subject_.strands().size(),
         "a stored check does not fit its own request");
  const std::uint64_t limit = run_limit();
  for (Inquiry& inquiry : state_.inquiries) {
    inquiry.plan.goal = request().goal;
    inquiry.plan.extension = state_.extension;
    inquiry.plan.run_limit = limit;
    is_halted_ = is_halted_ || (!subject_.is_sweep() && !inquiry.error.empty());
  }
  for (StrandId strand = 0; strand < strand_count(); ++strand) forecasts_.push_back(forecast(strand));
}

Inquiry CheckJob::first_inquiry(std::size_t question) const {
  const front::Property& property = subject_.property(question);
  if (!property.is_reward && !plan_of_probability_) plan_of_probability_ = make_plan(request().goal, {});
  Inquiry inquiry{.plan = property.is_reward ? stats::Plan{request().goal, {true, ir::infinity}}
                                             : *plan_of_probability_};
  inquiry.plan.extension = state_.extension;
  inquiry.plan.run_limit = run_limit();
  if (property.is_compound) inquiry.standing = stats::Standing::GoalMet;
  if (methods::Tuning tuning = subject_.first_tuning(question); !tuning.is_settled())
    inquiry.tuning = std::move(tuning);
  return inquiry;
}

std::unique_ptr<CheckJob> CheckJob::restore(std::vector<Table> tables) {
  return std::unique_ptr<CheckJob>(new CheckJob(read_tables(std::move(tables))));
}

std::vector<Table> CheckJob::tables() const { return make_tables(state_, subject_, findings()); }

std::vector<Finding> CheckJob::findings() const {
  std::vector<Finding> all;
  all.reserve(inquiries().size());
  for (std::size_t question = 0; question < inquiries().size(); ++question)
    all.push_back(findings_.at(subject_, inquiries(), question));
  return all;
}

std::uint64_t CheckJob::run_limit() const {
  if (!request().keep_verdicts) return stats::max_runs;
  std::uint64_t bytes_per_run = 0;
  for (std::size_t i = 0; i < subject_.question_count(); ++i)
    bytes_per_run += kept_bytes_per_run(subject_.property(i));
  return max_kept_bytes / std::max<std::uint64_t>(bytes_per_run, 1);
}

/// Lowers the queries at points spread over the grid, until each property is valid at one of them. If the
/// grid is too large to try every point, an error counts only if its text is the same at all tried points. An
/// error that changes with the point may be absent at a point that was not tried.
void CheckJob::validate() {
  Diagnostics errors;
  for (std::size_t question = 0; question < subject_.properties().size(); ++question) {
    if (subject_.property(question).is_compound) errors.attempt([&] { subject_.combine(question); });
  }
  const std::vector<StrandId> tried = strands_to_try(subject_);
  const bool tries_all = tried.size() == strand_count();
  // An entry has no error once the property may be valid at some point.
  std::map<const front::Property*, std::optional<InputError>> verdicts;
  const auto sampled = static_cast<std::size_t>(
      std::ranges::count(subject_.properties(), false, &front::Property::is_compound));
  const auto is_sensible = [](const auto& entry) { return !entry.second; };
  for (const StrandId strand : tried) {
    const std::vector<std::size_t>& asked = questions(strand);
    const std::vector<Instance::Member> members = assess(asked);
    for (std::size_t m = 0; m < asked.size(); ++m) {
      const std::optional<InputError>& here = members[m].error;
      std::optional<InputError>& error =
          verdicts.try_emplace(&subject_.property(asked[m]), here).first->second;
      if (!here || (error && !tries_all && std::string_view(here->what()) != error->what())) error.reset();
    }
    if (subject_.is_sweep() && std::ranges::all_of(verdicts, is_sensible) && verdicts.size() == sampled)
      break;
  }
  for (const auto& [property, error] : verdicts) {
    if (error) errors.add(*error);
  }
  errors.throw_if_any();
}

std::vector<Instance::Member> CheckJob::assess(const std::vector<std::size_t>& asked) const {
  std::vector<Instance::Member> members;
  try {
    members = subject_.instantiate(asked, inquiries()[asked.front()].tuning)->members;
  } catch (const InputError& error) {
    members.assign(asked.size(), {.error = error});
  }
  for (Instance::Member& member : members) {
    try {
      if (member.quantity != stats::Quantity{}) make_plan(request().goal, member.quantity);
    } catch (const InputError& error) {
      member.error = error;
    }
  }
  return members;
}

/// A stream is planned only when it is first needed, because lowering every point of a large sweep would
/// delay the start.
void CheckJob::make_plans(StrandId strand) {
  const std::vector<std::size_t>& asked = questions(strand);
  if (std::ranges::all_of(asked, [&](std::size_t question) { return inquiries()[question].is_planned; }))
    return;
  const std::vector<Instance::Member> members = assess(asked);
  for (std::size_t i = 0; i < asked.size(); ++i) {
    Inquiry& inquiry = state_.inquiries[asked[i]];
    if (inquiry.is_planned) continue;
    if (members[i].error) {
      inquiry.fail(members[i].error->what(), std::nullopt);
    } else {
      inquiry.aim_at(members[i].quantity);
      inquiry.judged = members[i].judged;
      // The runs in a journal of format 1 counted only the kinds of trigger that its release knew.
      inquiry.counts_triggers = members[i].counts_triggers && (inquiry.counts_triggers || !predates(2));
    }
  }
  note_change(strand);
}

void CheckJob::note_change(StrandId strand) {
  forecasts_[strand] = forecast(strand);
  for (const std::size_t question : questions(strand)) findings_.update(subject_, inquiries(), question);
}

void CheckJob::extend(const stats::Precision& wanted) {
  const stats::Precision& current = precision();
  if (wanted == current) return;
  std::uint64_t planned = current.runs.value_or(0);
  for (const Inquiry& inquiry : inquiries())
    planned = std::max({planned, inquiry.tally.runs(), inquiry.plan.fixed_runs.value_or(0)});
  if (wanted.runs && *wanted.runs < planned) {
    reject(fmt::format("--runs {} would not extend this campaign, which has made or planned {}", *wanted.runs,
                       planned));
  }
  if (wanted.half_width && current.half_width && wanted.relative == current.relative &&
      *wanted.half_width > *current.half_width) {
    reject(fmt::format("--epsilon {} would not extend this campaign, which aims at {}", *wanted.half_width,
                       *current.half_width));
  }
  std::map<double, std::uint64_t> runs_by_alpha;  // A cache, because each value is slow to find.
  const auto needs_fewer_runs = [&](std::size_t question) {
    const stats::Plan& plan = inquiries()[question].plan;
    if (!plan.quantity.is_proportion()) return false;
    const auto [entry, is_new] = runs_by_alpha.try_emplace(plan.fixed_alpha());
    if (is_new) entry->second = stats::runs_for_half_width(*wanted.half_width, plan.fixed_alpha());
    return entry->second < current.runs;
  };
  if (wanted.half_width && !wanted.relative && !current.half_width && !is_answered() &&
      std::ranges::all_of(subject_.sampled_questions(), needs_fewer_runs)) {
    reject(fmt::format("--epsilon {} would not extend this campaign, whose {} runs reach less",
                       *wanted.half_width, *current.runs));
  }
  check_run_limit(wanted.runs, run_limit());

  state_.extension = wanted;
  findings_.clear();
  for (StrandId strand = 0; strand < strand_count(); ++strand) {
    // A query that stopped early now needs runs that the other queries of its stream have already merged.
    for (const std::size_t question : questions(strand)) {
      Inquiry& inquiry = state_.inquiries[question];
      inquiry.extend(wanted);
      if (inquiry.is_open())
        state_.positions[strand] = std::min(position(strand), inquiry.pilot_units() + inquiry.tally.runs());
    }
    forecasts_[strand] = forecast(strand);
  }
}

Bytes CheckJob::identity() const {
  CheckRequest essence = request();
  essence.lanes.reset();
  essence.strand_width = 0;
  essence.input.forget_file_names();
  return encode(essence);
}

bool CheckJob::is_answered() const {
  return std::ranges::none_of(inquiries(), [](const Inquiry& inquiry) {
    return inquiry.is_open() || inquiry.standing == stats::Standing::OutOfRuns;
  });
}

bool CheckJob::has_unforeseen_faults() const {
  return std::ranges::any_of(inquiries(), [](const Inquiry& inquiry) { return inquiry.tally.faults > 0; }) &&
         !std::ranges::all_of(subject_.properties(), &front::Property::speaks_of_fault);
}

bool CheckJob::is_finished(StrandId strand) const {
  return is_halted_ ||
         std::ranges::none_of(questions(strand), [&](std::size_t q) { return inquiries()[q].is_open(); });
}

/// This can be less than the position, because the last batch may extend past the run at which sampling
/// stopped.
std::uint64_t CheckJob::runs_counted(StrandId strand) const {
  std::uint64_t most = 0;
  for (const std::size_t question : questions(strand))
    most = std::max(most, inquiries()[question].tally.runs());
  return std::min(most, position(strand));
}

std::optional<double> CheckJob::forecast(StrandId strand) const {
  auto most = static_cast<double>(runs_counted(strand));
  for (const std::size_t question : questions(strand)) {
    const Inquiry& inquiry = inquiries()[question];
    if (!inquiry.is_open()) continue;
    if (inquiry.is_piloting()) return std::nullopt;
    const std::optional<double> runs = forecast_runs(inquiry.plan, inquiry.tally.evidence);
    if (!runs) return std::nullopt;
    most = std::max(most, *runs);
  }
  return most;
}

std::optional<Outlook> CheckJob::outlook(StrandId strand) {
  make_plans(strand);
  if (is_finished(strand)) return std::nullopt;
  const Inquiry& first = leader(strand);
  if (first.is_piloting()) return outlook_of_pilot(*first.tuning);
  Outlook outlook{.expected = forecasts_[strand], .grain = grain_of(first.plan.quantity.sampling)};
  std::uint64_t kept_bytes = 0;
  for (const std::size_t question : questions(strand)) {
    if (inquiries()[question].is_open())
      outlook.limit = std::max(outlook.limit, inquiries()[question].plan.last_run());
    kept_bytes += kept_bytes_per_run(subject_.property(question));
  }
  outlook.limit += first.pilot_units();
  if (outlook.expected) *outlook.expected += static_cast<double>(first.pilot_units());
  if (request().keep_verdicts)
    outlook.largest_batch = max_kept_bytes_per_batch / std::max<std::uint64_t>(kept_bytes, 1);
  return outlook;
}

Bytes CheckJob::payload(StrandId strand, UnitRange units) const {
  CheckBatch batch{.tuning = leader(strand).tuning};
  if (leader(strand).is_piloting()) {
    methods::Search& search = batch.tuning->search;
    for (std::uint64_t unit = units.first; batch.tuning->is_searching() && unit < units.end(); ++unit)
      batch.trials.push_back(trial_ahead(search, unit - batch.tuning->units));
    search.candidates = {};
    search.scores = {};
    return encode(batch);
  }
  units.first -= leader(strand).pilot_units();
  batch.runs_to_come = std::max(forecasts_[strand].value_or(0) - static_cast<double>(units.first),
                                static_cast<double>(units.count));
  std::set<std::uint64_t> cuts{units.end()};
  for (const std::size_t question : questions(strand)) {
    const Inquiry& inquiry = inquiries()[question];
    const std::uint64_t first = std::max(units.first, inquiry.tally.runs());
    batch.watched.push_back(inquiry.is_open() && first < units.end());
    if (!batch.watched.back()) continue;
    for (std::uint64_t cut = first; cut < units.end(); cut = inquiry.plan.next_look(cut)) cuts.insert(cut);
  }
  batch.cuts.assign(cuts.upper_bound(units.first), cuts.end());
  return encode(batch);
}

void CheckJob::absorb(StrandId strand, UnitRange units, ByteView result) {
  make_plans(strand);
  const std::vector<Yield> yields = decode_yields(result);
  const std::vector<std::size_t>& asked = questions(strand);
  ensure(units.first == position(strand) && yields.size() == asked.size(),
         "a result does not fit its work stream");
  state_.positions[strand] = units.end();
  if (leader(strand).is_piloting()) {
    absorb_pilot(strand, yields.front());
    note_change(strand);
    return;
  }
  units.first -= leader(strand).pilot_units();
  std::set<std::pair<std::uint64_t, std::size_t>> errors;
  for (std::size_t i = 0; i < asked.size(); ++i) {
    if (const auto run = state_.inquiries[asked[i]].absorb(units, yields[i])) errors.emplace(*run, i);
  }
  for (const auto& [run, i] : errors) {
    if (!is_halted_)
      record_error(asked[i], yields[i].error.empty() ? error_of_run(asked[i], run) : yields[i].error, run);
  }
  note_change(strand);
}

void CheckJob::absorb_pilot(StrandId strand, const Yield& yield) {
  const std::size_t question = questions(strand).front();
  Inquiry& inquiry = state_.inquiries[question];
  if (!inquiry.error.empty()) return;
  if (!yield.error.empty()) {
    record_error(question, yield.error, std::nullopt);
    return;
  }
  if (inquiry.tuning->is_searching()) {
    absorb_scores(*inquiry.tuning, yield.scores);
  } else {
    inquiry.tuning = yield.tuning.value();
  }
  // Once the pilot has finished, plan again: the chosen method determines what a sample is.
  inquiry.is_planned = inquiry.is_piloting();
  make_plans(strand);
}

std::string CheckJob::error_of_run(std::size_t question, std::uint64_t run) const {
  const std::optional<Diagnostic> error =
      Replay(subject_, {&question, 1}, request().rules, run, {}, {}, inquiries()[question].tuning).error();
  if (!error && predates(2)) return render({.message = "a run was in error"});
  ensure(error.has_value(), "a worker met an error that its run does not have");
  return render(*error);
}

void CheckJob::record_error(std::size_t question, std::string error, std::optional<std::uint64_t> run) {
  is_halted_ = !subject_.is_sweep();
  if (is_halted_) {
    // The progress of the other queries depends on the batch size, so it is not reproducible. Discard it.
    for (Inquiry& inquiry : state_.inquiries) inquiry.fail(std::string(not_checked), std::nullopt);
    findings_.clear();
  }
  state_.inquiries[question].fail(std::move(error), run);
}

std::string CheckJob::describe(StrandId strand, UnitRange units) const {
  units.first -= std::min(units.first, leader(strand).pilot_units());
  const std::string runs = units.count == 1 ? fmt::format("run {}", units.first)
                                            : fmt::format("runs {} to {}", units.first, units.end() - 1);
  const std::string constants = subject_.spell_constants(questions(strand).front());
  return fmt::format("{} of {}{}{}", leader(strand).is_piloting() ? "a pilot" : runs,
                     request().input.model.name, constants.empty() ? "" : " at ", constants);
}

Progress CheckJob::progress() const {
  Progress progress;
  double expected = 0;
  StrandId known = 0;
  bool is_endless = false;
  for (StrandId strand = 0; strand < strand_count(); ++strand) {
    progress.done += runs_counted(strand);
    expected += forecasts_[strand].value_or(0);
    known += forecasts_[strand] ? 1 : 0;
    is_endless = is_endless || (!forecasts_[strand] && runs_counted(strand) > 0);
  }
  // Assume that the streams that have not begun need as many runs as the average of the others.
  if (known > 0 && !is_endless) progress.expected = expected * strand_count() / known;
  return progress;
}

Ending CheckJob::ending() const {
  if (is_halted_) return Ending::Failed;
  return std::ranges::count(inquiries(), stats::Standing::OutOfRuns, &Inquiry::standing) > 0
             ? Ending::OutOfBudget
             : Ending::Answered;
}

}  // namespace assay::jobs
