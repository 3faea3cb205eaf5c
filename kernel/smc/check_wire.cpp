// Each `describe` function lists the fields of one type, and serves both to encode and to decode it.
// proto/wire_description.h explains how.

#include "kernel/smc/check_wire.h"

#include "kernel/frontends/input_wire.h"
#include "kernel/smc/stats/proportion_bounds.h"
#include "proto/check.capnp.h"

namespace assay::wire {
inline namespace {

// The request.

void describe(auto io, MaybeConst<stats::Precision> auto& precision) {
  io(FIELD(HalfWidth), precision.half_width, zero_is_none);
  io(FIELD(Relative), precision.relative);
  io(FIELD(Runs), precision.runs, zero_is_none);
}

void describe(auto io, MaybeConst<stats::SamplingGoal> auto& goal) {
  constexpr auto dkw = stats::IntervalMethod::Dkw;
  io(FIELD(Precision), goal.precision);
  io(FIELD(Confidence), goal.confidence);
  io(FIELD(FamilySize), goal.family_size, zero_is_none);
  io(FIELD(ClassicalRule), goal.method, OmittedIf{goal.method == dkw});
  io(FIELD(UseDkw), goal.method, FlagFor{dkw});
  io(FIELD(IsUsualPrecision), goal.is_default_precision);
  io(FIELD(Indifference), goal.indifference, zero_is_none);
  io(FIELD(Quantiles), goal.quantiles);
}

void describe(auto io, MaybeConst<methods::MethodOptions> auto& options) {
  io(FIELD(IsRare), options.is_rare);
  io(FIELD(RareMethod), options.rare_method, zero_is_none);
  io(FIELD(Scheduler), options.scheduler, negative_is_none);
  io(FIELD(Length), options.length, zero_is_none);
  io(FIELD(Effort), options.effort);
}

void describe(auto io, MaybeConst<smc::CheckRequest> auto& request) {
  describe_draw_protocol(io);
  describe(io, request.input);
  io(FIELD(Seed), request.rules.seed);
  io(FIELD(MaxSteps), request.rules.max_steps);
  describe(io, request.goal);
  io(FIELD(Importance), request.input.importance);
  io(FIELD(Methods), request.methods);
  io(FIELD(RewardBound), request.reward_bound);
  io(FIELD(KeepVerdicts), request.keep_verdicts);
  io(FIELD(Lanes), request.lanes, negative_is_none);
  io(FIELD(StrandWidth), request.max_queries_per_stream);
  io(FIELD(Horizons), request.horizons);
  io(FIELD(Approach), request.input.approach);
  io(FIELD(HasUniformScheduler), request.input.has_uniform_scheduler);
  io(FIELD(Memory), request.memory, zero_is_none);
  io(FIELD(SchedulerTable), request.scheduler_table);
  io(FIELD(SavesScheduler), request.saves_scheduler);
}

// What a pilot has determined.

void describe(auto io, MaybeConst<methods::SchedulerTournament> auto& tournament) {
  io(FIELD(StepCap), tournament.step_cap);
  io(FIELD(RunsPerTrial), tournament.runs_per_trial);
  io(FIELD(Round), tournament.round);
  io(FIELD(TrialsPerRound), tournament.trials_per_round);
  io(FIELD(TrialsMade), tournament.trials_made);
  io(FIELD(Candidates), tournament.candidates);
  io(FIELD(Scores), tournament.scores);
}

void describe(auto io, MaybeConst<methods::SplittingLevel> auto& level) {
  io(FIELD(Bar), level.threshold);
  io(FIELD(Runs), level.runs);
}

void describe(auto io, MaybeConst<methods::Tuning> auto& tuning) {
  io(FIELD(Stages), tuning.stages);
  io(FIELD(Units), tuning.units);
  io(FIELD(Scheduler), tuning.scheduler, negative_is_none);
  io(FIELD(Search), tuning.tournament);
  io(FIELD(BatchLength), tuning.batch_length);
  io(FIELD(Sampling), tuning.sampling);
  io(FIELD(IsComplement), tuning.is_complement);
  io(FIELD(IsElusive), tuning.pilot_found_no_path);
  io(FIELD(Importance), tuning.importance);
  io(FIELD(Levels), tuning.levels);
  io(FIELD(GreatestShare), tuning.max_bias);
  io(FIELD(PlainRunsPerSample), tuning.plain_runs_per_sample);
  io(FIELD(LeastPlausible), tuning.pilot_lower_bound);
  io(FIELD(Warnings), tuning.warnings);
  io(FIELD(LearnedScheduler), tuning.learned_scheduler, OmittedIf{tuning.learned_scheduler.empty()});
  io(FIELD(StopsAtChoices), tuning.stops_at_choices);
  io(FIELD(ReducesChoices), tuning.reduces_choices);
}

// The numerical engine.

void describe(auto io, MaybeConst<smc::LaterStream> auto& task) {
  io(FIELD(Queries), task.queries);
  io(FIELD(MaxWork), task.max_work);
}

void describe(auto io, MaybeConst<smc::SolverBatch> auto& batch) {
  io(FIELD(Task), batch.task);
  io(FIELD(AbsoluteHalfWidth), batch.goal.absolute);
  io(FIELD(RelativeHalfWidth), batch.goal.relative);
  io(FIELD(Memory), batch.memory);
}

void describe(auto io, MaybeConst<numeric::Bounds> auto& bounds) {
  io(FIELD(Lower), bounds.lower);
  io(FIELD(Upper), bounds.upper);
}

void describe(auto io, MaybeConst<numeric::StateValue> auto& listed) {
  io(FIELD(State), listed.state);
  io(FIELD(Value), listed.value);
}

void describe(auto io, MaybeConst<numeric::Solution> auto& solution) {
  io(FIELD(Bounds), solution.bounds);
  io(FIELD(IsBoolean), solution.is_boolean);
  io(FIELD(Holds), solution.holds, negative_is_none);
  io(FIELD(IsFinal), solution.is_final);
  io(FIELD(IsOutOfWork), solution.is_out_of_work);
  io(FIELD(Obstacle), solution.obstacle);
  io(FIELD(Error), solution.error);
  io(FIELD(Exploration), solution.exploration);
  io(FIELD(States), solution.states);
  io(FIELD(Transitions), solution.transitions);
  io(FIELD(HasFaults), solution.has_faults);
  io(FIELD(Warnings), solution.warnings);
  io(FIELD(Listing), solution.listing);
  io(FIELD(Scheduler), solution.scheduler);
  io(FIELD(SchedulerWarning), solution.scheduler_warning);
}

void describe(auto io, MaybeConst<smc::SolvedQuery> auto& solved) {
  io(FIELD(Query), solved.query);
  io(FIELD(Solution), solved.solution);
}

void describe(auto io, MaybeConst<std::vector<smc::SolvedQuery>> auto& solved) { io(FIELD(Solved), solved); }

void describe(auto io, MaybeConst<smc::SolverState> auto& solver) {
  io(FIELD(WantedWork), solver.wanted_work);
  io(FIELD(GrantedWork), solver.granted_work);
  io(FIELD(IsPending), solver.is_pending);
  io(FIELD(HoldsBackRuns), solver.holds_back_runs);
  io(FIELD(HasRaced), solver.has_raced);
  io(FIELD(WantsRareMethod), solver.wants_rare_method);
  io(FIELD(Solution), solver.solution);
}

// Batches and their results.

void describe(auto io, MaybeConst<methods::SchedulerTrial> auto& trial) {
  io(FIELD(Scheduler), trial.scheduler);
  io(FIELD(FirstRun), trial.first_run);
}

void describe(auto io, MaybeConst<smc::CheckBatch> auto& batch) {
  io(FIELD(Watched), batch.watched);
  io(FIELD(Cuts), batch.segment_ends);
  io(FIELD(RunsToCome), batch.expected_remaining_runs);
  io(FIELD(Tuning), batch.tuning);
  io(FIELD(Trials), batch.trials);
  io(FIELD(OnlyQuery), batch.only_query, negative_is_none);
  io(FIELD(Solver), batch.solver);
}

void describe(auto io, MaybeConst<stats::ExactSum> auto& sum) {
  int first_digit = sum.first_digit();
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): a reader overwrites it.
  std::vector<std::int64_t> digits = sum.digits();
  io(FIELD(FirstDigit), first_digit);
  io(FIELD(Digits), digits);
  io.construct(sum, first_digit, digits);
}

void describe(auto io, MaybeConst<stats::Moments> auto& moments) {
  io(FIELD(Sum), moments.sum);
  io(FIELD(SumOfSquares), moments.sum_of_squares);
}

void describe(auto io, MaybeConst<stats::Histogram::Bin> auto& bin) {
  io(FIELD(Least), bin.least);
  io(FIELD(Greatest), bin.greatest);
  io(FIELD(Count), bin.count);
}

void describe(auto io, MaybeConst<stats::Histogram> auto& histogram) {
  unsigned dropped_bits = histogram.dropped_bits();
  std::vector<stats::Histogram::Bin> bins = histogram.bins();
  io(FIELD(DroppedBits), dropped_bits);
  io(FIELD(Bins), bins);
  io.construct(histogram, dropped_bits, bins);
}

void describe(auto io, MaybeConst<stats::SampleStatistics> auto& statistics) {
  const auto omitted_if_zero = [](const stats::Moments& moments) {
    return OmittedIf{moments.sum.digits().empty()};
  };
  io(FIELD(Runs), statistics.counts.runs);
  io(FIELD(Successes), statistics.counts.successes);
  io(FIELD(Undecided), statistics.counts.undecided);
  io(FIELD(Finished), statistics.decided, omitted_if_zero(statistics.decided));
  io(FIELD(Unfinished), statistics.undecided_lower, omitted_if_zero(statistics.undecided_lower));
  io(FIELD(Histogram), statistics.histogram, OmittedIf{statistics.histogram.bins().empty()});
  io(FIELD(AtMost), statistics.undecided_upper, omitted_if_zero(statistics.undecided_upper));
  io(FIELD(Greatest), statistics.max_sample);
  io(FIELD(PlainRuns), statistics.plain_counts.runs);
  io(FIELD(PlainHits), statistics.plain_counts.successes);
  io(FIELD(PlainUndecided), statistics.plain_counts.undecided);
  for (const auto& [runs, successes, undecided] : {statistics.counts, statistics.plain_counts}) {
    io.check(runs <= stats::max_runs && successes <= runs && undecided <= runs - successes,
             "a tally's counts contradict each other");
  }
}

void describe(auto io, MaybeConst<smc::Tally> auto& tally) {
  describe(io, tally.statistics);
  io(FIELD(Steps), tally.steps);
  io(FIELD(FirstViolated), tally.first_runs[0]);
  io(FIELD(FirstSatisfied), tally.first_runs[1]);
  io(FIELD(FirstUndecided), tally.first_runs[2]);
  io(FIELD(FirstError), tally.first_runs[3]);
  io(FIELD(Faults), tally.faults);
  io(FIELD(CutShort), tally.undecided_faults);
  io(FIELD(FirstFault), tally.first_fault);
  io(FIELD(Triggered), tally.triggered);
}

void describe(auto io, MaybeConst<smc::BatchResult> auto& result) {
  io(FIELD(Segments), result.segments);
  io(FIELD(Verdicts), result.verdicts);
  io(FIELD(Rewards), result.rewards);
  io(FIELD(Tuning), result.tuning);
  io(FIELD(Scores), result.scores);
  io(FIELD(Error), result.error, OmittedIf{result.error.empty()});
}

void describe(auto io, MaybeConst<std::vector<smc::BatchResult>> auto& results) {
  io(FIELD(Yields), results);
}

// The stored state.

void describe(auto io, MaybeConst<Threshold> auto& threshold) {
  io(FIELD(Bound), threshold.bound);
  io(FIELD(IsLower), threshold.is_lower);
  io(FIELD(IsStrict), threshold.is_strict);
}

void describe(auto io, MaybeConst<stats::EstimatedQuantity> auto& quantity) {
  io(FIELD(IsReward), quantity.is_reward);
  io(FIELD(Ceiling), quantity.ceiling);
  io(FIELD(Floor), quantity.floor);
  io(FIELD(Sampling), quantity.sampling);
  io(FIELD(IsComplement), quantity.is_complement);
  io(FIELD(IsElusive), quantity.pilot_found_no_path);
  io(FIELD(Threshold), quantity.threshold);
  io(FIELD(Optimum), quantity.optimum);
  io(FIELD(HasDistribution), quantity.has_distribution);
  io(FIELD(Siblings), quantity.term_count);
  io(FIELD(LeastPlausible), quantity.pilot_lower_bound);
}

void describe(auto io, MaybeConst<smc::QueryState> auto& state) {
  io(FIELD(IsPlanned), state.is_planned);
  describe(io, state.plan.quantity);
  io(FIELD(Tuning), state.tuning);
  io(FIELD(FixedRuns), state.plan.fixed_runs, zero_is_none);
  if (io.has(FIELD(FixedBounds), state.plan.fixed_bounds)) {
    std::vector bounds{state.plan.fixed_bounds->lower, state.plan.fixed_bounds->upper};
    io(FIELD(FixedBounds), bounds);
    io.check(bounds.size() == 2, "an interval does not have two bounds");
    io.construct(*state.plan.fixed_bounds, bounds[0], bounds[1]);
  }
  io(FIELD(Tally), state.tally);
  io(FIELD(Standing), state.stop_reason);
  io(FIELD(Error), state.error);
  io(FIELD(Solver), state.solver, OmittedIf{state.solver.wanted_work == 0 && state.solver.granted_work == 0});
  if (io.has(FIELD(LastStep), state.relevant_steps)) {
    io(FIELD(LastStep), state.relevant_steps->last);
    io(FIELD(IsCutByHorizon), state.relevant_steps->is_truncated);
  }
}

void describe(auto io, MaybeConst<smc::CheckState> auto& state) {
  io(FIELD(Request), state.request);
  io(FIELD(Extension), state.extension);
  io(FIELD(Positions), state.positions);
  io(FIELD(Inquiries), state.query_states);
  io(FIELD(LaterStreams), state.later_streams);
}

}  // namespace
}  // namespace assay::wire

