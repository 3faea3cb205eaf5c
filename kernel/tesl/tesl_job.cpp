#include "kernel/tesl/tesl_job.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/support/stopwatch.h"
#include "kernel/tesl/serialization.h"

namespace assay::tesl {
namespace {

using WorkStatus = PrefixSolver::WorkStatus;
using enum TeslPhase;

constexpr std::uint64_t min_shards_per_batch = 8;
constexpr std::uint64_t max_shards_per_batch = 32;
/// Limits the encoded states in one batch. They grow when they are expanded, and a message must stay under
/// 512 MiB.
constexpr std::uint64_t max_bytes_per_batch = 16 << 20;

std::uint64_t level_bytes(const PrefixLevel& level) {
  std::uint64_t bytes = 0;
  for (const Shard& shard : level.shards) bytes += shard.states.size() + shard.history.size();
  return bytes;
}

}  // namespace

TeslJob::TeslJob(TeslRequest request, std::optional<std::uint64_t> memory)
    : request_(std::move(request)),
      script_(request_.parse()),
      state_{.memory = memory},
      session_(std::make_unique<TeslSession>(script_, request_.settings)) {}

Bytes TeslJob::identity() const {
  TeslRequest canonical = request_;
  canonical.file.name.clear();
  return bytes_of(encode(canonical));
}

bool TeslJob::is_finished(WorkStreamId stream) const {
  return stream + 1 < stream_count() || is_answered() || state_.is_over_budget;
}

std::uint64_t TeslJob::unit_count() const {
  if (state_.phase == Expand) return solver().level().shards.size();
  return state_.phase == Merge ? solver().expansion_request().shard_count : 1;
}

std::optional<WorkEstimate> TeslJob::estimate_work(WorkStreamId stream) {
  if (is_finished(stream)) return std::nullopt;
  if (state_.phase == Solve)
    return WorkEstimate{.unit_limit = is_stopped_ ? 0U : 1U, .long_units_per_thread = 1};
  const std::uint64_t shard_bytes = solver().level().shards.front().states.size() + 1;
  const std::uint64_t max_shards =
      std::clamp<std::uint64_t>(max_bytes_per_batch / shard_bytes, 1, max_shards_per_batch);
  return WorkEstimate{.unit_limit = unit_count(),
                      .min_units_per_thread = std::min(min_shards_per_batch, max_shards),
                      .max_batch_size = max_shards};
}

Bytes TeslJob::make_payload(WorkStreamId, UnitRange units) const {
  std::string bytes;
  VarintWriter out(bytes);
  serialize(out, state_.phase);
  if (state_.phase == Solve) return bytes_of(bytes);
  serialize(out, solver().constraint_set(), solver().expansion_request(), remaining_memory());
  for (std::uint64_t shard = units.first; shard < units.end(); ++shard) {
    std::vector<std::string_view> inputs;
    if (state_.phase == Expand) {
      inputs.emplace_back(solver().level().shards[shard].states);
    } else {
      for (const ShardSuccessors& successors : state_.shard_successors)
        inputs.emplace_back(successors.pieces[shard]);
    }
    serialize(out, inputs);
  }
  return bytes_of(bytes);
}

void TeslJob::merge_result(WorkStreamId stream, UnitRange units, ByteView result) {
  state_.positions[stream] = units.end();
  if (is_stored_work_unusable_) {
    state_.positions.push_back(0);  // The rest of the journal may refer to later streams.
    return;
  }
  VarintReader in(text_of(result));
  if (state_.phase == Solve) {
    state_.worker_memory = in.varint();
    advance_session();
    return;
  }
  while (!in.at_end() && state_.phase == Expand)
    state_.shard_successors.push_back(deserialize<ShardSuccessors>(in));
  while (!in.at_end() && state_.phase == Merge) state_.next_level.shards.push_back(deserialize<Shard>(in));
  for (ShardSuccessors& successors : state_.shard_successors) {
    for (std::uint64_t shard = units.first; state_.phase == Merge && shard < units.end(); ++shard)
      std::string().swap(successors.pieces[shard]);
  }
  if (result.empty() || remaining_memory() == 0) {
    mark_over_budget();
  } else if (units.end() == unit_count() && state_.phase == Expand) {
    state_.next_level = {
        {}, keep_best_scores(state_.shard_successors), solver().expansion_request().keeps_all_edges};
    begin_phase(Merge);
  } else if (units.end() == unit_count()) {
    commit_level();
  }
}

/// Half of the budget is reserved for the copies in messages and snapshots.
std::uint64_t TeslJob::remaining_memory() const {
  std::uint64_t held =
      solver().history().bytes() + level_bytes(state_.next_level) + notices_.size() * sizeof(Notice);
  for (const auto& level : state_.wide_levels) held += level_bytes(*level);
  for (const ShardSuccessors& successors : state_.shard_successors) {
    for (const std::string& piece : successors.pieces) held += piece.size();
  }
  const std::uint64_t budget = std::min(state_.memory.value_or(UINT64_MAX), state_.worker_memory) / 2;
  return budget - std::min(budget, held);
}

void TeslJob::begin_phase(TeslPhase phase) {
  state_.phase = phase;
  if (phase != Done) state_.positions.push_back(0);
}

void TeslJob::advance_session() {
  try {
    if (remaining_memory() == 0) throw std::bad_alloc();
    const StopScope scope(stop_condition_);
    const WorkStatus work_status = session_->advance(remaining_memory());
    ++state_.advance_count;
    if (work_status == WorkStatus::Idle) begin_phase(Done);
    if (work_status == WorkStatus::EffortSpent) begin_phase(Solve);
    if (work_status == WorkStatus::WideLevel) begin_phase(Expand);
  } catch (const std::bad_alloc&) {
    mark_over_budget();
  } catch (const SolverStopped&) {
    is_stopped_ = true;
    begin_phase(Solve);
  }
  collect_notices();
}

void TeslJob::commit_level() {
  if (!state_.wide_levels.empty() && !solver().has_read_wide_level()) {
    for (Shard& shard : state_.wide_levels.back()->shards) std::string().swap(shard.states);
  }
  state_.shard_successors.clear();
  state_.wide_levels.push_back(std::make_shared<PrefixLevel>(std::exchange(state_.next_level, {})));
  session_->solver().commit(state_.wide_levels.back());
  begin_phase(Solve);
}

void TeslJob::mark_over_budget() {
  state_.is_over_budget = true;
  state_.shard_successors.clear();
  state_.next_level = {};
  if (state_.phase == Merge) state_.phase = Expand;
}

std::optional<std::string> TeslJob::extend(const JobExtension& extension) {
  if (extension.budget.memory) state_.memory = extension.budget.memory;
  if (!std::exchange(state_.is_over_budget, false)) return std::nullopt;
  state_.worker_memory = UINT64_MAX;
  replay();  // The last call of `advance_session` may have left the session half updated.
  begin_phase(state_.phase);
  return std::nullopt;
}

void TeslJob::replay() {
  session_ = std::make_unique<TeslSession>(script_, request_.settings);
  auto level = state_.wide_levels.begin();
  for (std::uint64_t turn = 0; turn < state_.advance_count; ++turn) {
    if (session_->advance(UINT64_MAX) != WorkStatus::WideLevel || level == state_.wide_levels.end()) continue;
    ensure((*level)->shards.size() == solver().expansion_request().shard_count,
           "a stored level does not fit");
    session_->solver().commit(*level++);
  }
  ensure(level == state_.wide_levels.end(), "a stored level is left over");
  notices_ = session_->take_notices();
}

void TeslJob::forget_results() {
  require_known_clocks(script_);
  session_ = std::make_unique<TeslSession>(script_, request_.settings);
  notices_.clear();
  is_stored_work_unusable_ = state_.is_over_budget = false;
  state_.advance_count = 0;
  state_.wide_levels.clear();
  state_.shard_successors.clear();
  state_.next_level = {};
  begin_phase(Solve);
}

void TeslJob::for_each_run(const std::function<bool(const TeslRun&)>& visit) const try {
  constexpr Seconds time_budget{0.3};
  const Stopwatch stopwatch;
  const StopScope scope([&] {
    return stopwatch.elapsed() > time_budget && (!is_answered() || (stop_condition_ && stop_condition_()));
  });
  solver().for_each_run(visit);
} catch (const SolverStopped&) {
  return;
}

void TeslJob::collect_notices() { std::ranges::move(session_->take_notices(), std::back_inserter(notices_)); }

std::string TeslJob::describe_units(WorkStreamId, UnitRange units) const {
  return fmt::format("shards {} to {} of instant {} of {}", units.first, units.end() - 1,
                     solver().length() + 1, request_.file.name);
}

JobProgress TeslJob::progress() const {
  JobProgress progress{solver().length()};
  if (is_answered()) progress.expected = static_cast<double>(progress.done);
  return progress;
}

std::vector<Table> TeslJob::tables() const {
  std::vector<Table> tables = make_tesl_tables(*this);
  tables.push_back({"resume/job", {{"state", encode(request_, state_)}}});
  return tables;
}

std::unique_ptr<TeslJob> TeslJob::restore(StoredTeslJob stored) {
  auto job = std::make_unique<TeslJob>(std::move(stored.request), std::nullopt);
  job->state_ = std::move(stored.state);
  job->replay();
  return job;
}

std::unique_ptr<TeslJob> TeslJob::restore_without_replay(StoredTeslJob stored) {
  auto job = std::make_unique<TeslJob>(std::move(stored.request), std::nullopt);
  job->state_ = std::move(stored.state);
  job->state_.is_over_budget = false;
  job->is_stored_work_unusable_ = true;
  return job;
}

}  // namespace assay::tesl
