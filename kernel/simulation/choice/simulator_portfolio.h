#pragma once

#include <deque>
#include <map>

#include "kernel/simulation/choice/kernel_proposals.h"
#include "kernel/simulation/choice/simulator_choice.h"
#include "kernel/simulation/choice/speed_probe.h"
#include "kernel/simulation/jit/kernel_compiler.h"

/// Chooses the simulator that will finish first, in the manner of an algorithm portfolio. It may decide by
/// the clock, because all simulators give the same outcomes.
///
/// It starts with the *scalar* simulator, which needs no compilation. A *kernel* is code that the JIT
/// compiles from the model, and that steps several runs at once, one in each SIMD lane. The portfolio
/// compiles a kernel if the expected work justifies that, and measures its speed with a *probe*: a short
/// trial whose outcomes are discarded. *Plain* runs are those that start in the initial state and set no
/// parameter. docs/internals/engines.md gives the rules, under "The choice of simulator".
namespace assay::simulation {

/// The state that the portfolios of one model share. A sweep over constants has one portfolio for each point.
/// They share machine code, and each uses the measurements of those before it.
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

  struct KernelMeasurement {
    Seconds setup_time;  // The time to compile, probe and warm up the kernel.
    Seconds step_time;
    // The measurement is ignored once `batch_time_` has this value, because later programs may differ.
    Seconds expiry;
  };

  std::optional<unsigned> lanes_;
  jit::KernelCompiler compiler_;
  // The last measurement of each kernel, by its name.
  std::map<std::string, KernelMeasurement> measurements_;
  Seconds scalar_time_{0};  // The time in scalar simulators since the last compilation.
  Seconds batch_time_{0};   // The time that the batches of all portfolios have taken.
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
  /// Returns the simulator object on which the current choice was measured. One thread should use it, because
  /// it has warmed up.
  std::shared_ptr<Simulator> measured_simulator() const { return chosen_->simulator; }
  /// Takes the work of one thread in the last batch, on average.
  void record(const WorkDone& work);

 private:
  struct Candidate {
    SimulatorChoice choice;
    std::shared_ptr<Simulator> simulator;
    std::optional<KernelProposal> proposal;
    Seconds probed_step_time{0};
    Seconds warm_up_time{0};
    double batch_slowdown = 1;  // How many times slower it has been in a batch than in a probe.

    Seconds step_time() const { return batch_slowdown * probed_step_time; }
  };

  bool are_runs_plain() const { return starts_ == RunStarts::Plain; }
  ProposalRequest request() const { return {program_, starts_, chooser_.compiler_.instructions()}; }
  Candidate& add_candidate(SimulatorChoice choice);
  void start_with_scalar_simulator();
  void use_forced_kernel();

  double expected_steps() const;
  Seconds expected_time() const { return expected_steps() * chosen_->step_time(); }
  Seconds budget_base(Seconds expected) const;
  Seconds time_outside_kernels() const;
  Seconds time_with(const KernelProposal& proposal) const;
  void add_proposals(std::vector<KernelProposal> proposals);
  void plan_kernels();
  std::optional<KernelProposal> take_promising_proposal();
  Candidate* compile(const KernelProposal& proposal);
  void try_kernel(const KernelProposal& proposal);
  void warm_up(Candidate& candidate);
  WorkDone probe(Candidate& candidate, Seconds duration);
  void probe_again();
  void switch_to_fastest();

  SimulatorChooser& chooser_;
  const ir::Program& program_;
  RunRules rules_;
  RunStarts starts_;
  SpeedProbe probe_;
  std::deque<Candidate> candidates_;
  Candidate* chosen_ = nullptr;
  std::vector<KernelProposal> untried_;
  Seconds analysis_budget_{0};  // The time that the last static analysis was allowed.
  bool has_profiled_ = false;

  double runs_ = 0;  // The runs that are expected to remain.
  WorkDone sample_;  // The probe or batch with the most runs so far. It tells how long a run is.
  Seconds batch_time_{0}, time_of_next_probes_{0.25}, speculation_time_{0};
  Seconds end_of_warm_up_{0};  // The value of `batch_time_` by which the other threads have warmed up too.
};

}  // namespace assay::simulation
