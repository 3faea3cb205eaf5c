#include "kernel/jobs/check_wire.h"

#include "kernel/base/errors.h"
#include "kernel/jobs/input_wire.h"
#include "kernel/jobs/tuning_wire.h"
#include "kernel/stats/proportion_bounds.h"

namespace assay::jobs {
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
  out.setDrawProtocol(sim::draw_protocol);
  write(out.initPrecision(), request.goal.precision);
  out.setConfidence(request.goal.confidence);
  out.setFamilySize(request.goal.family_size.value_or(0));
  out.setUseDkw(request.goal.rule == stats::Rule::Dkw);
  if (request.goal.rule > stats::Rule::Dkw)
    out.setClassicalRule(static_cast<std::uint8_t>(request.goal.rule));
  out.setIsUsualPrecision(request.goal.is_usual_precision);
  out.setIndifference(request.goal.indifference.value_or(0));
  fill(out.initQuantiles(size_of(request.goal.quantiles)), request.goal.quantiles);
  if (request.input.importance) out.setImportance(text_of(*request.input.importance));
  write_options(out.initMethods(), request.methods);
  out.setRewardBound(request.reward_bound);
  out.setKeepVerdicts(request.keep_verdicts);
  if (request.lanes) out.setLanes(static_cast<std::int32_t>(*request.lanes));
  out.setStrandWidth(request.strand_width);
  fill(out.initHorizons(size_of(request.horizons)), request.horizons);
}

CheckRequest read(wire::CheckRequest::Reader in) {
  check_draw_protocol(in.getDrawProtocol());
  CheckRequest request{
      .input = input_from(in),
      .rules = {in.getSeed(), in.getMaxSteps()},
      .goal = {read(in.getPrecision()), in.getConfidence(), unless_zero(in.getFamilySize()),
               in.getUseDkw() ? stats::Rule::Dkw : stats::Rule{in.getClassicalRule()},
               in.getIsUsualPrecision(), unless_zero(in.getIndifference()), to_vector(in.getQuantiles())},
      .reward_bound = in.getRewardBound(),
      .keep_verdicts = in.getKeepVerdicts(),
      .lanes = in.getLanes() < 0 ? std::nullopt : std::optional<unsigned>(in.getLanes()),
      .strand_width = in.getStrandWidth(),
      .horizons = to_vector(in.getHorizons()),
      .methods = options_from(in.getMethods())};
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
  const stats::Evidence& evidence = tally.evidence;
  out.setRuns(evidence.counts.runs);
  out.setSuccesses(evidence.counts.successes);
  out.setUndecided(evidence.counts.undecided);
  out.setSteps(tally.steps);
  out.setFirstViolated(tally.first_runs[0]);
  out.setFirstSatisfied(tally.first_runs[1]);
  out.setFirstUndecided(tally.first_runs[2]);
  out.setFirstError(tally.first_runs[3]);
  out.setFaults(tally.faults);
  out.setCutShort(tally.cut_short);
  out.setFirstFault(tally.first_fault);
  out.setTriggered(tally.triggered);
  if (!evidence.finished.sum.digits().empty()) write(out.initFinished(), evidence.finished);
  if (!evidence.unfinished.sum.digits().empty()) write(out.initUnfinished(), evidence.unfinished);
  if (!evidence.histogram.bins().empty()) write(out.initHistogram(), evidence.histogram);
  if (!evidence.at_most.sum.digits().empty()) write(out.initAtMost(), evidence.at_most);
  out.setGreatest(evidence.greatest);
  out.setPlainRuns(evidence.plain.runs);
  out.setPlainHits(evidence.plain.successes);
  out.setPlainUndecided(evidence.plain.undecided);
}

stats::Counts checked(const stats::Counts& counts) {
  ensure(counts.runs <= stats::max_runs && counts.successes <= counts.runs &&
             counts.undecided <= counts.runs - counts.successes,
         "a tally's counts contradict each other");
  return counts;
}

Tally read_tally(wire::Tally::Reader in) {
  return {{checked({in.getRuns(), in.getSuccesses(), in.getUndecided()}), read(in.getFinished()),
           read(in.getUnfinished()), read(in.getHistogram()), read(in.getAtMost()), in.getGreatest(),
           checked({in.getPlainRuns(), in.getPlainHits(), in.getPlainUndecided()})},
          in.getSteps(),
          {in.getFirstViolated(), in.getFirstSatisfied(), in.getFirstUndecided(), in.getFirstError()},
          in.getFaults(),
          in.getCutShort(),
          in.getFirstFault(),
          in.getTriggered()};
}

void write_quantity(wire::CheckState::Inquiry::Builder out, const stats::Quantity& quantity) {
  out.setIsReward(quantity.is_reward);
  out.setCeiling(quantity.ceiling);
  out.setFloor(quantity.floor);
  out.setSampling(static_cast<std::uint8_t>(quantity.sampling));
  out.setIsComplement(quantity.is_complement);
  out.setIsElusive(quantity.is_elusive);
  out.setOptimum(static_cast<std::uint8_t>(quantity.optimum));
  out.setHasDistribution(quantity.has_distribution);
  out.setSiblings(quantity.siblings);
  out.setLeastPlausible(quantity.least_plausible);
  if (!quantity.threshold) return;
  wire::Threshold::Builder threshold = out.initThreshold();
  threshold.setBound(quantity.threshold->bound);
  threshold.setIsLower(quantity.threshold->is_lower);
  threshold.setIsStrict(quantity.threshold->is_strict);
}

