#include "kernel/jit/choice.h"

#include <algorithm>
#include <cmath>

namespace assay::jit {
namespace {

Vector weight_or_zero(const Share& share) { return select(share.open, share.weight, 0); }

constexpr unsigned not_racing = 1U << 30U;

bool are_all_closed(std::span<const Share> shares) {
  return std::ranges::all_of(shares, [](const Share& share) { return share.open.is_never(); });
}

/// Returns whether the weights are so many and so nearly equal that computing the index is faster than
/// searching.
bool are_even(const Shares& shares) {
  const auto count = static_cast<double>(shares.size());
  double sum = 0;
  double even_sum = 0;
  return count >= 4 && std::ranges::all_of(shares, [&](const Share& share) {
           sum += share.weight.constant().value_or(ir::infinity);
           return std::abs(sum * count - ++even_sum) < 0x1p-33;
         });
}

/// Returns floor(U * count). The true thresholds may be up to 2^-32 / count from the multiples of 1 / count,
/// so a lane whose U is close to such a multiple needs fallback.
Vector nearly_below(Vector count, Vector drawing, LaneStream& stream, Lanes& lanes) {
  const Vector word = stream.word(drawing);
  lanes.cast_doubt(drawing && is_below(word * count + (count + 1), count + 2));
  return high_product(word, count);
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

/// Returns the total weight before each alternative, followed by the total of all.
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
  const std::span<const Share> rest = shares.subspan(shares.size() / 2);
  if (left.is_never()) return total(rest);
  if (rest.size() == 1) return select(rest.front().open, left + rest.front().weight, left);
  const Vector right = total(rest);
  return right.is_never() ? left : left + right;
}

/// Descends the tree of partial sums with one comparison per level. It does not test whether a half is
/// enabled. Only rounding can lead to a disabled half, and then the remaining point is almost 0, so the lane
/// needs fallback.
Race::Race(const Choice& choice, Vector fraction, Lanes& lanes)
    : builder_(lanes.builder()),
      paths_(choice.shares.size()),
      turns_(select(choice.lanes, builder_.constant(ir::Type::Int, 0), not_racing)) {
  const Vector sum = total(choice.shares);
  Vector point = fraction * sum;
  Masks turns;
  while (const std::optional<Vector> left = left_total(choice.shares, 0, {}, turns)) {
    const Vector goes_right = point >= *left;
    point = select(goes_right, point - *left, point);
    turns_ = select(goes_right, turns_ ^ (1U << turns.size()), turns_);
    turns.push_back(goes_right);
  }
  if (!turns.empty()) lanes.cast_doubt(choice.lanes && point <= sum * 0x1p-46);
}

/// Returns, for each lane, the weight of the left half of the subtree that the lane has reached. Returns
/// nullopt once all lanes have reached leaves.
std::optional<Vector> Race::left_total(std::span<const Share> shares, std::size_t first, Path path,
                                       const Masks& turns_so_far) {
  if (shares.size() == 1) {
    if (!are_all_closed(shares)) paths_[first] = path;
    return std::nullopt;
  }
  const std::span<const Share> left = shares.first(shares.size() / 2);
  const std::span<const Share> right = shares.subspan(left.size());
  const std::size_t middle = first + left.size();
  if (are_all_closed(left)) return left_total(right, middle, path, turns_so_far);
  if (are_all_closed(right)) return left_total(left, first, path, turns_so_far);
  if (path.depth == turns_so_far.size()) return total(left);
  const std::optional<Vector> in_left = left_total(left, first, {path.depth + 1, path.turns}, turns_so_far);
  const std::optional<Vector> in_right =
      left_total(right, middle, {path.depth + 1, path.turns | 1U << path.depth}, turns_so_far);
  if (in_left && in_right) return select(turns_so_far[path.depth], *in_right, *in_left);
  return in_left ? in_left : in_right;
}

Vector Race::won_by(std::size_t share) const {
  const std::optional<Path>& path = paths_[share];
  if (!path) return builder_.never();
  return (turns_ & (not_racing + (1U << path->depth) - 1)) == path->turns;
}

// Most choices inside a synchronisation have one enabled alternative, so the next two functions draw behind a
// branch. A lane that does not draw keeps a default point, which falls in its only enabled alternative.

std::vector<Masks> choose_by_rate(const std::vector<Choice>& choices, LaneStream& stream, Lanes& lanes) {
  const Builder& builder = lanes.builder();
  Vector drawing = builder.never();
  for (const Choice& choice : choices)
    drawing = drawing || (choice.lanes && several_open(choice.shares, builder));
  Cell fraction(builder.constant(ir::Type::Real, 0.5));
  builder.when_any(drawing, [&] { fraction.set_where(drawing, stream.uniform(drawing)); });

  std::vector<Masks> taken;
  for (const Choice& choice : choices) {
    const Race race(choice, fraction.get(), lanes);
    Masks& masks = taken.emplace_back(choice.shares.size());
    for (std::size_t i = 0; i < masks.size(); ++i) masks[i] = race.won_by(i);
  }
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
    // A single enabled alternative may represent several combinations. In that case nothing is drawn yet.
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

Branching choose_by_probability(const Choice& choice, LaneStream& stream, Lanes& all_lanes) {
  const auto& [shares, lanes] = choice;
  const Builder& builder = all_lanes.builder();
  if (are_even(shares)) {
    const Vector count = builder.constant(ir::Type::Int, static_cast<double>(shares.size()));
    Branching even{Masks(shares.size()), nearly_below(count, lanes, stream, all_lanes)};
    for (std::size_t i = 0; i < shares.size(); ++i)
      even.taken[i] = lanes && *even.number == static_cast<double>(i);
    return even;
  }
  /// The cumulative probability after a branch. It applies only if a later branch is enabled.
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
  return {taken};
}

std::optional<Ratio> as_ratio(const ir::Command& command, Lanes& lanes) {
  constexpr double largest = 1024;  // The probability of a fallback grows with this limit.
  const ir::ExprPool& pool = lanes.model().expressions;
  if (command.branches.size() != 2) return std::nullopt;
  const auto* share = std::get_if<ir::Binary>(&pool[command.branches[0].weight].node);
  const auto* rest = std::get_if<ir::Binary>(&pool[command.branches[1].weight].node);
  if (share == nullptr || rest == nullptr || share->op != ir::BinaryOp::Divide ||
      rest->op != ir::BinaryOp::Subtract || pool.constant_value(rest->lhs) != 1 ||
      rest->rhs != command.branches[0].weight)
    return std::nullopt;
  const auto as_int = [&](ir::ExprId id) -> std::optional<Vector> {
    const ir::Expr& real = pool[id];
    if (real.range.may_fail || !ir::Range{-largest, largest}.contains(real.range)) return std::nullopt;
    if (const auto value = pool.constant_value(id); value && *value == std::floor(*value))
      return lanes.builder().constant(ir::Type::Int, *value);
    const auto* unary = std::get_if<ir::Unary>(&real.node);
    if (unary == nullptr || unary->op != ir::UnaryOp::ToReal) return std::nullopt;
    return lanes.try_evaluate(unary->operand).value;
  };
  const std::optional<Vector> a = as_int(share->lhs);
  const std::optional<Vector> b = as_int(share->rhs);
  return a && b && pool[share->rhs].range.low >= 0 ? std::optional(Ratio{*a, *b}) : std::nullopt;
}

Branching choose_by_ratio(const Ratio& ratio, Vector choosing, LaneStream& stream, Lanes& lanes) {
  const auto& [a, b] = ratio;
  lanes.cast_doubt(choosing && (b == 0 || is_below(b, a)));
  const Vector second = choosing && nearly_below(b, choosing && a != 0 && a != b, stream, lanes) >= a;
  return {{choosing ^ second, second}};
}

}  // namespace assay::jit
