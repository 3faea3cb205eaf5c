#include <gtest/gtest.h>

#include <random>

#include "kernel/statespace/breadth_first_search.h"
#include "kernel/statespace/draw_enumerator.h"
#include "kernel/statespace/strongly_connected_components.h"
#include "kernel/statespace/valuation_storage.h"

namespace assay::statespace {
namespace {

using EdgeLists = std::vector<std::vector<NodeId>>;

/// Warshall's algorithm for the reflexive and transitive closure.
std::vector<std::vector<bool>> closure_of(const EdgeLists& graph) {
  std::vector reaches(graph.size(), std::vector<bool>(graph.size()));
  for (std::size_t from = 0; from < graph.size(); ++from) {
    reaches[from][from] = true;
    for (const NodeId to : graph[from]) reaches[from][to] = true;
  }
  for (std::size_t via = 0; via < graph.size(); ++via) {
    for (std::vector<bool>& row : reaches) {
      for (std::size_t to = 0; to < graph.size(); ++to) row[to] = row[to] || (row[via] && reaches[via][to]);
    }
  }
  return reaches;
}

/// Returns for each node the position of its SCC in the order of the visits.
std::vector<std::size_t> scc_numbers(const EdgeLists& graph) {
  std::vector<std::size_t> numbers(graph.size(), SIZE_MAX);
  std::size_t count = 0;
  for_each_scc(graph, [&](std::span<const NodeId> members) {
    for (const NodeId member : members) numbers[member] = count;
    ++count;
  });
  return numbers;
}

void expect_sccs_to_match_closure(const EdgeLists& graph) {
  const std::vector<std::size_t> numbers = scc_numbers(graph);
  const std::vector<std::vector<bool>> reaches = closure_of(graph);
  for (std::size_t a = 0; a < graph.size(); ++a) {
    for (std::size_t b = 0; b < graph.size(); ++b) {
      EXPECT_EQ(numbers[a] == numbers[b], reaches[a][b] && reaches[b][a]);
      EXPECT_TRUE(!reaches[a][b] || numbers[b] <= numbers[a]);
    }
  }
}

TEST(StronglyConnectedComponents, AreTheClassesOfMutualReachabilityInReverseTopologicalOrder) {
  for (std::uint32_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    EdgeLists graph(1 + seed % 12);
    for (std::uint32_t edge = 0; edge < seed % 25; ++edge) {
      const std::size_t from = random() % graph.size();
      graph[from].push_back(static_cast<NodeId>(random() % graph.size()));
    }
    expect_sccs_to_match_closure(graph);
  }
}

TEST(StronglyConnectedComponents, ALongCycleDoesNotOverflowTheStack) {
  constexpr NodeId length = 300'000;
  EdgeLists cycle(length);
  for (NodeId node = 0; node < length; ++node) cycle[node] = {(node + 1) % length};
  EXPECT_EQ(scc_numbers(cycle), std::vector<std::size_t>(length, 0));
}

TEST(BreadthFirstSearch, FindsEachPointOfAGridOnceAtItsManhattanDistance) {
  constexpr double side = 60;
  ir::Model model;
  const ir::VarId x = model.add({"x", ir::Type::Int, {1 - side, 0}});
  const ir::VarId y = model.add({"y", ir::Type::Real});
  model.add({"ignored", ir::Type::Real});
  ValuationStorage grid(model, {x, y});
  ir::State point{0, 0, 0};
  grid.insert(point);
  EXPECT_TRUE(breadth_first_search(grid, [&](NodeId node, std::uint32_t depth) {
    grid.load(node, point);
    EXPECT_EQ(depth, 4 * point[1] - point[0]);
    EXPECT_EQ(grid.find(point), node);
    if (1 - point[0] < side) grid.insert(ir::State{point[0] - 1, point[1], 1});
    if (1 + 4 * point[1] < side) grid.insert(ir::State{point[0], point[1] + 0.25, 2});
    return true;
  }));
  EXPECT_EQ(grid.size(), side * side);
  EXPECT_FALSE(grid.find(ir::State{1, 0, 0}));
}

TEST(DrawEnumerator, GivesEachPossibleOutcomeOnce) {
  using enum ir::DrawDistribution;
  DrawEnumerator enumerator;
  std::vector<ir::DrawValues> outcomes;
  do {
    ir::DrawValues& draws = outcomes.emplace_back();
    for (const double probability : {0.0, 1.0, 0.5})
      draws.push_back(enumerator.choose(Bernoulli, probability));
    if (draws.back() == 1) draws.push_back(enumerator.choose(UniformInt, 3));
  } while (enumerator.advance());
  EXPECT_EQ(outcomes, (std::vector<ir::DrawValues>{{0, 1, 0}, {0, 1, 1, 0}, {0, 1, 1, 1}, {0, 1, 1, 2}}));
}

}  // namespace
}  // namespace assay::statespace
