#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "kernel/simulation/sum_tree.h"
#include "kernel/simulation/weighted_choice.h"

namespace assay::test {
namespace {

void expect_like_halves(simulation::SumTree& tree, const std::vector<simulation::WeightedAlternative>& shares,
                        double fraction) {
  const double sum = total_weight(shares);
  ASSERT_EQ(tree.total(), sum);
  ASSERT_EQ(tree.enabled_count(), std::ranges::count_if(shares, &simulation::WeightedAlternative::enabled));
  if (sum == 0) return;
  // Rounding can give a point as large as the sum.
  for (const double point : {0.0, fraction * sum, sum})
    ASSERT_EQ(tree.select_by_weight(point), tree.leaf_of(select_by_weight(shares, point))) << point;
}

TEST(SumTree, HasTheBitsOfSummingAndRacingByHalves) {
  for (const std::size_t count : {1U, 2U, 3U, 7U, 16U, 17U, 100U, 129U}) {
    SCOPED_TRACE(count);
    std::mt19937 random(count);
    std::uniform_real_distribution<double> fraction;
    simulation::SumTree tree(count);
    std::vector<simulation::WeightedAlternative> shares(count);
    for (int round = 0; round < 400; ++round) {
      const double open_share = round % 100 < 50 ? 0.6 : 0.02;
      for (std::size_t changes = 1 + random() % (round % 3 == 0 ? count : 2); changes > 0; --changes) {
        const std::size_t share = random() % count;
        const double weight = fraction(random) < open_share ? std::pow(1e9, fraction(random)) : 0;
        EXPECT_EQ(tree.set(tree.leaf_of(share), weight), weight != shares[share].weight);
        shares[share] = {weight > 0, weight};
      }
      expect_like_halves(tree, shares, fraction(random));
    }
  }
}

}  // namespace
}  // namespace assay::test
