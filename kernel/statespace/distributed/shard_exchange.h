#pragma once

#include <algorithm>
#include <atomic>
#include <new>

#include "kernel/statespace/distributed/search_resources.h"

/// The rounds of a distributed search, in the bulk-synchronous model. States belong to shards by their hash,
/// and shards to the members of a group. In a round, each shard first sends messages to other shards, and
/// then takes its own. A shard gets its messages in the order of the shards that sent them, however those are
/// spread over members and threads. So a search that plans its rounds by shards has the same result in any
/// group.
///
/// All members must make the same collective calls in the same order. Such a call throws on all of them if
/// any has been cancelled or has run out of memory.
namespace assay::statespace {

using ShardId = std::uint32_t;
inline constexpr ShardId max_shard_count = max_group_size;

/// Some member has run out of memory in guarded code. The members all know of it, unlike of a plain
/// bad_alloc.
struct GroupOutOfMemory : std::bad_alloc {};

/// For the lists of distinct shards that each round makes. It is faster than std::sort.
void sort_shards(std::vector<ShardId>& shards);

/// What one thread sends in a round.
class Outbox {
 public:
  explicit Outbox(ShardId shard_count) : buffers_(shard_count) {}

  /// The caller must append something.
  WordBuffer& to(ShardId target) {
    if (buffers_[target].empty()) [[unlikely]]
      add_target(target);
    return buffers_[target];
  }

 private:
  friend class ShardExchange;

  void add_target(ShardId target);

  std::vector<WordBuffer> buffers_;
  std::vector<ShardId> targets_;
};

class ShardExchange {
 public:
  /// The messages of one thread of one member to a shard.
  struct Delivery {
    unsigned sender;
    std::span<std::uint32_t> words;
  };

  /// `communicator` and `team` may be null. The group must have no more members than there are shards.
  ShardExchange(ShardId shard_count, Communicator* communicator, ThreadTeam* team,
                const std::atomic<bool>& cancelled);

  ShardId shard_count() const { return shard_count_; }
  unsigned member() const { return member_; }
  unsigned member_count() const { return member_count_; }
  unsigned thread_count() const { return static_cast<unsigned>(outboxes_.size()); }
  /// Each member owns a range of shards.
  unsigned owner_of(ShardId shard) const { return shard * member_count_ / shard_count_; }
  bool owns(ShardId shard) const { return shard >= own_shards_.front() && shard <= own_shards_.back(); }
  std::span<const ShardId> own_shards() const { return own_shards_; }

  // Guarded code. Once any has thrown std::bad_alloc, no more is run before the next collective call.

  template <class Task>
  void guard(const Task& task) {
    try {
      if (!is_out_of_memory_) task();
    } catch (const std::bad_alloc&) {
      is_out_of_memory_ = true;
    }
  }
  void on_each_thread(const std::function<void(unsigned thread)>& task);
  /// Calls `task(shard, thread)` for each of these shards, which must be in ascending order. `size` estimates
  /// how many states or messages all calls handle, and decides whether threads are worth waking.
  template <class Task>
  void for_each(std::span<const ShardId> shards, std::uint64_t size, const Task& task) {
    const auto run_part = [&](unsigned thread, unsigned parts) {
      for (std::size_t i = shards.size() * thread / parts; i < shards.size() * (thread + 1) / parts; ++i)
        task(shards[i], thread);
    };
    if (thread_count() == 1 || shards.size() < 2 || size < min_parallel_size) {
      guard([&] { run_part(0, 1); });
    } else {
      on_each_thread([&](unsigned thread) { run_part(thread, thread_count()); });
    }
  }

  Outbox& outbox(unsigned thread) { return outboxes_[thread]; }
  /// Collective. Moves the contents of the outboxes to the owners of their shards, and the header to all
  /// members.
  void deliver(WordView header = {});
  /// The header that the member gave in the last collective call. The own one must still exist.
  WordView header_of(unsigned member) const { return headers_[member]; }
  /// The first of those headers that is not empty, if there is one.
  WordView first_header() const;
  /// The own shards to which something has been delivered, in ascending order, until the next delivery.
  std::span<const ShardId> receivers() const { return receivers_; }
  std::span<const Delivery> inbox(ShardId shard) const { return inboxes_[shard]; }
  std::uint64_t delivered_words() const { return delivered_words_; }
  /// Calls `take(shard, delivery)` for all that has been delivered, as guarded code. This must follow each
  /// call of `deliver`, before anything else is sent.
  template <class Take>
  void receive(const Take& take) {
    for_each(receivers_, delivered_words_ / 4, [&](ShardId shard, unsigned) {
      for (const Delivery& delivery : inboxes_[shard]) take(shard, delivery);
    });
    clear_deliveries();
  }

  /// Collective. Gives the header to all members, and leaves the outboxes as they are.
  void share(WordView header);
  /// Collective. Replaces each number by its sum over the members.
  void sum(std::span<std::uint64_t> numbers);
  std::uint64_t sum(std::uint64_t number) {
    sum({&number, 1});
    return number;
  }
  /// Collective.
  std::uint64_t minimum(std::uint64_t number);

 private:
  static constexpr std::uint64_t min_parallel_size = 4096;

  void start_messages(WordView header);
  void exchange_messages();
  void add_delivery(ShardId shard, const Delivery& delivery);
  void clear_deliveries();

  ShardId shard_count_;
  Communicator* communicator_;
  ThreadTeam* team_;
  const std::atomic<bool>& cancelled_;
  unsigned member_, member_count_;
  std::vector<ShardId> own_shards_, receivers_;
  std::atomic<bool> is_out_of_memory_ = false;
  std::vector<Outbox> outboxes_;
  std::vector<std::vector<Delivery>> inboxes_;
  std::uint64_t delivered_words_ = 0;
  // These are indexed by member.
  std::vector<WordBuffer> outgoing_, incoming_;
  std::vector<WordView> headers_;
  std::vector<std::span<std::uint32_t>> bodies_;
};

}  // namespace assay::statespace
