#include "kernel/jit/choice.h"

namespace assay::jit {
namespace {

Vector weight_or_zero(const Share& share) { return select(share.open, share.weight, 0); }

void descend(std::span<const Share> shares, Vector lanes, Vector point, Masks& taken) {
  if (shares.size() == 1) {
    taken.push_back(lanes && shares.front().open);
    return;
  }
  const std::span<const Share> left = shares.first(shares.size() / 2);
  const std::span<const Share> right = shares.subspan(left.size());
  const Vector left_total = total(left);
  const Vector goes_right =
      any_open(left).is_never() ? lanes : lanes && any_open(right) && point >= left_total;
  descend(left, lanes && !goes_right, point, taken);
  descend(right, goes_right, point - left_total, taken);
}

Vector several_open(const Shares& shares, const Builder& builder) {
  Vector one = builder.never();
  Vector several = one;
  for (const Share& share : shares) {
    several = several || (one && share.open);
    one = one || share.open;
  }
  return several;
}

/// The weight of all shares before each, and at the end their total.
std::vector<Vector> running_totals(const Shares& shares, Vector zero) {
  std::vector<Vector> totals{zero};
  for (const Share& share : shares)
    totals.push_back(select(share.open, totals.back() + share.weight, totals.back()));
  return totals;
}

}  // namespace

Vector any_open(std::span<const Share> shares) {
  if (shares.size() == 1) return shares.front().open;
  return any_open(shares.first(shares.size() / 2)) || any_open(shares.subspan(shares.size() / 2));
}

Vector total(std::span<const Share> shares) {
  if (shares.size() == 1) return weight_or_zero(shares.front());
  const Vector left = total(shares.first(shares.size() / 2));
  const Vector right = total(shares.subspan(shares.size() / 2));
  if (left.is_never()) return right;
  return right.is_never() ? left : left + right;
}

Masks race(const Choice& choice, Vector point) {
  Masks taken;
  descend(choice.shares, choice.lanes, point, taken);
  return taken;
}

// Most choices inside a synchronisation have one open share, so these two draw behind a branch. A lane
// that does not draw keeps the point 0, which falls in its open share.

std::vector<Masks> choose_by_rate(const std::vector<Choice>& choices, LaneStream& stream,
                                  const Builder& builder) {
  Vector drawing = builder.never();
  for (const Choice& choice : choices)
    drawing = drawing || (choice.lanes && several_open(choice.shares, builder));
  Cell fraction(builder.constant(ir::Type::Real, 0));
  builder.when_any(drawing, [&] { fraction.set_where(drawing, stream.uniform(drawing)); });

  std::vector<Masks> taken;
  taken.reserve(choices.size());
  for (const Choice& choice : choices) taken.push_back(race(choice, fraction.get() * total(choice.shares)));
  return taken;
}

std::vector<Masks> choose_by_count(const std::vector<Choice>& choices, LaneStream& stream,
                                   const Builder& builder) {
  const Vector zero = builder.constant(ir::Type::Int, 0);
  std::vector<std::vector<Vector>> totals;
  Vector count = zero;
  for (Choice choice : choices) {
    for (Share& share : choice.shares) share.weight = to_int(share.weight);
    totals.push_back(running_totals(choice.shares, zero));
    count = select(choice.lanes, totals.back().back(), count);
  }
  Vector drawing = count > 1;
  Cell drawn(zero);
  builder.when_any(drawing, [&] {
    // One share may stand for several combinations, and then there is nothing to draw yet.
    drawing = builder.never();
    for (const Choice& choice : choices)
      drawing = drawing || (choice.lanes && several_open(choice.shares, builder));
    drawn.set_where(drawing, stream.below(count, drawing));
  });

  std::vector<Masks> taken(choices.size());
  for (std::size_t c = 0; c < choices.size(); ++c) {
    const Vector point = select(choices[c].lanes, drawn.get(), -1);
    for (std::size_t i = 0; i < choices[c].shares.size(); ++i) {
      const auto& [open, weight] = choices[c].shares[i];
      const Vector before = totals[c][i];
      taken[c].push_back(
          open && (weight.constant() == 1 ? point == before : is_below(point - before, to_int(weight))));
    }
  }
  return taken;
}

Masks choose_by_probability(const Choice& choice, LaneStream& stream, const Builder& builder) {
  const auto& [shares, lanes] = choice;
  /// The boundary after a branch. It counts only if a later branch is open.
  struct Threshold {
    Vector value, counts;
  };
  std::vector<Threshold> thresholds;
  for (std::size_t i = 0; i + 1 < shares.size(); ++i) {
    thresholds.push_back({i == 0 ? shares[i].weight : thresholds.back().value + shares[i].weight});
  }
  Vector drawing = builder.never();
  Vector later_open = builder.never();
  for (std::size_t i = thresholds.size(); i-- > 0;) {
    auto& [value, counts] = thresholds[i];
    counts = later_open = later_open || shares[i + 1].open;
    drawing = drawing || (counts && value > 0 && value < 1);
  }
  const Vector word = stream.word(lanes && drawing);

  Masks taken;
  Vector remaining = lanes;
  for (const auto& [value, counts] : thresholds) {
    const Vector asking = lanes && counts;
    const Vector beyond = asking && stream.passes(word, value, asking);
    taken.push_back(remaining ^ beyond);
    remaining = beyond;
  }
  taken.push_back(remaining);
  return taken;
}

}  // namespace assay::jit
