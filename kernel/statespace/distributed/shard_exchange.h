#pragma once

#include <algorithm>
#include <atomic>
#include <new>

#include "kernel/statespace/distributed/search_resources.h"

/// The message passing of a distributed search, which runs in rounds (the bulk-synchronous model).
///
/// The states are partitioned by their hash into *shards*. The search runs on a group of workers, called
/// *members*, and each member owns a range of shards: its *own* shards. In a round, each shard first sends
/// messages to other shards, and then processes those that it has received. It gets them in the order of the
/// sending shards, however those are spread over members and threads. So a search that plans its rounds by
/// shards has the same result in any group.
///
/// A *collective* call is one that all members must make, in the same order. Such a call throws on all of
/// them if any has been cancelled or has run out of memory.
namespace assay::statespace {

using ShardId = std::uint32_t;
inline constexpr ShardId max_shard_count = max_group_size;

/// Thrown on all members when one of them has run out of memory inside ShardExchange::guard. An ordinary
/// std::bad_alloc is known only to the member that throws it.
struct GroupOutOfMemory : std::bad_alloc {};

/// Sorts a list of distinct shards. It is faster than std::sort, which matters because each round sorts such
/// lists.
void sort_shards(std::vector<ShardId>& shards);

/// What one thread sends in a round.
class Outbox {
 public:
  explicit Outbox(ShardId shard_count) : buffers_(shard_count) {}

  /// Returns the buffer of messages to the shard. The caller must append something to it.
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

/// One member's end of the exchange. Its threads write to their outboxes, `deliver` moves the messages, and
/// `receive` processes them. A collective call may also carry a *header*: a few words that go to all members.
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

  // The next three functions run *guarded code*. If it throws std::bad_alloc, all further guarded code is
  // skipped, and the next collective call throws GroupOutOfMemory on every member.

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
  /// The header that the member gave in the last collective call. This member's own header is not always
  /// copied, so the caller must keep its buffer alive.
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
