@0xe83b5c9017d4a2f5;
# The messages of the check job. kernel/smc/check_wire.cpp puts each field beside the C++ member that explains it.
#
# Journals and result files store these messages, so fields may be added but never changed.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("assay::schema");

struct Source {
  # SourceMapEntry.
  struct Passage {
    begin @0 :UInt64;
    location @1 :Text;
    context @2 :Text;
    quote @3 :Text;
  }
  name @0 :Text;
  text @1 :Text;
  passages @2 :List(Passage);
}

struct Precision {
  halfWidth @0 :Float64;  # 0 for none.
  relative @1 :Bool;
  runs @2 :UInt64;        # 0 for none.
}

struct MethodOptions {
  isRare @0 :Bool;
  rareMethod @1 :UInt8;      # 0 for none.
  scheduler @2 :Int64 = -1;  # -1 for none.
  length @3 :Float64;        # 0 for none.
  effort @4 :Float64 = 1;
}

struct Tuning {
  struct Level {
    bar @0 :Float64;
    runs @1 :UInt32;
  }
  # SchedulerTournament.
  struct Search {
    stepCap @0 :UInt32;
    runsPerTrial @1 :UInt32;
    round @2 :UInt32;
    trialsPerRound @3 :UInt64;
    trialsMade @4 :UInt64;
    candidates @5 :List(UInt64);
    scores @6 :List(Float64);
  }
  stages @0 :List(UInt8);
  units @1 :UInt64;
  scheduler @2 :Int64 = -1;  # -1 for none.
  search @3 :Search;
  batchLength @4 :Float64;
  sampling @5 :UInt8;
  isComplement @6 :Bool;
  isElusive @7 :Bool;
  importance @8 :UInt8;
  levels @9 :List(Level);
  greatestShare @10 :Float64;
  warnings @11 :List(Text);
  plainRunsPerSample @12 :Float64;
  leastPlausible @13 :Float64;
  learnedScheduler @14 :Text;
  stopsAtChoices @15 :Bool;
  reducesChoices @16 :Bool;
}

struct CheckRequest {
  model @0 :Source;
  propertyFile @1 :Source;
  properties @2 :List(Text);
  names @3 :List(Text);
  constants @4 :List(Text);
  seed @5 :UInt64;
  maxSteps @6 :UInt32;
  drawProtocol @7 :UInt32;
  precision @8 :Precision;
  confidence @9 :Float64;
  familySize @10 :UInt64;  # 0 for none.
  useDkw @11 :Bool;
  rewardBound @12 :Float64;
  keepVerdicts @13 :Bool;
  lanes @14 :Int32 = -1;  # -1 to choose automatically.
  strandWidth @15 :UInt32;
  imports @16 :List(Source);
  horizons @17 :List(UInt32);
  classicalRule @18 :UInt8;  # 0 for none.
  isUsualPrecision @19 :Bool;
  indifference @20 :Float64;  # 0 for none.
  quantiles @21 :List(Float64);
  importance @22 :Text;
  methods @23 :MethodOptions;
  approach @24 :UInt8;
  hasUniformScheduler @25 :Bool;
  memory @26 :UInt64;  # 0 for none.
  schedulerTable @27 :Source;
  savesScheduler @28 :Bool;
}

struct CheckBatch {
  struct Trial {
    scheduler @0 :UInt64;
    firstRun @1 :UInt64;
  }
  watched @0 :List(Bool);
  cuts @1 :List(UInt64);
  tuning @2 :Tuning;
  trials @3 :List(Trial);
  runsToCome @4 :Float64;
  onlyQuery @5 :Int64 = -1;  # -1 for none.
  solver @6 :SolverBatch;
}

struct ExactSum {
  firstDigit @0 :Int32;
  digits @1 :List(Int64);
}

struct Moments {
  sum @0 :ExactSum;
  sumOfSquares @1 :ExactSum;
}