namespace assay::smc {

Bytes encode(const CheckRequest& request) { return wire::encode_as<schema::CheckRequest>(request); }
CheckRequest decode_check_request(ByteView bytes) {
  return wire::decode_as<schema::CheckRequest, CheckRequest>(bytes);
}

Bytes encode(const CheckBatch& batch) { return wire::encode_as<schema::CheckBatch>(batch); }
CheckBatch decode_check_batch(ByteView bytes) {
  return wire::decode_as<schema::CheckBatch, CheckBatch>(bytes);
}

Bytes encode(const std::vector<BatchResult>& batch_results) {
  return wire::encode_as<schema::CheckResult>(batch_results);
}
std::vector<BatchResult> decode_batch_results(ByteView bytes) {
  return wire::decode_as<schema::CheckResult, std::vector<BatchResult>>(bytes);
}

Bytes encode(const std::vector<SolvedQuery>& solved) { return wire::encode_as<schema::SolverResult>(solved); }
std::vector<SolvedQuery> decode_solved_queries(ByteView bytes) {
  return wire::decode_as<schema::SolverResult, std::vector<SolvedQuery>>(bytes);
}

Bytes encode(const CheckState& state) { return wire::encode_as<schema::CheckState>(state); }
CheckState decode_check_state(ByteView bytes) {
  return wire::decode_as<schema::CheckState, CheckState>(bytes);
}

}  // namespace assay::smc
