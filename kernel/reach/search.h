#pragma once

#include "kernel/reach/bench.h"
#include "kernel/reach/premises.h"

/// Search-based test generation: a random search that branch distances guide, combined with short symbolic
/// lookaheads by Z3.
namespace assay::reach {

/// The inputs and draws that are given for state 0, and then for each tick.
using Run = std::vector<Settings>;

/// Defines the runs that a search may make.
struct Terrain {
  ir::Block start, step;
  std::optional<ir::ExprId> assumption;  ///< It must hold after each step.
  /// If there are any, each run has the inputs of one of them, and is no longer than it.
  std::vector<Run> leads;
};

struct Target {
  enum class Rank : std::uint8_t {
    Essential,
    Wanted,  ///< Z3 tries it only with the effort that is left, and at a small depth.
    Guide,  ///< It only guides the search, and is recorded if a run reaches it.
  };

  Wish wish;
  bool may_fault = false;  ///< Whether the step may fault after it has reached the goal.
  Rank rank = Rank::Essential;

  bool is_sought() const { return rank != Rank::Guide; }
};

/// Looks for runs from the initial state that reach the targets. It keeps the state that is closest to each
/// target, and an archive with one state for each combination of modes. It continues from those states with
/// random walks. For the remaining targets, Z3 looks a few steps ahead. Every result is a run of the
/// interpreter, and is reproducible from the seed.
class Search {
 public:
  struct Find {
    double distance = ir::infinity;
    std::uint32_t steps = 0;
    Settings seen;  ///< The variables that its condition reads, if the goal was reached.
  };

  Search(const Anatomy& anatomy, Terrain terrain, std::vector<Target> targets, std::uint64_t seed,
         const smt::Patience& patience);

  /// Makes random walks until it has spent that many interpreter operations, or a third of them without
  /// progress.
  void explore(double operations);
  /// Makes the ordinary random run with that seed and number, for up to that many steps. Returns its cost in
  /// operations.
  double follow_plain_run(std::uint64_t seed, std::uint64_t number, std::uint32_t steps);
  /// Looks up to `depth` steps ahead with Z3. Returns whether that has reached a new target.
  bool solve(std::uint32_t depth);

  std::uint32_t steps_of_last_run() const { return at_ == no_node ? 0 : nodes_[at_].steps; }
  bool is_done() const { return missing_ == 0; }
  const Find& operator[](std::size_t target) const { return best_[target].find; }
  /// Returns the run that came closest to the target, extended by up to `more` repetitions of its last step.
  Run run_to(std::size_t target, std::uint32_t more);
  void give_up(std::size_t target);
  const Faults& faults() const { return faults_; }

 private:
  static constexpr std::size_t no_node = SIZE_MAX;

  /// One step in the tree of all runs that are kept.
  struct Node {
    std::size_t parent;
    Settings given;
    std::uint32_t steps;
    std::size_t lead;
  };

  /// A point from which a run can be continued. If `state` is null, it is the point before the start.
  struct Spot {
    std::size_t node = no_node;
    std::shared_ptr<const ir::State> state;
  };

  struct Landmark {
    Spot spot;
    std::uint32_t visits = 0;
  };

  struct Best {
    Find find;
    std::size_t node = no_node;
    Spot spot;
  };

  enum class Step : std::uint8_t { Refused, Faulted, Plain, Nearer, Novel };

  void note(ir::SiteId site);
  void go_to(const Spot& spot, std::size_t lead);
  std::uint32_t next_step() const { return at_ == no_node ? 0 : nodes_[at_].steps + 1; }
  Step take(Settings given);
  Step keep_news(bool has_faulted);
  /// Returns the archive keys of the current state: its combination of modes, both alone and with the value
  /// of each small counter.
  std::vector<std::vector<ir::Value>> cells() const;
  Spot pick_spot();
  std::size_t burst(const Spot& from, std::uint32_t length);
  void look_ahead(const Spot& from, std::size_t lead, std::vector<std::size_t> targets, std::uint32_t depth);
  void follow(const Spot& from, std::size_t lead, const smt::Prober::Solution& solution);
  std::vector<std::size_t> open_targets(Target::Rank rank) const;

  const Anatomy& anatomy_;
  Terrain terrain_;
  std::vector<Target> targets_;
  smt::Patience patience_;
  std::vector<ir::Draw> draws_;
  std::vector<ir::VarId> counters_;
  double cost_;
  // The targets and conditions at each site.
  std::vector<std::vector<std::pair<std::size_t, ir::ExprId>>> sought_;
  Bench bench_;
  sim::Stream chance_;

  std::vector<Node> nodes_;
  std::size_t kept_nodes_ = 0, at_ = no_node, lead_ = 0;
  std::vector<Best> best_;
  std::map<std::size_t, Find> news_;  // The progress in the current step, by target.
  std::map<std::vector<ir::Value>, std::size_t> cells_;  // Maps each key to its index in `archive_`.
  std::vector<Landmark> landmarks_;
  Faults faults_;
  double watching_ = 0;  // The operations spent on computing branch distances.
  double allowance_ = 0;  // The effort that Z3 may still spend.
  std::size_t missing_ = 0, finds_ = 0, gains_ = 0;
};

}  // namespace assay::reach