struct Histogram {
  struct Bin {
    least @0 :Float64;
    greatest @1 :Float64;
    count @2 :UInt64;
  }
  droppedBits @0 :UInt32;
  bins @1 :List(Bin);
}

struct Tally {
  runs @0 :UInt64;
  successes @1 :UInt64;
  undecided @2 :UInt64;
  steps @3 :UInt64;
  firstViolated @4 :UInt64;
  firstSatisfied @5 :UInt64;
  firstUndecided @6 :UInt64;
  firstError @7 :UInt64;
  finished @8 :Moments;
  unfinished @9 :Moments;
  histogram @10 :Histogram;
  faults @11 :UInt64;
  cutShort @12 :UInt64;
  firstFault @13 :UInt64 = 0xffffffffffffffff;
  triggered @14 :UInt64;
  atMost @15 :Moments;
  greatest @16 :Float64;
  plainRuns @17 :UInt64;
  plainHits @18 :UInt64;
  plainUndecided @19 :UInt64;
}

struct CheckResult {
  # BatchResult.
  struct Yield {
    segments @0 :List(Tally);
    verdicts @1 :Data;
    rewards @2 :List(Float64);
    tuning @3 :Tuning;
    scores @4 :List(Float64);
    error @5 :Text;
  }
  yields @0 :List(Yield);
}

struct LaterStream {
  queries @0 :List(UInt64);
  maxWork @1 :Float64;
}

struct SolverBatch {
  task @0 :LaterStream;
  absoluteHalfWidth @1 :Float64;
  relativeHalfWidth @2 :Float64;
  memory @3 :UInt64;
}

struct Solution {
  struct Bounds {
    lower @0 :Float64;
    upper @1 :Float64;
  }
  struct StateValue {
    state @0 :Text;
    value @1 :Bounds;
  }
  bounds @0 :Bounds;
  isBoolean @1 :Bool;
  holds @2 :Int8 = -1;  # -1 for none.
  isFinal @3 :Bool;
  isOutOfWork @4 :Bool;
  obstacle @5 :Text;
  error @6 :Text;
  exploration @7 :UInt8;
  states @8 :UInt64;
  transitions @9 :UInt64;
  hasFaults @10 :Bool;
  warnings @11 :List(Text);
  listing @12 :List(StateValue);
  scheduler @13 :Text;
  schedulerWarning @14 :Text;
}

struct SolverResult {
  struct SolvedQuery {
    query @0 :UInt64;
    solution @1 :Solution;
  }
  solved @0 :List(SolvedQuery);
}

struct SolverState {
  wantedWork @0 :Float64;
  grantedWork @1 :Float64;
  isPending @2 :Bool;
  holdsBackRuns @3 :Bool;
  hasRaced @4 :Bool;
  solution @5 :Solution;
  wantsRareMethod @6 :Bool;
}

struct Threshold {
  bound @0 :Float64;
  isLower @1 :Bool;
  isStrict @2 :Bool;
}

struct CheckState {
  # QueryState.
  struct Inquiry {
    isPlanned @0 :Bool;
    ceiling @1 :Float64;
    fixedRuns @2 :UInt64;  # 0 for none.
    fixedBounds @3 :List(Float64);
    tally @4 :Tally;
    standing @5 :UInt8;
    error @6 :Text;
    isReward @7 :Bool;
    floor @8 :Float64;
    sampling @9 :UInt8;
    isComplement @10 :Bool;
    isElusive @11 :Bool;
    threshold @12 :Threshold;
    optimum @13 :UInt8;
    hasDistribution @14 :Bool;
    siblings @15 :UInt32 = 1;
    tuning @16 :Tuning;
    lastStep @17 :Float64 = -1;  # -1 without a horizon.
    isCutByHorizon @18 :Bool;
    leastPlausible @19 :Float64;
    solver @20 :SolverState;
  }
  request @0 :CheckRequest;
  extension @1 :Precision;
  positions @2 :List(UInt64);
  inquiries @3 :List(Inquiry);
  laterStreams @4 :List(LaterStream);
}
