#include "kernel/migration/format_1_tesl_job.h"

#include "kernel/tesl/serialization.h"

namespace assay::format_1 {
namespace {

using tesl::TeslPhase;

/// Format 1 gave this number to the phase in which shards are merged.
constexpr auto merge_phase = TeslPhase::Fetch;

tesl::ShardSuccessors read_successors(tesl::VarintReader& in) {
  tesl::ShardSuccessors successors;
  std::vector<std::string_view> pieces;
  tesl::Deserializer{in}(successors.score, successors.until_clock_ticked, pieces);
  return successors;
}

/// Format 1 did not compress it.
tesl::Shard read_shard(tesl::VarintReader& in) {
  tesl::Shard shard;
  tesl::Deserializer{in}(shard.states, shard.history, shard.statistics);
  return shard;
}

tesl::PrefixLevel read_level(tesl::VarintReader& in) {
  tesl::PrefixLevel level;
  for (std::uint64_t left = in.varint(); left > 0; --left) level.shards.push_back(read_shard(in));
  tesl::Deserializer{in}(level.until_clock_ticked, level.has_all_edges);
  return level;
}

}  // namespace

std::unique_ptr<OldTeslJob> OldTeslJob::decode(ByteView stored) {
  tesl::VarintReader in(tesl::text_of(stored));
  auto job = std::make_unique<OldTeslJob>(tesl::decode_tesl_request(in.text()), std::nullopt);
  tesl::TeslJobState& state = job->state();
  const tesl::Deserializer read(in);
  read.zero_is_none(state.memory);
  read(state.worker_memory, state.phase, state.is_over_budget, state.advance_count, state.positions);
  for (std::uint64_t left = in.varint(); left > 0; --left)
    state.wide_levels.push_back(tesl::serialized(read_level(in)));
  for (std::uint64_t left = in.varint(); left > 0; --left) job->successors_.push_back(read_successors(in));
  job->next_level_ = read_level(in);
  if (state.phase == merge_phase) {
    state.phase = TeslPhase::Expand;
    job->reading_ = Reading::MergedShards;
  }
  return job;
}

std::unique_ptr<OldTeslJob> OldTeslJob::restore(ByteView stored) {
  std::unique_ptr<OldTeslJob> job = decode(stored);
  job->replay();
  return job;
}

std::unique_ptr<OldTeslJob> OldTeslJob::restore_without_results(ByteView stored) {
  std::unique_ptr<OldTeslJob> job = decode(stored);
  job->clear_results();
  job->reading_ = Reading::Nothing;
  return job;
}

void OldTeslJob::clear_results() {
  state() = {
      .memory = state().memory, .worker_memory = state().worker_memory, .positions = state().positions};
}

void OldTeslJob::upgrade(bool keeps_results) {
  if (!keeps_results) {
    require_known_clocks(script());
    clear_results();
    replay();
  }
  reading_ = Reading::CurrentFormat;
  begin_phase(state().phase);
}

void OldTeslJob::merge_result(WorkStreamId stream, UnitRange units, ByteView result) {
  if (reading_ == Reading::CurrentFormat ||
      (reading_ == Reading::Journal && (state().phase == TeslPhase::Solve || result.empty()))) {
    TeslJob::merge_result(stream, units, result);
    return;
  }
  state().positions[stream] = units.end();
  tesl::VarintReader in(tesl::text_of(result));
  if (reading_ == Reading::Nothing) {
    state().positions.push_back(0);  // The rest of the journal may refer to later streams.
  } else if (reading_ == Reading::Journal) {
    while (!in.at_end()) successors_.push_back(read_successors(in));
    if (units.end() < solver().level().shards.size()) return;
    next_level_ = {{}, keep_best_scores(successors_), solver().expansion_request().keeps_all_edges};
    reading_ = Reading::MergedShards;
    begin_phase(TeslPhase::Expand);
  } else {
    while (!in.at_end()) next_level_.shards.push_back(read_shard(in));
    if (next_level_.shards.size() < solver().expansion_request().shard_count) return;
    successors_.clear();
    state().wide_levels.push_back(tesl::serialized(next_level_));
    commit_level(std::exchange(next_level_, {}));
    reading_ = Reading::Journal;
    begin_phase(TeslPhase::Solve);
  }
}

}  // namespace assay::format_1
