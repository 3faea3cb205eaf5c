#include "cluster/mpi_communicator.h"

#include <climits>
#include <list>
#include <thread>

#include "cluster/mpi_calls.h"

namespace assay::cluster {
namespace {

/// A long message moves only while both ranks are in MPI, and the rounds of a search take milliseconds. So a
/// member polls without sleeping for this long.
constexpr Seconds busy_waiting_time{0.01};
constexpr Seconds polling_interval{200e-6};
/// The members of a cancelled group normally agree to stop, in their next exchange. If one of them hangs, the
/// others give up after this time.
constexpr Seconds timeout_after_cancel{0.5};

class MpiCommunicator final : public Communicator {
 public:
  MpiCommunicator(const proto::Lease& lease, const std::atomic<bool>& cancelled)
      : lease_(static_cast<std::uint32_t>(lease.id)), member_(lease.member), cancelled_(cancelled) {
    for (const proto::PeerId rank : lease.group) peers_.push_back({static_cast<int>(rank)});
  }

  unsigned member() const override { return member_; }
  unsigned size() const override { return static_cast<unsigned>(peers_.size()); }

  void all_to_all(std::span<WordBuffer> outgoing, std::span<WordBuffer> incoming) override try {
    // Each member starts with the next one, so that they do not all send to the same rank at once.
    for (unsigned i = 1; i < size(); ++i)
      start_sending(peers_[(member_ + i) % size()], outgoing[(member_ + i) % size()]);
    const Stopwatch waiting;
    for (Stopwatch since_cancel; !poll(incoming);) {
      if (!cancelled_) since_cancel = {};
      if (since_cancel.elapsed() > timeout_after_cancel) throw GroupCancelled();
      if (waiting.elapsed() < busy_waiting_time) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(polling_interval);
      }
    }
  } catch (...) {
    abandon(outgoing);
    abandon(incoming);
    throw;
  }

 private:
  enum class Arrival : std::uint8_t { Awaited, InProgress, Complete };
  struct Peer {
    int rank;
    MPI_Request sending = MPI_REQUEST_NULL, receiving = MPI_REQUEST_NULL;
    Arrival arrival = Arrival::Complete;
  };

  /// A message ends with the number of its lease, so that the receiver can drop messages that remain from a
  /// cancelled lease.
  void start_sending(Peer& peer, WordBuffer& message) const {
    message.put(lease_);
    if (message.size() > INT_MAX)
      throw MachineError("a message of a search is past MPI's limit of 2^31 words");
    const std::scoped_lock lock(mpi_mutex());
    check_mpi(MPI_Isend(message.data(), static_cast<int>(message.size()), MPI_UINT32_T, peer.rank, GroupTag,
                        MPI_COMM_WORLD, &peer.sending));
    peer.arrival = Arrival::Awaited;
  }

  /// Returns whether all messages have been sent and received.
  bool poll(std::span<WordBuffer> incoming) {
    const std::scoped_lock lock(mpi_mutex());
    bool is_done = true;
    for (unsigned i = 0; i < size(); ++i) {
      Peer& peer = peers_[i];
      if (peer.arrival == Arrival::Awaited) start_receiving(peer, incoming[i]);
      if (peer.arrival == Arrival::InProgress && has_completed(peer.receiving)) {
        peer.arrival = incoming[i].words().back() == lease_ ? Arrival::Complete : Arrival::Awaited;
        incoming[i].drop_last(1);
      }
      is_done = has_completed(peer.sending) && peer.arrival == Arrival::Complete && is_done;
    }
    return is_done;
  }

  static void start_receiving(Peer& peer, WordBuffer& message) {
    int has_message = 0;
    MPI_Status status{};
    check_mpi(MPI_Iprobe(peer.rank, GroupTag, MPI_COMM_WORLD, &has_message, &status));
    if (has_message == 0) return;
    int count = 0;
    check_mpi(MPI_Get_count(&status, MPI_UINT32_T, &count));
    message.clear();
    check_mpi(MPI_Irecv(message.extend(static_cast<std::size_t>(count)), count, MPI_UINT32_T, peer.rank,
                        GroupTag, MPI_COMM_WORLD, &peer.receiving));
    peer.arrival = Arrival::InProgress;
  }

  /// MPI may still read or write these buffers at any later time, so they are never freed.
  static void abandon(std::span<WordBuffer> buffers) {
    static std::list<WordBuffer> abandoned;
    const std::scoped_lock lock(mpi_mutex());
    std::ranges::move(buffers, std::back_inserter(abandoned));
  }

  std::uint32_t lease_;
  unsigned member_;
  const std::atomic<bool>& cancelled_;
  std::vector<Peer> peers_;
};

}  // namespace

std::unique_ptr<Communicator> connect_group(const proto::Lease& lease, const std::atomic<bool>& cancelled) {
  return std::make_unique<MpiCommunicator>(lease, cancelled);
}

}  // namespace assay::cluster
