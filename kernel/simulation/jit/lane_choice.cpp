#include "kernel/simulation/jit/lane_choice.h"

#include <algorithm>
#include <cmath>

namespace assay::jit {
namespace {

SimdVector weight_or_zero(const LaneAlternative& alternative) {
  return select(alternative.enabled, alternative.weight, 0);
}

constexpr unsigned not_racing = 1U << 30U;

bool are_all_disabled(std::span<const LaneAlternative> alternatives) {
  return std::ranges::all_of(
      alternatives, [](const LaneAlternative& alternative) { return alternative.enabled.is_never(); });
}

/// Returns whether the weights are so many and so nearly equal that computing the index is faster than
/// searching.
bool are_equally_likely(const LaneAlternatives& alternatives) {
  const auto count = static_cast<double>(alternatives.size());
  double sum = 0;
  double even_sum = 0;
  return count >= 4 && std::ranges::all_of(alternatives, [&](const LaneAlternative& alternative) {
           sum += alternative.weight.constant().value_or(ir::infinity);
           return std::abs(sum * count - ++even_sum) < 0x1p-33;
         });
}

/// Returns floor(U * count). The true thresholds may be up to 2^-32 / count from the multiples of 1 / count,
/// so a lane whose U is close to such a multiple needs fallback.
SimdVector draw_uniform_index(SimdVector count, SimdVector drawing, LaneRandomStream& stream,
                              LaneContext& lanes) {
  const SimdVector word = stream.word(drawing);
  lanes.request_fallback(drawing && unsigned_less(word * count + (count + 1), count + 2));
  return multiply_high(word, count);
}

SimdVector several_enabled(const LaneAlternatives& alternatives, const FunctionBuilder& builder) {
  SimdVector one = builder.never();
  SimdVector several = one;
  for (const LaneAlternative& alternative : alternatives) {
    several = several || (one && alternative.enabled);
    one = one || alternative.enabled;
  }
  return several;
}

/// Returns the total weight before each alternative, followed by the total of all.
std::vector<SimdVector> prefix_sums(const LaneAlternatives& alternatives, SimdVector zero) {
  std::vector<SimdVector> totals{zero};
  for (const LaneAlternative& alternative : alternatives)
    totals.push_back(select(alternative.enabled, totals.back() + alternative.weight, totals.back()));
  return totals;
}

}  // namespace

SimdVector any_enabled(std::span<const LaneAlternative> alternatives) {
  if (alternatives.size() == 1) return alternatives.front().enabled;
  return any_enabled(alternatives.first(alternatives.size() / 2)) ||
         any_enabled(alternatives.subspan(alternatives.size() / 2));
}

SimdVector total_weight(std::span<const LaneAlternative> alternatives) {
  if (alternatives.size() == 1) return weight_or_zero(alternatives.front());
  const SimdVector left = total_weight(alternatives.first(alternatives.size() / 2));
  const std::span<const LaneAlternative> rest = alternatives.subspan(alternatives.size() / 2);
  if (left.is_never()) return total_weight(rest);
  if (rest.size() == 1) return select(rest.front().enabled, left + rest.front().weight, left);
  const SimdVector right = total_weight(rest);
  return right.is_never() ? left : left + right;
}

/// Descends the tree of partial sums with one comparison per level. It does not test whether a half is
/// enabled. Only rounding can lead to a disabled half, and then the remaining point is almost 0, so the lane
/// needs fallback.
Race::Race(const LaneChoice& choice, SimdVector fraction, LaneContext& lanes)
    : builder_(lanes.builder()),
      paths_(choice.alternatives.size()),
      turns_(select(choice.lanes, builder_.constant(ir::Type::Int, 0), not_racing)) {
  const SimdVector sum = total_weight(choice.alternatives);
  SimdVector point = fraction * sum;
  Masks turns;
  while (const std::optional<SimdVector> left = left_total(choice.alternatives, 0, {}, turns)) {
    const SimdVector goes_right = point >= *left;
    point = select(goes_right, point - *left, point);
    turns_ = select(goes_right, turns_ ^ (1U << turns.size()), turns_);
    turns.push_back(goes_right);
  }
  if (!turns.empty()) lanes.request_fallback(choice.lanes && point <= sum * 0x1p-46);
}

/// Returns, for each lane, the weight of the left half of the subtree that the lane has reached. Returns
/// nullopt once all lanes have reached leaves.
std::optional<SimdVector> Race::left_total(std::span<const LaneAlternative> alternatives, std::size_t first,
                                           TreePath path, const Masks& turns_so_far) {
  if (alternatives.size() == 1) {
    if (!are_all_disabled(alternatives)) paths_[first] = path;
    return std::nullopt;
  }
  const std::span<const LaneAlternative> left = alternatives.first(alternatives.size() / 2);
  const std::span<const LaneAlternative> right = alternatives.subspan(left.size());
  const std::size_t middle = first + left.size();
  if (are_all_disabled(left)) return left_total(right, middle, path, turns_so_far);
  if (are_all_disabled(right)) return left_total(left, first, path, turns_so_far);
  if (path.depth == turns_so_far.size()) return total_weight(left);
  const std::optional<SimdVector> in_left =
      left_total(left, first, {path.depth + 1, path.turns}, turns_so_far);
  const std::optional<SimdVector> in_right =
      left_total(right, middle, {path.depth + 1, path.turns | 1U << path.depth}, turns_so_far);
  if (in_left && in_right) return select(turns_so_far[path.depth], *in_right, *in_left);
  return in_left ? in_left : in_right;
}

SimdVector Race::won_by(std::size_t alternative) const {
  const std::optional<TreePath>& path = paths_[alternative];
  if (!path) return builder_.never();
  return (turns_ & (not_racing + (1U << path->depth) - 1)) == path->turns;
}

// Most choices inside a synchronisation have one enabled alternative, so the next two functions draw behind a
// branch. A lane that does not draw keeps a default point, which falls in its only enabled alternative.

std::vector<Masks> choose_by_rate(const std::vector<LaneChoice>& choices, LaneRandomStream& stream,
                                  LaneContext& lanes) {
  const FunctionBuilder& builder = lanes.builder();
  SimdVector drawing = builder.never();
  for (const LaneChoice& choice : choices)
    drawing = drawing || (choice.lanes && several_enabled(choice.alternatives, builder));
  MutableVector fraction(builder.constant(ir::Type::Real, 0.5));
  builder.when_any(drawing, [&] { fraction.set_where(drawing, stream.uniform(drawing)); });

  std::vector<Masks> taken;
  for (const LaneChoice& choice : choices) {
    const Race race(choice, fraction.get(), lanes);
    Masks& masks = taken.emplace_back(choice.alternatives.size());
    for (std::size_t i = 0; i < masks.size(); ++i) masks[i] = race.won_by(i);
  }
  return taken;
}

std::vector<Masks> choose_by_count(const std::vector<LaneChoice>& choices, LaneRandomStream& stream,
                                   const FunctionBuilder& builder) {
  const SimdVector zero = builder.constant(ir::Type::Int, 0);
  std::vector<std::vector<SimdVector>> totals;
  SimdVector count = zero;
  for (LaneChoice choice : choices) {
    for (LaneAlternative& alternative : choice.alternatives) alternative.weight = to_int(alternative.weight);
    totals.push_back(prefix_sums(choice.alternatives, zero));
    count = select(choice.lanes, totals.back().back(), count);
  }
  SimdVector drawing = count > 1;
  MutableVector drawn(zero);
  builder.when_any(drawing, [&] {
    // A single enabled alternative may represent several combinations. In that case nothing is drawn yet.
    drawing = builder.never();
    for (const LaneChoice& choice : choices)
      drawing = drawing || (choice.lanes && several_enabled(choice.alternatives, builder));
    drawn.set_where(drawing, stream.uniform_below(count, drawing));
  });

  std::vector<Masks> taken(choices.size());
  for (std::size_t c = 0; c < choices.size(); ++c) {
    const SimdVector point = select(choices[c].lanes, drawn.get(), -1);
    for (std::size_t i = 0; i < choices[c].alternatives.size(); ++i) {
      const auto& [enabled, weight] = choices[c].alternatives[i];
      const SimdVector before = totals[c][i];
      taken[c].push_back(enabled && (weight.constant() == 1 ? point == before
                                                            : unsigned_less(point - before, to_int(weight))));
    }
  }
  return taken;
}

BranchSelection choose_by_probability(const LaneChoice& choice, LaneRandomStream& stream,
                                      LaneContext& all_lanes) {
  const auto& [alternatives, lanes] = choice;
  const FunctionBuilder& builder = all_lanes.builder();
  if (are_equally_likely(alternatives)) {
    const SimdVector count = builder.constant(ir::Type::Int, static_cast<double>(alternatives.size()));
    BranchSelection even{Masks(alternatives.size()), draw_uniform_index(count, lanes, stream, all_lanes)};
    for (std::size_t i = 0; i < alternatives.size(); ++i)
      even.taken[i] = lanes && *even.branch_index == static_cast<double>(i);
    return even;
  }
  /// The cumulative probability after a branch. It applies only if a later branch is enabled.
  struct BranchBoundary {
    SimdVector value, applies;
  };
  std::vector<BranchBoundary> thresholds;
  for (std::size_t i = 0; i + 1 < alternatives.size(); ++i) {
    thresholds.push_back(
        {i == 0 ? alternatives[i].weight : thresholds.back().value + alternatives[i].weight});
  }
  SimdVector drawing = builder.never();
  SimdVector later_enabled = builder.never();
  for (std::size_t i = thresholds.size(); i-- > 0;) {
    auto& [value, applies] = thresholds[i];
    applies = later_enabled = later_enabled || alternatives[i + 1].enabled;
    drawing = drawing || (applies && value > 0 && value < 1);
  }
  const SimdVector word = stream.word(lanes && drawing);

  Masks taken;
  SimdVector remaining = lanes;
  for (const auto& [value, applies] : thresholds) {
    const SimdVector asking = lanes && applies;
    const SimdVector beyond = asking && stream.passes_threshold(word, value, asking);
    taken.push_back(remaining ^ beyond);
    remaining = beyond;
  }
  taken.push_back(remaining);
  return {taken};
}

std::optional<IntegerRatio> as_ratio(const ir::Command& command, LaneContext& lanes) {
  constexpr double largest = 1024;  // The probability of a fallback grows with this limit.
  const ir::ExprPool& pool = lanes.model().expressions;
  if (command.branches.size() != 2) return std::nullopt;
  const auto* alternative = std::get_if<ir::Binary>(&pool[command.branches[0].weight].node);
  const auto* rest = std::get_if<ir::Binary>(&pool[command.branches[1].weight].node);
  if (alternative == nullptr || rest == nullptr || alternative->op != ir::BinaryOp::Divide ||
      rest->op != ir::BinaryOp::Subtract || pool.constant_value(rest->lhs) != 1 ||
      rest->rhs != command.branches[0].weight)
    return std::nullopt;
  const auto as_int = [&](ir::ExprId id) -> std::optional<SimdVector> {
    const ir::Expr& real = pool[id];
    if (real.range.may_fail || !ir::Range{-largest, largest}.contains(real.range)) return std::nullopt;
    if (const auto value = pool.constant_value(id); value && *value == std::floor(*value))
      return lanes.builder().constant(ir::Type::Int, *value);
    const auto* unary = std::get_if<ir::Unary>(&real.node);
    if (unary == nullptr || unary->op != ir::UnaryOp::ToReal) return std::nullopt;
    return lanes.try_evaluate(unary->operand).value;
  };
  const std::optional<SimdVector> a = as_int(alternative->lhs);
  const std::optional<SimdVector> b = as_int(alternative->rhs);
  return a && b && pool[alternative->rhs].range.low >= 0 ? std::optional(IntegerRatio{*a, *b}) : std::nullopt;
}

BranchSelection choose_by_ratio(const IntegerRatio& ratio, SimdVector choosing, LaneRandomStream& stream,
                                LaneContext& lanes) {
  const auto& [a, b] = ratio;
  lanes.request_fallback(choosing && (b == 0 || unsigned_less(b, a)));
  const SimdVector second =
      choosing && draw_uniform_index(b, choosing && a != 0 && a != b, stream, lanes) >= a;
  return {{choosing ^ second, second}};
}

}  // namespace assay::jit
