#pragma once

#include <span>
#include <vector>

#include "kernel/jit/lane_stream.h"

/// Random choices among weighted shares, drawn as sim::Transitions draws them.
namespace assay::jit {

struct Share {
  Vector open;
  Vector weight;  ///< Garbage where it is not open.
};
using Shares = std::vector<Share>;

struct Choice {
  Shares shares;
  Vector lanes;  ///< That are making it.
};

/// For each share of a choice, the lanes that took it.
using Masks = std::vector<Vector>;

Vector any_open(std::span<const Share> shares);
/// Summed by halves.
Vector total(std::span<const Share> shares);
/// The share that a point between 0 and the total falls in.
Masks race(const Choice& choice, Vector point);

// No lane may be in two of the choices given to one call, so that one draw serves them all.

std::vector<Masks> choose_by_rate(const std::vector<Choice>& choices, LaneStream& stream,
                                  const Builder& builder);
std::vector<Masks> choose_by_count(const std::vector<Choice>& choices, LaneStream& stream,
                                   const Builder& builder);
Masks choose_by_probability(const Choice& choice, LaneStream& stream, const Builder& builder);

}  // namespace assay::jit
