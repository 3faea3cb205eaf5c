#include "kernel/smc/check_wire.h"

#include "kernel/frontends/input_wire.h"
#include "kernel/smc/stats/proportion_bounds.h"
#include "kernel/smc/tuning_wire.h"
#include "kernel/support/errors.h"

namespace assay::smc {
namespace {

using wire::fill;
using wire::size_of;
using wire::text_of;
using wire::to_string;
using wire::to_vector;

template <class T>
std::optional<T> unless_zero(T value) {
  return value != 0 ? std::optional(value) : std::nullopt;
}

void write(wire::Precision::Builder out, const stats::Precision& precision) {
  out.setHalfWidth(precision.half_width.value_or(0));
  out.setRelative(precision.relative);
  out.setRuns(precision.runs.value_or(0));
}

stats::Precision read(wire::Precision::Reader in) {
  return {unless_zero(in.getHalfWidth()), in.getRelative(), unless_zero(in.getRuns())};
}

void write(wire::CheckRequest::Builder out, const CheckRequest& request) {
  write_input(out, request.input);
  out.setSeed(request.rules.seed);
  out.setMaxSteps(request.rules.max_steps);
  out.setDrawProtocol(simulation::draw_protocol);
  write(out.initPrecision(), request.goal.precision);
  out.setConfidence(request.goal.confidence);
  out.setFamilySize(request.goal.family_size.value_or(0));
  out.setUseDkw(request.goal.method == stats::IntervalMethod::Dkw);
  if (request.goal.method > stats::IntervalMethod::Dkw)
    out.setClassicalRule(static_cast<std::uint8_t>(request.goal.method));
  out.setIsUsualPrecision(request.goal.is_default_precision);
  out.setIndifference(request.goal.indifference.value_or(0));
  fill(out.initQuantiles(size_of(request.goal.quantiles)), request.goal.quantiles);
  if (request.input.importance) out.setImportance(text_of(*request.input.importance));
  write_method_options(out.initMethods(), request.methods);
  out.setRewardBound(request.reward_bound);
  out.setKeepVerdicts(request.keep_verdicts);
  if (request.lanes) out.setLanes(static_cast<std::int32_t>(*request.lanes));
  out.setStrandWidth(request.max_queries_per_stream);
  fill(out.initHorizons(size_of(request.horizons)), request.horizons);
}

CheckRequest read(wire::CheckRequest::Reader in) {
  check_draw_protocol(in.getDrawProtocol());
  CheckRequest request{
      .input = input_from(in),
      .rules = {in.getSeed(), in.getMaxSteps()},
      .goal = {read(in.getPrecision()), in.getConfidence(), unless_zero(in.getFamilySize()),
               in.getUseDkw() ? stats::IntervalMethod::Dkw : stats::IntervalMethod{in.getClassicalRule()},
               in.getIsUsualPrecision(), unless_zero(in.getIndifference()), to_vector(in.getQuantiles())},
      .reward_bound = in.getRewardBound(),
      .keep_verdicts = in.getKeepVerdicts(),
      .lanes = in.getLanes() < 0 ? std::nullopt : std::optional<unsigned>(in.getLanes()),
      .max_queries_per_stream = in.getStrandWidth(),
      .horizons = to_vector(in.getHorizons()),
      .methods = read_method_options(in.getMethods())};
  if (in.hasImportance()) request.input.importance = to_string(in.getImportance());
  return request;
}

void write(wire::ExactSum::Builder out, const stats::ExactSum& sum) {
  out.setFirstDigit(sum.first_digit());
  fill(out.initDigits(size_of(sum.digits())), sum.digits());
}

stats::ExactSum read(wire::ExactSum::Reader in) { return {in.getFirstDigit(), to_vector(in.getDigits())}; }

void write(wire::Moments::Builder out, const stats::Moments& moments) {
  write(out.initSum(), moments.sum);
  write(out.initSumOfSquares(), moments.sum_of_squares);
}

stats::Moments read(wire::Moments::Reader in) { return {read(in.getSum()), read(in.getSumOfSquares())}; }

void write(wire::Histogram::Builder out, const stats::Histogram& histogram) {
  const std::vector<stats::Histogram::Bin> bins = histogram.bins();
  out.setDroppedBits(histogram.dropped_bits());
  fill(out.initBins(size_of(bins)), bins,
       [](wire::Histogram::Bin::Builder bin, const stats::Histogram::Bin& from) {
         bin.setLeast(from.least);
         bin.setGreatest(from.greatest);
         bin.setCount(from.count);
       });
}

stats::Histogram read(wire::Histogram::Reader in) {
  return {in.getDroppedBits(), to_vector(in.getBins(), [](wire::Histogram::Bin::Reader bin) {
            return stats::Histogram::Bin{bin.getLeast(), bin.getGreatest(), bin.getCount()};
          })};
}

void write_tally(wire::Tally::Builder out, const Tally& tally) {
  const stats::SampleStatistics& statistics = tally.statistics;
  out.setRuns(statistics.counts.runs);
  out.setSuccesses(statistics.counts.successes);
  out.setUndecided(statistics.counts.undecided);
  out.setSteps(tally.steps);
  out.setFirstViolated(tally.first_runs[0]);
  out.setFirstSatisfied(tally.first_runs[1]);
  out.setFirstUndecided(tally.first_runs[2]);
  out.setFirstError(tally.first_runs[3]);
  out.setFaults(tally.faults);
  out.setCutShort(tally.undecided_faults);
  out.setFirstFault(tally.first_fault);
  out.setTriggered(tally.triggered);
  if (!statistics.decided.sum.digits().empty()) write(out.initFinished(), statistics.decided);
  if (!statistics.undecided_lower.sum.digits().empty())
    write(out.initUnfinished(), statistics.undecided_lower);
  if (!statistics.histogram.bins().empty()) write(out.initHistogram(), statistics.histogram);
  if (!statistics.undecided_upper.sum.digits().empty()) write(out.initAtMost(), statistics.undecided_upper);
  out.setGreatest(statistics.max_sample);
  out.setPlainRuns(statistics.plain_counts.runs);
  out.setPlainHits(statistics.plain_counts.successes);
  out.setPlainUndecided(statistics.plain_counts.undecided);
}

stats::OutcomeCounts checked_counts(const stats::OutcomeCounts& counts) {
  ensure(counts.runs <= stats::max_runs && counts.successes <= counts.runs &&
             counts.undecided <= counts.runs - counts.successes,
         "a tally's counts contradict each other");
  return counts;
}

Tally read_tally(wire::Tally::Reader in) {
  return {{checked_counts({in.getRuns(), in.getSuccesses(), in.getUndecided()}), read(in.getFinished()),
           read(in.getUnfinished()), read(in.getHistogram()), read(in.getAtMost()), in.getGreatest(),
           checked_counts({in.getPlainRuns(), in.getPlainHits(), in.getPlainUndecided()})},
          in.getSteps(),
          {in.getFirstViolated(), in.getFirstSatisfied(), in.getFirstUndecided(), in.getFirstError()},
          in.getFaults(),
          in.getCutShort(),
          in.getFirstFault(),
          in.getTriggered()};
}

void write_quantity(wire::CheckState::Inquiry::Builder out, const stats::EstimatedQuantity& quantity) {
  out.setIsReward(quantity.is_reward);
  out.setCeiling(quantity.ceiling);
  out.setFloor(quantity.floor);
  out.setSampling(static_cast<std::uint8_t>(quantity.sampling));
  out.setIsComplement(quantity.is_complement);
  out.setIsElusive(quantity.pilot_found_no_path);
  out.setOptimum(static_cast<std::uint8_t>(quantity.optimum));
  out.setHasDistribution(quantity.has_distribution);
  out.setSiblings(quantity.term_count);
  out.setLeastPlausible(quantity.pilot_lower_bound);
  if (!quantity.threshold) return;
  wire::Threshold::Builder threshold = out.initThreshold();
  threshold.setBound(quantity.threshold->bound);
  threshold.setIsLower(quantity.threshold->is_lower);
  threshold.setIsStrict(quantity.threshold->is_strict);
}

stats::EstimatedQuantity read_quantity(wire::CheckState::Inquiry::Reader in) {
  const wire::Threshold::Reader threshold = in.getThreshold();
  return {in.getIsReward(),
          in.getCeiling(),
          in.getFloor(),
          stats::SamplingMethod{in.getSampling()},
          in.getIsComplement(),
          in.getIsElusive(),
          in.hasThreshold() ? std::optional(Threshold{threshold.getBound(), threshold.getIsLower(),
                                                      threshold.getIsStrict()})
                            : std::nullopt,
          Optimum{in.getOptimum()},
          in.getHasDistribution(),
          in.getSiblings(),
          in.getLeastPlausible()};
}

std::optional<methods::Tuning> read_optional_tuning(auto in) {
  return in.hasTuning() ? std::optional(read_tuning(in.getTuning())) : std::nullopt;
}

void write_query_state(wire::CheckState::Inquiry::Builder out, const QueryState& query_state) {
  const stats::SamplingPlan& plan = query_state.plan;
  out.setIsPlanned(query_state.is_planned);
  write_quantity(out, plan.quantity);
  if (query_state.tuning) write_tuning(out.initTuning(), *query_state.tuning);
  out.setFixedRuns(plan.fixed_runs.value_or(0));
  if (plan.fixed_bounds) out.setFixedBounds({plan.fixed_bounds->lower, plan.fixed_bounds->upper});
  write_tally(out.initTally(), query_state.tally);
  out.setStanding(static_cast<std::uint8_t>(query_state.stop_reason));
  out.setError(text_of(query_state.error));
  if (!query_state.relevant_steps) return;
  out.setLastStep(query_state.relevant_steps->last);
  out.setIsCutByHorizon(query_state.relevant_steps->is_truncated);
}

QueryState read_query_state(wire::CheckState::Inquiry::Reader in) {
  QueryState query_state{
      .is_planned = in.getIsPlanned(),
      .plan = {.quantity = read_quantity(in), .fixed_runs = unless_zero(in.getFixedRuns())},
      .tally = read_tally(in.getTally()),
      .stop_reason = static_cast<stats::StopReason>(in.getStanding()),
      .error = to_string(in.getError()),
      .tuning = read_optional_tuning(in)};
  if (in.hasFixedBounds()) query_state.plan.fixed_bounds = {in.getFixedBounds()[0], in.getFixedBounds()[1]};
  if (in.getLastStep() >= 0) query_state.relevant_steps = {in.getLastStep(), in.getIsCutByHorizon()};
  return query_state;
}

}  // namespace

Bytes encode(const CheckRequest& request) {
  return wire::write_message<wire::CheckRequest>([&](auto out) { write(out, request); });
}

CheckRequest decode_check_request(ByteView bytes) {
  return wire::read_message<wire::CheckRequest>(bytes, [](auto in) { return read(in); });
}

Bytes encode(const CheckBatch& batch) {
  return wire::write_message<wire::CheckBatch>([&](wire::CheckBatch::Builder out) {
    fill(out.initWatched(size_of(batch.watched)), batch.watched);
    fill(out.initCuts(size_of(batch.segment_ends)), batch.segment_ends);
    out.setRunsToCome(batch.expected_remaining_runs);
    if (batch.tuning) write_tuning(out.initTuning(), *batch.tuning);
    fill(out.initTrials(size_of(batch.trials)), batch.trials,
         [](wire::CheckBatch::Trial::Builder to, const methods::SchedulerTrial& trial) {
           to.setScheduler(trial.scheduler);
           to.setFirstRun(trial.first_run);
         });
  });
}

CheckBatch decode_check_batch(ByteView bytes) {
  return wire::read_message<wire::CheckBatch>(bytes, [](wire::CheckBatch::Reader in) {
    return CheckBatch{to_vector(in.getWatched()), to_vector(in.getCuts()), read_optional_tuning(in),
                      to_vector(in.getTrials(),
                                [](wire::CheckBatch::Trial::Reader trial) {
                                  return methods::SchedulerTrial{trial.getScheduler(), trial.getFirstRun()};
                                }),
                      in.getRunsToCome()};
  });
}

Bytes encode(const std::vector<BatchResult>& batch_results) {
  return wire::write_message<wire::CheckResult>([&](wire::CheckResult::Builder root) {
    fill(root.initYields(size_of(batch_results)), batch_results,
         [](wire::CheckResult::Yield::Builder out, const BatchResult& batch_result) {
           fill(out.initSegments(size_of(batch_result.segments)), batch_result.segments, write_tally);
           out.setVerdicts(wire::data_of(batch_result.verdicts));
           fill(out.initRewards(size_of(batch_result.rewards)), batch_result.rewards);
           if (batch_result.tuning) write_tuning(out.initTuning(), *batch_result.tuning);
           fill(out.initScores(size_of(batch_result.scores)), batch_result.scores);
           if (!batch_result.error.empty()) out.setError(text_of(batch_result.error));
         });
  });
}

std::vector<BatchResult> decode_batch_results(ByteView bytes) {
  return wire::read_message<wire::CheckResult>(bytes, [](wire::CheckResult::Reader root) {
    return to_vector(root.getYields(), [](wire::CheckResult::Yield::Reader in) {
      return BatchResult{to_vector(in.getSegments(), read_tally),
                         wire::to_bytes(in.getVerdicts()),
                         to_vector(in.getRewards()),
                         read_optional_tuning(in),
                         to_vector(in.getScores()),
                         to_string(in.getError())};
    });
  });
}

Bytes encode(const CheckState& state) {
  return wire::write_message<wire::CheckState>([&](wire::CheckState::Builder out) {
    write(out.initRequest(), state.request);
    if (state.extension) write(out.initExtension(), *state.extension);
    fill(out.initPositions(size_of(state.positions)), state.positions);
    fill(out.initInquiries(size_of(state.query_states)), state.query_states, write_query_state);
  });
}

CheckState decode_check_state(ByteView bytes) {
  return wire::read_message<wire::CheckState>(bytes, [](wire::CheckState::Reader in) {
    return CheckState{read(in.getRequest()),
                      in.hasExtension() ? std::optional(read(in.getExtension())) : std::nullopt,
                      to_vector(in.getPositions()), to_vector(in.getInquiries(), read_query_state)};
  });
}

}  // namespace assay::smc
