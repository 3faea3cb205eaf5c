#include "kernel/statespace/distributed/shard_exchange.h"

#include <algorithm>
#include <array>
#include <bit>

namespace assay::statespace {
namespace {

/// The first word of a message. The header follows, and then each delivery as its shard and a list.
enum class MemberStatus : std::uint8_t { Working, OutOfMemory, Cancelled };

void throw_unless_working(MemberStatus status) {
  if (status == MemberStatus::Cancelled) throw GroupCancelled();
  if (status == MemberStatus::OutOfMemory) throw GroupOutOfMemory();
}

MemberStatus status_of(bool is_cancelled, bool is_out_of_memory) {
  if (is_cancelled) return MemberStatus::Cancelled;
  return is_out_of_memory ? MemberStatus::OutOfMemory : MemberStatus::Working;
}

}  // namespace

void sort_shards(std::vector<ShardId>& shards) {
  std::array<std::uint64_t, max_shard_count / 64> bits{};
  for (const ShardId shard : shards) bits[shard / 64] |= std::uint64_t{1} << (shard % 64);
  auto place = shards.begin();
  for (ShardId word = 0; word < bits.size(); ++word) {
    for (std::uint64_t rest = bits[word]; rest != 0; rest &= rest - 1)
      *place++ = 64 * word + static_cast<ShardId>(std::countr_zero(rest));
  }
}

void Outbox::add_target(ShardId target) { targets_.push_back(target); }

ShardExchange::ShardExchange(ShardId shard_count, Communicator* communicator, ThreadTeam* team,
                             const std::atomic<bool>& cancelled)
    : shard_count_(shard_count),
      communicator_(communicator),
      team_(team),
      cancelled_(cancelled),
      member_(communicator != nullptr ? communicator->member() : 0),
      member_count_(communicator != nullptr ? communicator->size() : 1),
      inboxes_(shard_count),
      outgoing_(member_count_),
      incoming_(member_count_),
      headers_(member_count_),
      bodies_(member_count_) {
  ensure(member_count_ <= shard_count, "a group has members without shards");
  for (ShardId shard = 0; shard < shard_count; ++shard) {
    if (owner_of(shard) == member_) own_shards_.push_back(shard);
  }
  for (unsigned thread = 0; thread < (team != nullptr ? team->size() : 1); ++thread)
    outboxes_.emplace_back(shard_count);
}

void ShardExchange::on_each_thread(const std::function<void(unsigned)>& task) {
  const auto guarded = [&](unsigned thread) { guard([&] { task(thread); }); };
  if (team_ != nullptr) {
    team_->run(guarded);
  } else {
    guarded(0);
  }
}

void ShardExchange::start_messages(WordView header) {
  const MemberStatus status = status_of(cancelled_, is_out_of_memory_);
  if (member_count_ == 1) {
    throw_unless_working(status);
    headers_.front() = header;
    return;
  }
  for (WordBuffer& message : outgoing_) {
    message.clear();
    message.put(status);
    message.put_list(header);
  }
}

void ShardExchange::exchange_messages() {
  if (member_count_ == 1) return;
  communicator_->all_to_all(outgoing_, incoming_);
  std::swap(incoming_[member_], outgoing_[member_]);
  MemberStatus worst = MemberStatus::Working;
  for (unsigned sender = 0; sender < member_count_; ++sender) {
    WordReader message(incoming_[sender].words());
    worst = std::max(worst, message.get<MemberStatus>());
    headers_[sender] = message.get_list();
    bodies_[sender] = incoming_[sender].words().last(message.rest().size());
  }
  throw_unless_working(worst);
}

void ShardExchange::share(WordView header) {
  start_messages(header);
  exchange_messages();
}

void ShardExchange::sum(std::span<std::uint64_t> numbers) {
  WordBuffer own;
  for (std::size_t i = 0; member_count_ > 1 && i < numbers.size(); ++i) own.put(numbers[i]);
  share(own.words());
  for (unsigned sender = 0; sender < member_count_; ++sender) {
    WordReader theirs(headers_[sender]);
    for (std::size_t i = 0; sender != member_ && i < numbers.size(); ++i)
      numbers[i] += theirs.get<std::uint64_t>();
  }
}

std::uint64_t ShardExchange::minimum(std::uint64_t number) {
  const auto own = std::bit_cast<std::array<std::uint32_t, 2>>(number);
  share(own);
  for (const WordView header : headers_) number = std::min(number, WordReader(header).get<std::uint64_t>());
  return number;
}

WordView ShardExchange::first_header() const {
  const auto first = std::ranges::find_if_not(headers_, &WordView::empty);
  return first != headers_.end() ? *first : WordView{};
}

void ShardExchange::deliver(WordView header) {
  start_messages(header);
  for (const Outbox& outbox : outboxes_) {
    for (const ShardId target : outbox.targets_) {
      if (owns(target)) continue;
      outgoing_[owner_of(target)].put(target);
      outgoing_[owner_of(target)].put_list(outbox.buffers_[target].words());
    }
  }
  exchange_messages();

  receivers_.clear();
  for (unsigned sender = 0; sender < member_count_; ++sender) {
    for (WordReader body(bodies_[sender]); !body.at_end();) {
      const auto target = body.get<ShardId>();
      const std::size_t size = body.get_list().size();
      add_delivery(target, {sender, bodies_[sender].last(body.rest().size() + size).first(size)});
    }
    for (std::size_t thread = 0; sender == member_ && thread < outboxes_.size(); ++thread) {
      for (const ShardId target : outboxes_[thread].targets_) {
        if (owns(target)) add_delivery(target, {sender, outboxes_[thread].buffers_[target].words()});
      }
    }
  }
  sort_shards(receivers_);
}

void ShardExchange::add_delivery(ShardId shard, const Delivery& delivery) {
  if (inboxes_[shard].empty()) receivers_.push_back(shard);
  inboxes_[shard].push_back(delivery);
  delivered_words_ += delivery.words.size();
}

void ShardExchange::clear_deliveries() {
  for (const ShardId shard : receivers_) inboxes_[shard].clear();
  delivered_words_ = 0;
  for (Outbox& outbox : outboxes_) {
    for (const ShardId target : outbox.targets_) outbox.buffers_[target].clear();
    outbox.targets_.clear();
  }
}

}  // namespace assay::statespace
