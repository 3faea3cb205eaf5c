#include "kernel/tesl/level_expansion.h"

#include <mutex>

#include "kernel/tesl/cancellation.h"
#include "kernel/tesl/serialization.h"

namespace assay::tesl {
namespace {

using statespace::max_shard_count;
using statespace::ShardId;

/// A member starts no more sources after this time, so that there can be a checkpoint. At the end of each
/// round it waits for the others to finish theirs.
constexpr Seconds round_time{1};

/// What all members need to know of an expanded source.
void put_summary(std::uint32_t source, const ShardSuccessors& successors, WordBuffer& out) {
  out.put_text(serialized(source, successors.score, successors.until_clock_ticked));
}

void put_piece(std::uint32_t source, std::string_view piece, WordBuffer& out) {
  out.put(source);
  out.put_text(piece);
}

/// Returns the level's shard at this place of the exchange, if there is one.
std::optional<std::size_t> level_shard_at(ShardId exchange_shard, std::size_t shard_count) {
  const std::size_t shard = exchange_shard * shard_count / max_shard_count;
  return exchange_shard_of(shard, shard_count) == exchange_shard ? std::optional(shard) : std::nullopt;
}

}  // namespace

LevelExpansion::LevelExpansion(const ExpansionRequest& request, std::size_t source_count,
                               statespace::ShardExchange& exchange, CheckpointStore* checkpoints,
                               const std::string& name)
    : request_(request),
      exchange_(exchange),
      log_(exchange, checkpoints, name, "level"),
      sources_(source_count),
      successors_(source_count, {.pieces = std::vector<std::string>(request.shard_count)}) {}

std::vector<ShardId> LevelExpansion::own_exchange_shards(std::size_t shard_count) const {
  std::vector<ShardId> own;
  std::ranges::copy_if(exchange_.own_shards(), std::back_inserter(own),
                       [&](ShardId shard) { return level_shard_at(shard, shard_count).has_value(); });
  return own;
}

void LevelExpansion::set_sources(PrefixLevel level) {
  for (const ShardId own : own_exchange_shards(sources_.size())) {
    const std::size_t source = *level_shard_at(own, sources_.size());
    sources_[source] = std::move(level.shards[source].states);
    bytes_ += sources_[source].size();
  }
}

void LevelExpansion::run_round(std::span<const std::unique_ptr<ShardExpander>> expanders,
                               std::uint64_t memory, const std::atomic<bool>& cancelled) {
  std::vector<std::uint32_t> open;
  for (const ShardId own : own_exchange_shards(sources_.size())) {
    const auto source = static_cast<std::uint32_t>(*level_shard_at(own, sources_.size()));
    if (std::ranges::count(expanded_, source) == 0) open.push_back(source);
  }
  const Stopwatch round;
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> is_exhausted = false;
  std::mutex mutex;
  WordBuffer summaries;
  exchange_.on_each_thread([&](unsigned thread) {
    const StopScope scope([&] { return cancelled || is_exhausted; });
    try {
      for (std::size_t i = next++; i < open.size(); i = round.elapsed() < round_time ? next++ : open.size()) {
        const std::uint64_t left = memory - std::min<std::uint64_t>(memory, bytes_);
        const ShardSuccessors successors =
            expanders[thread]->expand(request_, open[i], sources_[open[i]], left / expanders.size());
        send(open[i], successors, thread);
        const std::scoped_lock lock(mutex);
        put_summary(open[i], successors, summaries);
      }
    } catch (const std::bad_alloc&) {
      is_exhausted = true;
      throw;
    } catch (const SolverStopped&) {
      return;  // The delivery below tells the other members why.
    }
  });
  exchange_.deliver(summaries.words());
  for (unsigned member = 0; member < exchange_.member_count(); ++member)
    take_summaries(WordReader(exchange_.header_of(member)));
  exchange_.receive([&](ShardId shard, const statespace::ShardExchange::Delivery& delivery) {
    take_pieces(shard, WordReader(delivery.words));
    if (bytes_ > memory) throw std::bad_alloc();
  });
}

void LevelExpansion::send(std::uint32_t source, const ShardSuccessors& successors, unsigned thread) {
  for (std::size_t shard = 0; shard < successors.pieces.size(); ++shard) {
    if (!successors.pieces[shard].empty())
      put_piece(source, successors.pieces[shard],
                exchange_.outbox(thread).to(exchange_shard_of(shard, request_.shard_count)));
  }
}

void LevelExpansion::take_summaries(WordReader in) {
  while (!in.at_end()) {
    VarintReader summary(in.get_text());
    const std::uint32_t source = summary.index();
    // Each file of a checkpoint has all summaries.
    if (std::ranges::count(expanded_, source) > 0) continue;
    Deserializer{summary}(successors_.at(source).score, successors_[source].until_clock_ticked);
    expanded_.push_back(source);
  }
}

void LevelExpansion::take_pieces(ShardId exchange_shard, WordReader in) {
  while (!in.at_end()) {
    std::string& piece = successors_.at(in.get<std::uint32_t>())
                             .pieces[level_shard_at(exchange_shard, request_.shard_count).value()];
    piece = in.get_text();
    bytes_ += piece.size();
  }
}

bool LevelExpansion::checkpoint_if_due(const Stopwatch& since_last, const KeptWork& kept) {
  if (exchange_.sum(log_.is_due(since_last) ? 0 : 1) > 0) return false;
  const std::span fresh = std::span(expanded_).subspan(checkpointed_count_.value_or(0));
  WordBuffer summaries;
  for (const std::uint32_t source : fresh) put_summary(source, successors_[source], summaries);
  const auto write_shard = [&](ShardId exchange_shard, WordBuffer& out) {
    const std::optional<std::size_t> source = level_shard_at(exchange_shard, sources_.size());
    const bool is_needed = source && !checkpointed_count_ && std::ranges::count(expanded_, *source) == 0;
    out.put_text(is_needed ? std::string_view(sources_[*source]) : std::string_view());
    if (const std::optional<std::size_t> shard = level_shard_at(exchange_shard, request_.shard_count)) {
      for (const std::uint32_t from : fresh) put_piece(from, successors_[from].pieces[*shard], out);
    }
  };
  exchange_.guard([&] { log_.append(std::move(summaries), write_shard, kept); });
  checkpointed_count_ = expanded_.size();
  return true;
}

bool LevelExpansion::restore() {
  const bool has_checkpoint = log_.restore([&](const statespace::ShardLog::Part& part) {
    take_summaries(WordReader(part.common.words()));
    for (const auto& [exchange_shard, record] : part.shards) {
      WordReader in(record.words());
      if (const std::string_view states = in.get_text(); !states.empty()) {
        sources_[level_shard_at(exchange_shard, sources_.size()).value()] = states;
        bytes_ += states.size();
      }
      take_pieces(exchange_shard, in);
    }
  });
  exchange_.share({});
  if (has_checkpoint) checkpointed_count_ = expanded_.size();
  return has_checkpoint;
}

PrefixLevel LevelExpansion::merge() && {
  sources_ = {};
  PrefixLevel level{std::vector<Shard>(request_.shard_count), keep_best_scores(successors_),
                    request_.keeps_all_edges};
  exchange_.for_each(own_exchange_shards(request_.shard_count), bytes_ / 64, [&](ShardId own, unsigned) {
    const std::size_t shard = *level_shard_at(own, request_.shard_count);
    level.shards[shard] = merge_shard(successors_, shard, request_.keeps_all_edges);
    for (ShardSuccessors& successors : successors_) std::string().swap(successors.pieces[shard]);
  });
  exchange_.share({});
  return level;
}

}  // namespace assay::tesl
