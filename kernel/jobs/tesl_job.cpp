#include "kernel/jobs/tesl_job.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/base/stopwatch.h"

namespace assay::jobs {
namespace {

using Pause = tesl::Solver::Pause;
using enum TeslPhase;

constexpr std::uint64_t fewest_shards_at_once = 8;
constexpr std::uint64_t most_shards_at_once = 32;
/// Limits the encoded states in one batch. They grow when they are expanded, and a message must stay under
/// 512 MiB.
constexpr std::uint64_t most_bytes_at_once = 16 << 20;

std::uint64_t bytes_in(const tesl::Level& level) {
  std::uint64_t bytes = 0;
  for (const tesl::Shard& shard : level.shards) bytes += shard.states.size() + shard.history.size();
  return bytes;
}

/// This number ends the encoded state of a job. A state of format 1 does not have it.
constexpr std::uint64_t version_of_arithmetic = 2;

/// Format 1 treated a relation with an undefined side as satisfied, and the value of a function as exact.
bool has_changed_meaning(const tesl::Expression& expression) {
  using Node = tesl::Expression::Kind;
  const auto is_safe_divisor = [](const tesl::Expression& divisor) {
    return divisor.kind == Node::Number && !divisor.numbers.front().is_zero();
  };
  return expression.kind == Node::Function ||
         (expression.kind == Node::Divide && !is_safe_divisor(expression.operands[1])) ||
         std::ranges::any_of(expression.operands, has_changed_meaning);
}

bool has_relation_of_changed_meaning(const tesl::Statement& statement) {
  if (!statement.constrains()) return false;
  const auto* relation =
      std::get_if<tesl::Relation>(&std::get<std::vector<tesl::Constraint>>(statement.body).front());
  return relation != nullptr && (has_changed_meaning(relation->left) || has_changed_meaning(relation->right));
}

bool is_stored(const Table& table, const std::vector<Table>& stored) {
  const auto found = std::ranges::find(stored, table.name, &Table::name);
  return found != stored.end() && std::ranges::all_of(table.columns, [&](const Column& column) {
           const auto same = std::ranges::find(found->columns, column.name, &Column::name);
           return same != found->columns.end() && same->cells == column.cells;
         });
}

}  // namespace

TeslJob::TeslJob(TeslRequest request, std::optional<std::uint64_t> memory)
    : request_(std::move(request)),
      script_(request_.parse()),
      memory_(memory),
      session_(std::make_unique<tesl::Session>(script_, request_.settings)) {}

Bytes TeslJob::identity() const {
  TeslRequest essence = request_;
  essence.file.name.clear();
  return bytes_of(encode(essence));
}

bool TeslJob::is_finished(StrandId strand) const {
  return strand + 1 < strand_count() || is_answered() || is_over_budget_;
}

std::uint64_t TeslJob::unit_count() const {
  if (phase_ == Expand) return solver().level().shards.size();
  return phase_ == Merge ? solver().order().shards : 1;
}

std::optional<Outlook> TeslJob::outlook(StrandId strand) {
  if (is_finished(strand)) return std::nullopt;
  if (phase_ == Solve) return Outlook{.limit = is_stopped_ ? 0U : 1U, .long_units_per_thread = 1};
  const std::uint64_t shard_bytes = solver().level().shards.front().states.size() + 1;
  const std::uint64_t most =
      std::clamp<std::uint64_t>(most_bytes_at_once / shard_bytes, 1, most_shards_at_once);
  return Outlook{
      .limit = unit_count(), .grain = std::min(fewest_shards_at_once, most), .largest_batch = most};
}

Bytes TeslJob::payload(StrandId, UnitRange units) const {
  std::string bytes;
  tesl::Writer out(bytes);
  out.count(static_cast<std::uint64_t>(phase_));
  if (phase_ == Solve) return bytes_of(bytes);
  write(out, solver().recipe());
  write(out, solver().order());
  out.count(spare_memory());
  for (std::uint64_t shard = units.first; shard < units.end(); ++shard) {
    if (phase_ == Expand) out.count(1).text(solver().level().shards[shard].states);
    if (phase_ == Merge)
      write_list(out, harvests_, [&](const tesl::Harvest& harvest) { out.text(harvest.pieces[shard]); });
  }
  return bytes_of(bytes);
}

void TeslJob::absorb(StrandId strand, UnitRange units, ByteView result) {
  positions_[strand] = units.end();
  if (is_set_aside_) {
    positions_.push_back(0);  // The rest of the journal may refer to later streams.
    return;
  }
  tesl::Reader in(text_of(result));
  if (phase_ == Solve) {
    worker_memory_ = in.count();
    take_turn();
    return;
  }
  while (!in.is_done() && phase_ == Expand) harvests_.push_back(read_harvest(in));
  while (!in.is_done() && phase_ == Merge) next_.shards.push_back(read_shard(in));
  for (tesl::Harvest& harvest : harvests_) {
    for (std::uint64_t shard = units.first; phase_ == Merge && shard < units.end(); ++shard)
      std::string().swap(harvest.pieces[shard]);
  }
  if (result.empty() || spare_memory() == 0) {
    give_up();
  } else if (units.end() == unit_count() && phase_ == Expand) {
    next_ = {{}, keep_best(harvests_), solver().order().keeps_all_edges};
    begin(Merge);
  } else if (units.end() == unit_count()) {
    commit_level();
  }
}

/// Half of the budget is reserved for the copies in messages and snapshots.
std::uint64_t TeslJob::spare_memory() const {
  std::uint64_t held = solver().history().bytes() + bytes_in(next_) + notices_.size() * sizeof(tesl::Notice);
  for (const auto& level : wide_levels_) held += bytes_in(*level);
  for (const tesl::Harvest& harvest : harvests_) {
    for (const std::string& piece : harvest.pieces) held += piece.size();
  }
  const std::uint64_t budget = std::min(memory_.value_or(UINT64_MAX), worker_memory_) / 2;
  return budget - std::min(budget, held);
}

void TeslJob::begin(TeslPhase phase) {
  phase_ = phase;
  if (phase != Done) positions_.push_back(0);
}

void TeslJob::take_turn() {
  try {
    if (spare_memory() == 0) throw std::bad_alloc();
    const tesl::StopScope scope(stop_condition_);
    const Pause pause = session_->advance(spare_memory());
    ++turns_;
    if (pause == Pause::Idle) begin(Done);
    if (pause == Pause::Tired) begin(Solve);
    if (pause == Pause::WideLevel) begin(Expand);
  } catch (const std::bad_alloc&) {
    give_up();
  } catch (const tesl::Stopped&) {
    is_stopped_ = true;
    begin(Solve);
  }
  gather_notices();
}

void TeslJob::commit_level() {
  if (!wide_levels_.empty() && !solver().has_read_wide_level()) {
    for (tesl::Shard& shard : wide_levels_.back()->shards) std::string().swap(shard.states);
  }
  harvests_.clear();
  wide_levels_.push_back(std::make_shared<tesl::Level>(std::exchange(next_, {})));
  session_->solver().commit(wide_levels_.back());
  begin(Solve);
}

void TeslJob::give_up() {
  is_over_budget_ = true;
  harvests_.clear();
  next_ = {};
  if (phase_ == Merge) phase_ = Expand;
}

void TeslJob::reopen(std::optional<std::uint64_t> memory) {
  if (memory) memory_ = memory;
  if (!std::exchange(is_over_budget_, false)) return;
  worker_memory_ = UINT64_MAX;
  replay();  // The last call of `advance_session` may have left the session half updated.
  begin(phase_);
}

void TeslJob::replay() {
  session_ = std::make_unique<tesl::Session>(script_, request_.settings);
  auto level = wide_levels_.begin();
  for (std::uint64_t turn = 0; turn < turns_; ++turn) {
    if (session_->advance(UINT64_MAX) != Pause::WideLevel || level == wide_levels_.end()) continue;
    ensure((*level)->shards.size() == solver().order().shards, "a stored level does not fit");
    session_->solver().commit(*level++);
  }
  ensure(level == wide_levels_.end(), "a stored level is left over");
  notices_ = session_->take_notices();
}

void TeslJob::replay_format_1(std::vector<Table>& stored) {
  const bool may_differ = std::ranges::any_of(script_.statements, has_relation_of_changed_meaning);
  const auto is_as_stored = [&](const Table& table) {
    return table.name == "runs" || is_stored(table, stored);
  };
  try {
    if (!may_differ || is_answered()) replay();
    is_set_aside_ = may_differ && !(is_answered() && std::ranges::all_of(answer_tables(*this), is_as_stored));
  } catch (const InternalError&) {
    if (!may_differ) throw;
    is_set_aside_ = true;  // A stored level does not fit the levels before it.
  }
  if (may_differ && (is_set_aside_ || has_wide_levels()))
    outdated_ = fmt::format(
        "the verdict '{}' on {} may rest on a relation with no value, or on the rounding of a function",
        cells_of<std::string>(stored, "results", "verdict").at(0), request_.file.name);
  const auto may_be_empty = [](const auto& checked) {
    return !checked.second.holds || checked.second.is_vacuous;
  };
  if (std::ranges::any_of(session_->ctl_results(), may_be_empty) && !outdated_ &&
      !std::ranges::all_of(answer_tables(*this), is_as_stored)) {
    is_set_aside_ = true;
    outdated_ = fmt::format("a formula of {} was judged though no run is shown to go on for ever",
                            request_.file.name);
  }
  for (const tesl::ClockInfo& clock : script_.clocks) {
    if (clock.stray_mention)
      outdated_ = fmt::format("the results of {} took '{}', which is not declared, for a free clock",
                              request_.file.name, clock.name);
  }
  if (!is_set_aside_) return;
  session_ = std::make_unique<tesl::Session>(script_, request_.settings);
  notices_.clear();
  is_over_budget_ = false;
}

std::vector<std::string> TeslJob::outdated() const {
  return outdated_ ? std::vector{*outdated_} : std::vector<std::string>{};
}

void TeslJob::discard_outdated() {
  if (!outdated_) return;
  require_known_clocks(script_);
  session_ = std::make_unique<tesl::Session>(script_, request_.settings);
  notices_.clear();
  outdated_.reset();
  is_set_aside_ = is_over_budget_ = false;
  turns_ = 0;
  wide_levels_.clear();
  harvests_.clear();
  next_ = {};
  begin(Solve);
}

void TeslJob::for_each_run(const std::function<bool(const tesl::Run&)>& visit) const try {
  constexpr Seconds moment{0.3};
  const Stopwatch stopwatch;
  const tesl::StopScope scope([&] {
    return stopwatch.elapsed() > moment && (!is_answered() || (stop_condition_ && stop_condition_()));
  });
  solver().for_each_run(visit);
} catch (const tesl::Stopped&) {
  return;
}

void TeslJob::gather_notices() { std::ranges::move(session_->take_notices(), std::back_inserter(notices_)); }

std::string TeslJob::describe(StrandId, UnitRange units) const {
  return fmt::format("shards {} to {} of instant {} of {}", units.first, units.end() - 1,
                     solver().length() + 1, request_.file.name);
}

Progress TeslJob::progress() const {
  Progress progress{solver().length()};
  if (is_answered()) progress.expected = static_cast<double>(progress.done);
  return progress;
}

std::vector<Table> TeslJob::tables() const {
  std::vector<Table> tables = answer_tables(*this);
  tables.push_back({"resume/job", {{"state", bytes_of(state())}}});
  return tables;
}

std::string TeslJob::state() const {
  std::string bytes;
  tesl::Writer out(bytes);
  out.text(encode(request_)).count(memory_.value_or(0)).count(worker_memory_);
  out.count(static_cast<std::uint64_t>(phase_)).count(is_over_budget_ ? 1 : 0).count(turns_);
  write_list(out, positions_, [&](std::uint64_t position) { out.count(position); });
  write_list(out, wide_levels_, [&](const auto& level) { write(out, *level); });
  write_list(out, harvests_, [&](const tesl::Harvest& harvest) { write(out, harvest); });
  write(out, next_);
  out.count(version_of_arithmetic);
  return bytes;
}

std::unique_ptr<TeslJob> TeslJob::restore(std::vector<Table> tables) {
  tesl::Reader in(text_of(cells_of<std::uint8_t>(tables, "resume/job", "state")));
  auto job = std::make_unique<TeslJob>(decode_tesl_request(in.text()), std::nullopt);
  if (const std::uint64_t memory = in.count(); memory > 0) job->memory_ = memory;
  job->worker_memory_ = in.count();
  job->phase_ = static_cast<TeslPhase>(in.count());
  job->is_over_budget_ = in.count() != 0;
  job->turns_ = in.count();
  job->positions_ = read_list(in, [&] { return in.count(); });
  job->wide_levels_ = read_list(in, [&] { return std::make_shared<tesl::Level>(read_level(in)); });
  job->harvests_ = read_list(in, [&] { return read_harvest(in); });
  job->next_ = read_level(in);
  if (in.is_done()) {
    job->replay_format_1(tables);
  } else {
    job->replay();
  }
  return job;
}

}  // namespace assay::jobs
