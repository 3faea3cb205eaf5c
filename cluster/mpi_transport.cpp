#include "cluster/mpi_transport.h"

#include <algorithm>
#include <cstdlib>
#include <list>
#include <thread>

#include "cluster/launcher.h"
#include "cluster/mpi_calls.h"

namespace assay::cluster {
namespace {

void exit_after(Seconds delay, int status) {
  std::thread([=] {
    std::this_thread::sleep_for(delay);
    std::_Exit(status);
  }).detach();
}

}  // namespace

struct Transfer {
  proto::PeerId peer;
  Bytes bytes;
  MPI_Request request = MPI_REQUEST_NULL;

  bool is_complete() { return has_completed(request); }
};

struct MpiTransport::Transfers {
  std::list<Transfer> out, in;
};

MpiTransport::MpiTransport() : transfers_(std::make_unique<Transfers>()) {
  // Read the environment first, because MPI_Init may set the same variables.
  const std::optional<unsigned> launched_as = launched_rank();
  const bool expects_other_ranks = launched_rank_count() > 1U;
  int provided = 0;
  check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided));
  if (provided < MPI_THREAD_SERIALIZED) throw MachineError("this MPI was built without support for threads");
  check_mpi(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
  int rank = 0;
  int size = 0;
  check_mpi(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
  check_mpi(MPI_Comm_size(MPI_COMM_WORLD, &size));
  rank_ = static_cast<unsigned>(rank);
  size_ = static_cast<unsigned>(size);
  // Under a launcher that it does not know, MPI silently gives each process its own world of size 1.
  if (rank_ != launched_as || (expects_other_ranks && size_ == 1))
    throw MachineError("the launcher is not of the MPI that assay was built with, so the ranks cannot meet");
}

MpiTransport::~MpiTransport() = default;

void MpiTransport::send(proto::PeerId to, const proto::Message& message) {
  send_bytes(to, proto::encode(message), MessageTag);
}

void MpiTransport::send_bytes(proto::PeerId to, Bytes bytes, int tag) {
  const std::scoped_lock lock(mpi_mutex());
  Transfer& transfer = transfers_->out.emplace_back(Transfer{to, std::move(bytes)});
  check_mpi(MPI_Isend(transfer.bytes.data(), static_cast<int>(transfer.bytes.size()), MPI_BYTE,
                      static_cast<int>(to), tag, MPI_COMM_WORLD, &transfer.request));
}

std::optional<std::pair<proto::PeerId, Bytes>> MpiTransport::poll(int tag) {
  const std::scoped_lock lock(mpi_mutex());
  // Thousands of sends may be pending, and any MPI call makes progress on all of them. So test only a few.
  std::list<Transfer>& out = transfers_->out;
  for (std::size_t left = std::min<std::size_t>(out.size(), 4); left > 0; --left) {
    if (out.front().is_complete()) {
      out.pop_front();
    } else {
      out.splice(out.end(), out, out.begin());
    }
  }
  // A waiting message may be visible only to the second probe.
  for (int probe = 0, found = 0; probe < 2 && found == 0; ++probe) {
    MPI_Status status{};
    check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &found, &status));
    if (found == 0) continue;
    int size = 0;
    check_mpi(MPI_Get_count(&status, MPI_BYTE, &size));
    // Receive without blocking, because the sender of a long message may stop halfway.
    Transfer& transfer = transfers_->in.emplace_back(
        Transfer{static_cast<proto::PeerId>(status.MPI_SOURCE), Bytes(static_cast<std::size_t>(size))});
    check_mpi(MPI_Irecv(transfer.bytes.data(), size, MPI_BYTE, status.MPI_SOURCE, tag, MPI_COMM_WORLD,
                        &transfer.request));
  }
  const auto arrived = std::ranges::find_if(transfers_->in, &Transfer::is_complete);
  if (arrived == transfers_->in.end()) return std::nullopt;
  std::pair received(arrived->peer, std::move(arrived->bytes));
  transfers_->in.erase(arrived);
  return received;
}

std::optional<std::pair<proto::PeerId, Bytes>> MpiTransport::receive_bytes(int tag, Seconds timeout) {
  for (const Backoff backoff(timeout);;) {
    auto received = poll(tag);
    const std::optional<Seconds> delay = backoff.next();
    if (received || !delay) return received;
    std::this_thread::sleep_for(*delay);
  }
}

std::optional<proto::Envelope> MpiTransport::receive(Seconds timeout) {
  const auto received = receive_bytes(MessageTag, timeout);
  if (!received) return std::nullopt;
  return proto::Envelope{received->first, proto::decode(received->second)};
}

std::vector<std::optional<std::string>> MpiTransport::gather(const std::string& text, Seconds timeout) {
  if (rank_ > 0) {
    send_bytes(0, Bytes(text.begin(), text.end()), GatherTag);
    for (const Stopwatch waiting; !transfers_->out.empty() && waiting.elapsed() < timeout;)
      receive_bytes(GatherTag, Seconds{1e-3});
    return {};
  }
  std::vector<std::optional<std::string>> texts(size_);
  texts.front() = text;
  const Stopwatch waiting;
  for (unsigned missing = size_ - 1; missing > 0; --missing) {
    const auto received = receive_bytes(GatherTag, timeout - waiting.elapsed());
    if (!received) break;
    texts.at(received->first).emplace(received->second.begin(), received->second.end());
  }
  return texts;
}

void MpiTransport::finalize() { MPI_Finalize(); }

void MpiTransport::finalize_and_exit(int status) {
  exit_after(Seconds{15}, status);
  mpi_mutex().lock();
  MPI_Finalize();
  std::_Exit(status);
}

void MpiTransport::abort(int status) {
  exit_after(Seconds{3}, status);
  mpi_mutex().lock();
  MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

}  // namespace assay::cluster