stats::Quantity read_quantity(wire::CheckState::Inquiry::Reader in) {
  const wire::Threshold::Reader threshold = in.getThreshold();
  return {in.getIsReward(),
          in.getCeiling(),
          in.getFloor(),
          stats::Sampling{in.getSampling()},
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

std::optional<methods::Tuning> tuning_in(auto in) {
  return in.hasTuning() ? std::optional(tuning_from(in.getTuning())) : std::nullopt;
}

void write_inquiry(wire::CheckState::Inquiry::Builder out, const Inquiry& inquiry) {
  const stats::Plan& plan = inquiry.plan;
  out.setIsPlanned(inquiry.is_planned);
  write_quantity(out, plan.quantity);
  if (inquiry.tuning) write_tuning(out.initTuning(), *inquiry.tuning);
  out.setFixedRuns(plan.fixed_runs.value_or(0));
  if (plan.fixed_bounds) out.setFixedBounds({plan.fixed_bounds->lower, plan.fixed_bounds->upper});
  write_tally(out.initTally(), inquiry.tally);
  out.setStanding(static_cast<std::uint8_t>(inquiry.standing));
  out.setError(text_of(inquiry.error));
  if (!inquiry.judged) return;
  out.setLastStep(inquiry.judged->last);
  out.setIsCutByHorizon(inquiry.judged->is_cut);
}

Inquiry read_inquiry(wire::CheckState::Inquiry::Reader in) {
  Inquiry inquiry{.is_planned = in.getIsPlanned(),
                  .plan = {.quantity = read_quantity(in), .fixed_runs = unless_zero(in.getFixedRuns())},
                  .tally = read_tally(in.getTally()),
                  .standing = static_cast<stats::Standing>(in.getStanding()),
                  .error = to_string(in.getError()),
                  .tuning = tuning_in(in)};
  if (in.hasFixedBounds()) inquiry.plan.fixed_bounds = {in.getFixedBounds()[0], in.getFixedBounds()[1]};
  if (in.getLastStep() >= 0) inquiry.judged = {in.getLastStep(), in.getIsCutByHorizon()};
  return inquiry;
}

}  // namespace

Bytes encode(const CheckRequest& request) {
  return wire::write_message<wire::CheckRequest>([&](auto out) { write(out, request); });
}

CheckRequest decode_request(ByteView bytes) {
  return wire::read_message<wire::CheckRequest>(bytes, [](auto in) { return read(in); });
}

Bytes encode(const CheckBatch& batch) {
  return wire::write_message<wire::CheckBatch>([&](wire::CheckBatch::Builder out) {
    fill(out.initWatched(size_of(batch.watched)), batch.watched);
    fill(out.initCuts(size_of(batch.cuts)), batch.cuts);
    out.setRunsToCome(batch.runs_to_come);
    if (batch.tuning) write_tuning(out.initTuning(), *batch.tuning);
    fill(out.initTrials(size_of(batch.trials)), batch.trials,
         [](wire::CheckBatch::Trial::Builder to, const methods::Trial& trial) {
           to.setScheduler(trial.scheduler);
           to.setFirstRun(trial.first_run);
         });
  });
}

CheckBatch decode_batch(ByteView bytes) {
  return wire::read_message<wire::CheckBatch>(bytes, [](wire::CheckBatch::Reader in) {
    return CheckBatch{to_vector(in.getWatched()), to_vector(in.getCuts()), tuning_in(in),
                      to_vector(in.getTrials(),
                                [](wire::CheckBatch::Trial::Reader trial) {
                                  return methods::Trial{trial.getScheduler(), trial.getFirstRun()};
                                }),
                      in.getRunsToCome()};
  });
}

Bytes encode(const std::vector<Yield>& yields) {
  return wire::write_message<wire::CheckResult>([&](wire::CheckResult::Builder root) {
    fill(root.initYields(size_of(yields)), yields,
         [](wire::CheckResult::Yield::Builder out, const Yield& yield) {
           fill(out.initSegments(size_of(yield.segments)), yield.segments, write_tally);
           out.setVerdicts(wire::data_of(yield.verdicts));
           fill(out.initRewards(size_of(yield.rewards)), yield.rewards);
           if (yield.tuning) write_tuning(out.initTuning(), *yield.tuning);
           fill(out.initScores(size_of(yield.scores)), yield.scores);
           if (!yield.error.empty()) out.setError(text_of(yield.error));
         });
  });
}

std::vector<Yield> decode_yields(ByteView bytes) {
  return wire::read_message<wire::CheckResult>(bytes, [](wire::CheckResult::Reader root) {
    return to_vector(root.getYields(), [](wire::CheckResult::Yield::Reader in) {
      return Yield{to_vector(in.getSegments(), read_tally),
                   wire::to_bytes(in.getVerdicts()),
                   to_vector(in.getRewards()),
                   tuning_in(in),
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
    fill(out.initInquiries(size_of(state.inquiries)), state.inquiries, write_inquiry);
  });
}

CheckState decode_state(ByteView bytes) {
  return wire::read_message<wire::CheckState>(bytes, [](wire::CheckState::Reader in) {
    return CheckState{read(in.getRequest()),
                      in.hasExtension() ? std::optional(read(in.getExtension())) : std::nullopt,
                      to_vector(in.getPositions()), to_vector(in.getInquiries(), read_inquiry)};
  });
}

}  // namespace assay::jobs
