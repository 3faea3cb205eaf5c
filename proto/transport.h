#pragma once

#include <optional>

#include "proto/messages.h"

namespace assay::proto {

/// The coordinator numbers its workers from 0. To a worker, the only peer is the coordinator.
using Peer = unsigned;
inline constexpr Peer coordinator_peer = 0;

struct Envelope {
  Peer from = 0;
  Message message;
};

/// One party's way to reach its peers. It belongs to one thread.
class Transport {
 public:
  virtual ~Transport() = default;
  virtual unsigned peer_count() const = 0;
  /// Never waits.
  virtual void send(Peer to, const Message& message) = 0;
  /// Waits at most `patience`, without keeping a core busy.
  virtual std::optional<Envelope> receive(Seconds patience) = 0;
};

}  // namespace assay::proto
