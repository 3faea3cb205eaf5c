@0xe83b5c9017d4a2f5;
# The job that checks properties by simulation. kernel/jobs explains each field.
# Journals and result files hold these, so fields may be added but never changed.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("assay::wire");

struct Source {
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
  lanes @14 :Int32 = -1;  # -1 to choose by the model.
  strandWidth @15 :UInt32;
  imports @16 :List(Source);
  horizons @17 :List(UInt32);
}

struct CheckBatch {
  watched @0 :List(Bool);
  cuts @1 :List(UInt64);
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
}

struct CheckResult {
  struct Yield {
    segments @0 :List(Tally);
    verdicts @1 :Data;
    rewards @2 :List(Float64);
  }
  yields @0 :List(Yield);
}

struct CheckState {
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
  }
  request @0 :CheckRequest;
  extension @1 :Precision;
  positions @2 :List(UInt64);
  inquiries @3 :List(Inquiry);
}
