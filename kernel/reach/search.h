#pragma once

#include "kernel/reach/bench.h"
#include "kernel/reach/premises.h"

namespace assay::reach {

/// What is given for state 0, and then for each tick.
using Run = std::vector<Settings>;

/// The runs that may be made.
struct Terrain {
  ir::Block start, step;
  std::optional<ir::ExprId> assumption;  ///< After each step.
  std::vector<Run> leads;  ///< If there are any, a run has the inputs of one of them, and is no longer.
};

struct Target {
  enum class Rank : std::uint8_t {
    Essential,
    Wanted,  ///< Z3 is asked for it if there is effort left, and does not look far.
    Guide,   ///< It is taken if it comes up.
  };

  Wish wish;
  bool may_fault = false;  ///< Afterwards, in the same step.
  Rank rank = Rank::Essential;

  bool is_sought() const { return rank != Rank::Guide; }
};

/// Looks for runs from the initial state that make wishes come true. It keeps the state that has come nearest
/// to each, and the first state in each combination of modes, and goes on from those at random. For what is
/// left, Z3 looks a few steps ahead. Every find is a run of the interpreter, and depends on nothing but the
/// seed.
class Search {
 public:
  struct Find {
    double distance = ir::infinity;
    std::uint32_t steps = 0;
    Settings seen;  ///< What its condition reads, if the wish came true.
  };

  Search(const Anatomy& anatomy, Terrain terrain, std::vector<Target> targets, std::uint64_t seed,
         const smt::Patience& patience);

  /// Until it has spent that many of the interpreter's operations, or a third of them with no progress.
  void explore(double operations);
  /// Makes the run of that seed and number which leaves every draw to chance, for up to so many steps.
  /// Returns what that has cost, in operations.
  double follow_plain_run(std::uint64_t seed, std::uint64_t number, std::uint32_t steps);
  /// Returns whether it has found anything.
  bool solve(std::uint32_t depth);

  std::uint32_t steps_of_last_run() const { return at_ == no_node ? 0 : nodes_[at_].steps; }
  bool is_done() const { return missing_ == 0; }
  const Find& operator[](std::size_t target) const { return best_[target].find; }
  /// The run that has come nearest, and up to that many more steps like its last.
  Run run_to(std::size_t target, std::uint32_t more);
  void give_up(std::size_t target);
  const Faults& faults() const { return faults_; }

 private:
  static constexpr std::size_t no_node = SIZE_MAX;

  /// A step of some run.
  struct Node {
    std::size_t parent;
    Settings given;
    std::uint32_t steps;
    std::size_t lead;
  };

  /// Where a run can be taken up again. With no state, that is before the start.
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
  /// The combination of modes, alone and with the value of each small counter.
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
  std::vector<std::vector<std::pair<std::size_t, ir::ExprId>>> sought_;  // By site.
  Bench bench_;
  sim::Stream chance_;

  std::vector<Node> nodes_;
  std::size_t kept_nodes_ = 0, at_ = no_node, lead_ = 0;
  std::vector<Best> best_;
  std::map<std::size_t, Find> news_;                     // Of the step under way.
  std::map<std::vector<ir::Value>, std::size_t> cells_;  // With their landmarks.
  std::vector<Landmark> landmarks_;
  Faults faults_;
  double watching_ = 0;   // Operations that have gone into distances.
  double allowance_ = 0;  // What Z3 may still spend, as an effort.
  std::size_t missing_ = 0, finds_ = 0, gains_ = 0;
};

}  // namespace assay::reach
