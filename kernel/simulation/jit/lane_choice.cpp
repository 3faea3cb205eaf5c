#include "kernel/simulation/jit/lane_choice.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace assay::jit {
namespace {

SimdVector weight_or_zero(const LaneAlternative& alternative) {
  return select(alternative.enabled, alternative.weight, 0);
}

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
      not_racing_(static_cast<double>(std::bit_ceil(choice.alternatives.size()))),
      turns_(select(choice.lanes, as_short(builder_.constant(ir::Type::Int, 0)), not_racing_)) {
  const SimdVector sum = total_weight(choice.alternatives);
  SimdVector point = fraction * sum;
  LeftTotals tree(std::bit_ceil(choice.alternatives.size()) - 1);
  add_subtree(choice.alternatives, 0, {}, 0, tree);
  if (tree.empty() || !tree.front()) return;
  for (unsigned level = 0; !tree.empty() && tree.front(); ++level) {
    const SimdVector goes_right = point >= *tree.front();
    point = select(goes_right, point - *tree.front(), point);
    turns_ = select(goes_right, turns_ ^ (1U << level), turns_);
    tree = descend(tree, goes_right);
  }
  lanes.request_fallback(choice.lanes && point <= sum * 0x1p-46);
}

/// A node with a half that is never enabled needs no comparison, and is left out.
void Race::add_subtree(std::span<const LaneAlternative> alternatives, std::size_t first, TreePath path,
                       std::size_t node, LeftTotals& tree) {
  if (alternatives.size() == 1) {
    if (!are_all_disabled(alternatives)) paths_[first] = path;
    return;
  }
  const std::span<const LaneAlternative> left = alternatives.first(alternatives.size() / 2);
  const std::span<const LaneAlternative> right = alternatives.subspan(left.size());
  const std::size_t middle = first + left.size();
  if (are_all_disabled(left)) {
    add_subtree(right, middle, path, node, tree);
  } else if (are_all_disabled(right)) {
    add_subtree(left, first, path, node, tree);
  } else {
    tree[node] = total_weight(left);
    add_subtree(left, first, {path.depth + 1, path.turns}, 2 * node + 1, tree);
    add_subtree(right, middle, {path.depth + 1, path.turns | 1U << path.depth}, 2 * node + 2, tree);
  }
}

/// Returns, for each lane, the half of the tree that it goes to. The mask is not needed after this, and the
/// next comparison has to wait for only one selection.
Race::LeftTotals Race::descend(const LeftTotals& tree, SimdVector goes_right) {
  LeftTotals half(tree.size() / 2);
  for (std::size_t node = 0; node < half.size(); ++node) {
    const std::size_t level_size = std::bit_floor(node + 1);
    const std::optional<SimdVector>& left = tree[node + level_size];
    const std::optional<SimdVector>& right = tree[node + 2 * level_size];
    half[node] = left ? left : right;
    if (left && right) half[node] = select(goes_right, *right, *left);
  }
  return half;
}

SimdVector Race::won_by(std::size_t alternative) const {
  const std::optional<TreePath>& path = paths_[alternative];
  if (!path) return builder_.never();
  return (turns_ & (not_racing_ + (1U << path->depth) - 1)) == path->turns;
}

PrefixCounts::PrefixCounts(const FunctionBuilder& builder)
    : zero_(as_short(builder.constant(ir::Type::Int, 0))), total_(zero_), enabled_count_(zero_) {}

void PrefixCounts::push_back(const LaneAlternative& alternative, double max_weight) {
  const bool are_counts_equal =
      enabled_count_.value() == total().value() && alternative.weight.constant() == 1;
  max_total_ += alternative.enabled.is_never() ? 0 : max_weight;
  const bool starts_group = intervals_.size() % group_size == 0;
  const SimdVector group_start = starts_group ? total_ : intervals_.back().group_start;
  SimdVector before = starts_group ? zero_ : intervals_.back().after;
  if (!fits_a_short(max_total_)) before = as_word(before);
  const SimdVector after = select(alternative.enabled, before + to_int(alternative.weight), before);
  intervals_.push_back({group_start, before, after});
  total_ = group_start + after;
  enabled_count_ = are_counts_equal
                       ? total()
                       : select(alternative.enabled, unsigned_minimum(enabled_count_, 1) + 1, enabled_count_);
}

SimdVector PrefixCounts::contains(std::size_t alternative, SimdVector point) const {
  const auto& [group_start, before, after] = intervals_[alternative];
  point = point - group_start;
  return before.value() == after.value() ? before != after : !(point < before) && point < after;
}

/// The result must be the same for the random words just below and just above the drawn one. That margin
/// covers the rounding of the rates, and the bits of the uniform that are not looked at.
SimdVector PrefixCounts::race(SimdVector word, SimdVector racing, LaneContext& lanes) const {
  const SimdVector count = as_word(total());
  const SimdVector point = resize_like(total(), multiply_high(word - 1, count));
  const SimdVector may_be_next = racing && unsigned_less(count * -3, (word - 1) * count);
  lanes.when_any(
      may_be_next,
      [&] {
        SimdVector is_at_boundary = lanes.builder().never();
        for (const Interval& interval : intervals_)
          is_at_boundary = is_at_boundary || interval.after == point + 1 - interval.group_start;
        lanes.request_fallback(may_be_next && is_at_boundary);
      },
      BranchLikelihood::Unlikely);
  return point;
}

SimdVector draw_point(SimdVector total, SimdVector drawing, LaneRandomStream& stream,
                      const FunctionBuilder& builder) {
  MutableVector point(resize_like(total, builder.constant(ir::Type::Int, 0)));
  builder.when_any(drawing, [&] { point.set_where(drawing, stream.uniform_below(as_word(total), drawing)); });
  return point.get();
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
  std::vector<PrefixCounts> counts;
  SimdVector total = as_short(builder.constant(ir::Type::Int, 0));
  SimdVector drawing = builder.never();
  for (const auto& [alternatives, lanes] : choices) {
    PrefixCounts& of_choice = counts.emplace_back(builder);
    // The type of the weights already holds their sum.
    for (const LaneAlternative& alternative : alternatives) of_choice.push_back(alternative, 0);
    total = select(lanes, of_choice.total(), total);
    drawing = drawing || (lanes && of_choice.has_several_enabled());
  }
  const SimdVector drawn = draw_point(total, drawing, stream, builder);
  std::vector<Masks> taken(choices.size());
  for (std::size_t c = 0; c < choices.size(); ++c) {
    const SimdVector point = select(choices[c].lanes, drawn, -1);
    for (std::size_t i = 0; i < choices[c].alternatives.size(); ++i)
      taken[c].push_back(counts[c].contains(i, point));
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
  // Threshold i is the cumulative probability after branch i. It applies only if a later branch is enabled.
  std::vector<SimdVector> thresholds(alternatives.size() - 1);
  Masks applies(thresholds.size());
  SimdVector later_enabled = builder.never();
  for (std::size_t i = thresholds.size(); i-- > 0;)
    applies[i] = later_enabled = later_enabled || alternatives[i + 1].enabled;
  SimdVector drawing = builder.never();
  SimdVector is_positive = builder.never();
  for (std::size_t i = 0; i < thresholds.size(); ++i) {
    thresholds[i] = i == 0 ? alternatives[i].weight : thresholds[i - 1] + alternatives[i].weight;
    is_positive = is_positive || alternatives[i].enabled;
    drawing = drawing || (applies[i] && is_positive && thresholds[i] < 1);
  }
  const Masks passed = stream.pass_thresholds(stream.word(lanes && drawing), thresholds, lanes);

  Masks taken;
  SimdVector remaining = lanes;
  for (std::size_t i = 0; i < thresholds.size(); ++i) {
    const SimdVector beyond = lanes && applies[i] && passed[i];
    taken.push_back(remaining ^ beyond);
    remaining = beyond;
  }
  taken.push_back(remaining);
  return {taken};
}

bool has_few_constant_weights(const LaneAlternatives& branches) {
  return branches.size() <= 4 && std::ranges::all_of(branches, [](const LaneAlternative& branch) {
           return branch.weight.constant() > 0 && branch.weight.constant() < 1;
         });
}

Masks pass_constant_thresholds(const std::vector<LaneChoice>& choices, SimdVector drawing,
                               LaneRandomStream& stream, LaneContext& lanes) {
  std::vector<SimdVector> leading_bits;  // The first 32 bits of each lane's cumulative probabilities.
  for (const auto& [branches, choosing] : choices) {
    double sum = 0;
    for (std::size_t i = 0; i + 1 < branches.size(); ++i) {
      sum += *branches[i].weight.constant();
      const double leading = std::min(std::floor(sum * 0x1p32), 0x1p32 - 1);
      if (i == leading_bits.size()) leading_bits.push_back(lanes.builder().constant(ir::Type::Int, leading));
      leading_bits[i] = select(choosing, leading, leading_bits[i]);
    }
  }
  const SimdVector word = stream.word(drawing);
  Masks passed;
  for (const SimdVector threshold : leading_bits) {
    lanes.request_fallback(drawing && word == threshold);
    passed.push_back(unsigned_less(threshold, word));
  }
  return passed;
}

Masks branches_between(const Masks& passed, std::size_t branches, SimdVector choosing) {
  Masks taken{choosing};
  for (std::size_t i = 0; i + 1 < branches; ++i) {
    taken.push_back(choosing && passed[i]);
    taken[i] = taken[i] && !passed[i];
  }
  return taken;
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
