#include "kernel/tesl/tesl_job.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/support/stopwatch.h"
#include "kernel/tesl/serialization.h"

namespace assay::tesl {
namespace {

using WorkStatus = PrefixSolver::WorkStatus;
using enum TeslPhase;

/// A message must stay under 512 MiB.
constexpr std::uint64_t max_base_bytes = 400 << 20U;

PrefixLevel decode_level(std::string_view bytes) {
  VarintReader in(bytes);
  return deserialize<PrefixLevel>(in);
}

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

std::optional<WorkEstimate> TeslJob::estimate_work(WorkStreamId stream) {
  std::uint64_t base_bytes = 0;
  for (const std::string& states : wide_request_.base_states) base_bytes += states.size();
  if (!is_finished(stream) && state_.phase == Expand && base_bytes > max_base_bytes) mark_over_budget();
  if (is_finished(stream)) return std::nullopt;
  return WorkEstimate{
      .unit_limit = is_stopped_ ? 0U : 1U,
      .long_units_per_thread = 1,
      .group_demand = state_.phase == Solve ? GroupDemand::OneWorker : GroupDemand::FairShare};
}

Bytes TeslJob::make_payload(WorkStreamId, UnitRange) const {
  if (state_.phase == Solve) return {};
  WideLevelRequest request = wide_request_;
  request.memory = remaining_memory();
  request.first_shard = static_cast<std::uint32_t>(state_.next_level.shards.size());
  request.needs_states = state_.phase == Fetch;
  return bytes_of(serialized(request));
}

void TeslJob::merge_result(WorkStreamId stream, UnitRange units, ByteView result) {
  state_.positions[stream] = units.end();
  VarintReader in(text_of(result));
  if (state_.phase == Solve) {
    state_.worker_memory = in.varint();
    advance_session();
    return;
  }
  const bool is_in_one_message = state_.next_level.shards.empty();
  if (!result.empty()) {
    auto part = deserialize<PrefixLevel>(in);
    part.shards.insert(part.shards.begin(), std::make_move_iterator(state_.next_level.shards.begin()),
                       std::make_move_iterator(state_.next_level.shards.end()));
    state_.next_level = std::move(part);
  }
  if (result.empty() || remaining_memory() == 0) {
    mark_over_budget();
  } else if (state_.next_level.shards.size() < wide_request_.expansions.back().shard_count) {
    begin_phase(state_.phase);
  } else {
    PrefixLevel level = std::exchange(state_.next_level, {});
    if (state_.phase == Fetch) state_.wide_levels.pop_back();
    state_.wide_levels.push_back(is_in_one_message ? std::string(text_of(result)) : serialized(level));
    if (state_.phase == Fetch) replay();
    if (state_.phase == Expand) commit_level(std::move(level));
    advance_session();
  }
}

/// Half of the budget is reserved for the copies in messages and snapshots.
std::uint64_t TeslJob::remaining_memory() const {
  std::uint64_t held =
      solver().history().bytes() + level_bytes(state_.next_level) + notices_.size() * sizeof(Notice);
  for (const std::string& level : state_.wide_levels) held += level.size();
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
    if (work_status == WorkStatus::WideLevel) {
      begin_phase(Expand);
      request_expansion();
    }
  } catch (const StatesMissing&) {
    replay();  // The call has left the session half updated.
    begin_phase(Fetch);
  } catch (const std::bad_alloc&) {
    state_.phase = Solve;
    mark_over_budget();
  } catch (const SolverStopped&) {
    is_stopped_ = true;
    begin_phase(Solve);
  }
  collect_notices();
}

/// Adds the solver's next expansion to the request. The request starts anew from any level that has its
/// states.
void TeslJob::request_expansion() {
  if (solver().level().has_states()) {
    wide_request_ = {solver().constraint_set()};
    for (const Shard& shard : solver().level().shards) wide_request_.base_states.push_back(shard.states);
    const bool is_stored = last_committed_.lock().get() == &solver().level();
    if (const auto earlier =
            std::exchange(base_level_, is_stored ? std::optional(committed_count_ - 1) : std::nullopt)) {
      PrefixLevel level = decode_level(state_.wide_levels[*earlier]);
      for (Shard& shard : level.shards) shard.states.clear();
      state_.wide_levels[*earlier] = serialized(level);
    }
  }
  wide_request_.expansions.push_back(solver().expansion_request());
}

void TeslJob::commit_level(PrefixLevel level) {
  ensure(level.shards.size() == solver().expansion_request().shard_count,
         "a level does not fit those before it");
  const auto shared = std::make_shared<const PrefixLevel>(std::move(level));
  last_committed_ = shared;
  ++committed_count_;
  session_->solver().commit(shared);
}

void TeslJob::mark_over_budget() {
  state_.is_over_budget = true;
  state_.next_level = {};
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
  base_level_.reset();
  committed_count_ = 0;
  for (std::uint64_t turn = 0; turn < state_.advance_count; ++turn) {
    if (session_->advance(UINT64_MAX) != WorkStatus::WideLevel) continue;
    request_expansion();
    if (committed_count_ < state_.wide_levels.size())
      commit_level(decode_level(state_.wide_levels[committed_count_]));
  }
  ensure(committed_count_ == state_.wide_levels.size(), "a stored level is left over");
  notices_ = session_->take_notices();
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

std::string TeslJob::describe_units(WorkStreamId, UnitRange) const {
  return fmt::format("instant {} of {}", solver().length() + 1, request_.file.name);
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

}  // namespace assay::tesl
