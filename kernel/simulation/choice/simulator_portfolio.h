#pragma once

#include <deque>
#include <map>

#include "kernel/simulation/choice/kernel_proposals.h"
#include "kernel/simulation/choice/simulator_choice.h"
#include "kernel/simulation/choice/speed_probe.h"
#include "kernel/simulation/jit/kernel_compiler.h"

/// Chooses the simulator that will finish first, as an algorithm portfolio: it compiles and measures those
/// kernels that the expected work can pay for, and goes on measuring while that work is done. It may decide
/// by the clock, because all simulators give the same bits.
namespace assay::simulation {

/// What the portfolios of one model share. The points of a sweep have one each, and they can share machine
/// code, so each profits from the experience of those before it.
class SimulatorChooser {
 public:
  /// If `lanes` is given, it forces a kernel with that width. The value 0 forces the interpreter.
  explicit SimulatorChooser(std::optional<unsigned> lanes = std::nullopt) : lanes_(lanes) {}

  // These two methods choose once, for callers that do not keep a portfolio.

  /// Chooses for about `runs` runs per core, which all start in the initial state.
  SimulatorChoice for_plain_runs(const ir::Program& program, const RunRules& rules, double runs);
  /// Chooses for a few seconds of runs, which may start in any state.
  SimulatorChoice for_any_runs(const ir::Program& program, const RunRules& rules);

  /// Records time that a kernel might have saved. It counts as work that is still to come.
  void add_scalar_time(Seconds time) { scalar_time_ += time; }
  /// False once the system has refused to run compiled code.
  bool may_compile() const { return may_compile_; }

 private:
  friend class SimulatorPortfolio;

  struct Experience {
    Seconds setup_time;  // To compile, probe and warm up.
    Seconds step_time;
    Seconds
        expiry;  // A value of `batch_time_`. A later program may be quite unlike the one that was measured.
  };

  std::optional<unsigned> lanes_;
  jit::KernelCompiler compiler_;
  std::map<std::string, Experience> experience_;  // With each kernel, by its name.
  Seconds scalar_time_{0};                        // Since the last compilation.
  Seconds batch_time_{0};                         // Of all portfolios.
  bool may_compile_ = true;
};

/// The simulators of one program.
class SimulatorPortfolio {
 public:
  /// Keeps references to the chooser and the program.
  SimulatorPortfolio(SimulatorChooser& chooser, const ir::Program& program, const RunRules& rules,
                     RunStarts starts);

  /// Call this before each batch, with the runs per core that are expected to remain. The result stays valid
  /// as long as the portfolio. It is the same object for as long as the choice does not change.
  const SimulatorChoice& choose(double runs);
  /// The simulator of that choice which was measured. One thread should use it, because it has warmed up.
  std::shared_ptr<Simulator> measured_simulator() const { return chosen_->simulator; }
  /// Takes the work of one thread in the last batch, on average.
  void record(const WorkDone& work);

 private:
  struct Contender {
    SimulatorChoice choice;
    std::shared_ptr<Simulator> simulator;
    std::optional<KernelProposal> proposal;
    Seconds probed_step_time{0};
    Seconds warm_up_time{0};
    double handicap = 1;  // How many times slower it has been in a batch than in a probe.

    Seconds step_time() const { return handicap * probed_step_time; }
  };

  bool are_runs_plain() const { return starts_ == RunStarts::Plain; }
  ProposalRequest request() const { return {program_, starts_, chooser_.compiler_.instructions()}; }
  Contender& add_contender(SimulatorChoice choice);
  void start_with_scalar_simulator();
  void use_forced_kernel();

  double expected_steps() const;
  Seconds expected_time() const { return expected_steps() * chosen_->step_time(); }
  Seconds trusted(Seconds expected) const;
  Seconds time_outside_kernels() const;
  Seconds time_with(const KernelProposal& proposal) const;
  void add_proposals(std::vector<KernelProposal> proposals);
  void plan_kernels();
  std::optional<KernelProposal> take_promising_proposal();
  Contender* compile(const KernelProposal& proposal);
  void try_kernel(const KernelProposal& proposal);
  void warm_up(Contender& contender);
  WorkDone probe(Contender& contender, Seconds duration);
  void probe_again();
  void switch_to_fastest();

  SimulatorChooser& chooser_;
  const ir::Program& program_;
  RunRules rules_;
  RunStarts starts_;
  SpeedProbe probe_;
  std::deque<Contender> contenders_;
  Contender* chosen_ = nullptr;
  std::vector<KernelProposal> untried_;
  Seconds analysis_budget_{0};  // That of the last analysis.
  bool has_profiled_ = false;

  double runs_ = 0;  // Those that are expected to remain.
  WorkDone sample_;  // The largest so far. It tells how long a run is.
  Seconds batch_time_{0}, time_of_next_probes_{0.25}, speculation_time_{0};
  Seconds end_of_warm_up_{0};  // The value of `batch_time_` by which the other threads have warmed up too.
};

}  // namespace assay::simulation
