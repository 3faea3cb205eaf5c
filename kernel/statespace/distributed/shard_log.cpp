#include "kernel/statespace/distributed/shard_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>

namespace assay::statespace {

ShardLog::ShardLog(ShardExchange& exchange, CheckpointStore* store, std::string unit, std::string name)
    : exchange_(exchange), store_(store), unit_(std::move(unit)), name_(std::move(name)) {}

std::string ShardLog::to_string(const FileName& file) const {
  return fmt::format("{}.{}.{}.{}.{}.{}", name_, file.epoch, file.follows.epoch, file.follows.count,
                     file.first, file.last);
}

std::vector<ShardLog::FileName> ShardLog::list_files() const {
  std::vector<FileName> files;
  for (const std::string& text : store_ != nullptr ? store_->files_of(unit_) : std::vector<std::string>{}) {
    std::string words = text;
    std::ranges::replace(words, '.', ' ');
    std::string name;
    FileName file{};
    std::istringstream(words) >> name >> file.epoch >> file.follows.epoch >> file.follows.count >>
        file.first >> file.last;
    if (to_string(file) == text) files.push_back(file);
  }
  return files;
}

bool ShardLog::restore(const std::function<void(const Part&)>& apply,
                       const std::function<bool(WordView)>& is_wanted) {
  // The members may see different files. So they try the epochs that member 0 sees, and it names the new one.
  // Its number is the time, so that two groups which overlap after a lost lease never write to one file.
  const std::vector<FileName> files = list_files();
  WordBuffer listing;
  listing.put<std::uint64_t>(std::chrono::system_clock::now().time_since_epoch().count());
  for (const FileName& file : files) {
    if (file.first == 0) listing.put(file);
  }
  exchange_.share(listing.words());
  WordReader shared(exchange_.header_of(0));
  const auto new_epoch = shared.get<std::uint64_t>();
  std::map<std::uint64_t, Position, std::greater<>> epochs;
  while (!shared.at_end()) {
    const auto file = shared.get<FileName>();
    epochs.emplace(file.epoch, file.follows);
  }

  Position position;
  std::vector<OpenFile> current;
  const auto continue_in_later_epoch = [&] {
    for (const auto& [epoch, follows] : epochs) {
      if (follows != position) continue;
      std::vector<OpenFile> later = open_epoch(epoch, files);
      if (!restore_next(later, apply, is_wanted)) continue;
      current = std::move(later);
      position = {epoch, 0};
      return true;
    }
    return false;
  };
  while (continue_in_later_epoch() || (position.count > 0 && restore_next(current, apply, is_wanted)))
    ++position.count;
  own_file_ = to_string({new_epoch, position, exchange_.own_shards().front(), exchange_.own_shards().back()});
  return position.count > 0;
}

std::vector<ShardLog::OpenFile> ShardLog::open_epoch(std::uint64_t epoch,
                                                     const std::vector<FileName>& files) {
  std::vector<OpenFile> opened;
  for (const FileName& file : files) {
    if (file.epoch == epoch && file.first <= exchange_.own_shards().back() &&
        file.last >= exchange_.own_shards().front())
      opened.push_back({file, opened_count_++, store_->read(unit_, to_string(file))});
  }
  return opened;
}

bool ShardLog::restore_next(std::vector<OpenFile>& files, const std::function<void(const Part&)>& apply,
                            const std::function<bool(WordView)>& is_wanted) {
  std::vector<Part> parts;
  std::size_t missing = exchange_.own_shards().size();
  exchange_.guard([&] {
    for (OpenFile& file : files) {
      std::optional<WordBuffer> record = file.reader->next_record();
      if (!record || !is_wanted(record->words())) return;
      Part& part = parts.emplace_back(Part{file.number, std::move(*record)});
      for (ShardId shard = file.name.first; shard <= file.name.last; ++shard) {
        record = file.reader->next_record();
        if (!record) {
          ++missing;  // Even if the own shards are there, the file's later checkpoints cannot be found.
          return;
        }
        if (exchange_.owns(shard)) part.shards.emplace_back(shard, std::move(*record));
      }
      missing -= part.shards.size();
    }
  });
  if (exchange_.sum(missing) > 0) return false;
  exchange_.guard([&] { std::ranges::for_each(parts, apply); });
  return true;
}

bool ShardLog::is_due(const Stopwatch& since_last) const {
  return store_ != nullptr && store_->is_due(since_last.elapsed());
}

void ShardLog::append(WordBuffer common, const std::function<void(ShardId, WordBuffer&)>& write_shard,
                      const KeptWork& kept) {
  store_->append(unit_, own_file_, std::move(common));
  for (const ShardId shard : exchange_.own_shards()) {
    WordBuffer record;
    write_shard(shard, record);
    store_->append(unit_, own_file_, std::move(record));
  }
  store_->commit(unit_, own_file_, exchange_.member() == 0 ? std::optional(kept) : std::nullopt);
}

}  // namespace assay::statespace
