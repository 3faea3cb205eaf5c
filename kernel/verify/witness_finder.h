#pragma once

#include <mutex>

#include "kernel/logic/slicing.h"
#include "kernel/statespace/distributed/search_resources.h"
#include "kernel/statespace/successors/next_state_generator.h"
#include "kernel/verify/replayed_run.h"
#include "kernel/verify/verification_query.h"

/// Runs the engines on one SearchProblem: the explicit search of the states, the SMT solver Z3, and the
/// *falsifier*, which tries random runs. A *witness* is a run that satisfies the problem's *hypothesis* (the
/// assumptions) and *goal* (usually the negated property). See docs/internals/verification-engines.md.
namespace assay::verify {

/// The engine and the limits for one search.
struct EngineCall {
  enum class Effort : std::uint8_t {
    /// The engine gets about a second, counted in work, so it stops at the same point on any machine.
    Brief,
    QuickCheck,  ///< Like Brief, and then the falsifier tries many runs.
    Full,
  };

  EngineKind engine;
  const logic::InitialStateFilter& initial_filter;
  logic::SearchBudget budget;
  const statespace::SearchResources* resources;  ///< Only the full effort uses them.
  logic::Arithmetic arithmetic;
  Effort effort;
};

/// Looks for a witness of one problem, with the engine that each call names. The problem, its slice and its
/// compiled code are built on first use. Any number of threads may use one finder.
class WitnessFinder {
 public:
  /// `make` builds the problem. Of the query, only the model and the fixed variables are used, and it must
  /// outlive the finder. `name` distinguishes this finder's checkpoints from those of the query's other
  /// finders.
  WitnessFinder(const VerificationQuery& query, std::function<logic::SearchProblem()> make,
                std::string name = {})
      : query_(query), make_(std::move(make)), name_(std::move(name)) {}

  const logic::SearchProblem& problem();
  /// The *slice*: the problem after cone-of-influence reduction. The explicit engine searches this.
  const logic::SlicedProblem& slice();
  const statespace::NextStateGenerator& generator();

  /// Whether a step may run a loop, as the integration of differential equations with an adaptive step size
  /// does. Z3 cannot encode that precisely.
  bool step_has_loop();

  logic::SearchResult find(const EngineCall& call);
  /// Runs only the falsifier, for a short time.
  std::optional<logic::Witness> sample(const EngineCall& call);
  ReplayedRun replay(const logic::Witness& witness) { return {*query_.model, problem(), witness}; }

 private:
  std::vector<std::pair<ir::VarId, ir::Value>> fixed_values_of(const EngineCall& call) const;
  logic::SearchResult explore(const EngineCall& call);
  logic::SearchResult run_z3(const EngineCall& call);
  logic::SearchResult run_z3_in_both_arithmetics(EngineCall call);
  /// Returns a shorter witness if a brief bounded model check finds one, and otherwise the given witness.
  logic::SearchResult shorten(const EngineCall& call, logic::Witness witness);

  const VerificationQuery& query_;
  std::function<logic::SearchProblem()> make_;
  std::string name_;
  std::mutex mutex_;
  std::optional<logic::SearchProblem> problem_;
  std::optional<logic::SlicedProblem> slice_;
  std::optional<statespace::NextStateGenerator> generator_;
};

}  // namespace assay::verify
