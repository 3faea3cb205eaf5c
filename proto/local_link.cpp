#include "proto/local_link.h"

namespace assay::proto {

void LocalLink::Endpoint::send(PeerId, const Message& message) {
  const std::scoped_lock lock(out_.mutex);
  out_.messages.push_back(message);
  out_.filled.notify_one();
}

std::optional<Envelope> LocalLink::Endpoint::receive(Seconds timeout) {
  std::unique_lock lock(in_.mutex);
  if (!in_.filled.wait_for(lock, timeout, [&] { return !in_.messages.empty(); })) return std::nullopt;
  Envelope envelope{0, std::move(in_.messages.front())};
  in_.messages.pop_front();
  return envelope;
}

}  // namespace assay::proto
