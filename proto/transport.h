#pragma once

#include <optional>

#include "proto/messages.h"

/// The interface for sending messages between the coordinator and its workers. It is implemented over MPI and
/// over queues within one process.
namespace assay::proto {

/// A worker's only peer is the coordinator. The members of a group reach each other by a Communicator.
inline constexpr PeerId coordinator_peer = 0;

struct Envelope {
  PeerId from = 0;
  Message message;
};

/// One endpoint's connection to its peers. Only one thread may use it.
class Transport {
 public:
  virtual ~Transport() = default;
  virtual unsigned peer_count() const = 0;
  /// Never blocks.
  virtual void send(PeerId to, const Message& message) = 0;
  /// Waits at most `timeout` for a message, without busy waiting.
  virtual std::optional<Envelope> receive(Seconds timeout) = 0;
};

}  // namespace assay::proto
