@0xd7c2a94e51b08f63;
# The messages of the verify and argue jobs, whose units are leaves. kernel/verify/jobs/leaf_wire.cpp puts each
# field beside the C++ member that explains it.
#
# Journals and result files store these messages, so fields may be added but never changed.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("assay::schema");

using import "check.capnp".Source;

struct Input {
  model @0 :Source;
  propertyFile @1 :Source;
  properties @2 :List(Text);
  names @3 :List(Text);
  constants @4 :List(Text);
  imports @5 :List(Source);
}

struct VerifyRequest {
  input @0 :Input;
  assumptions @1 :List(Text);
  engine @2 :UInt8;
  arithmetic @3 :UInt8;
}

struct ArgueRequest {
  struct Files {
    key @0 :Text;
    input @1 :Input;
  }
  file @0 :Source;
  constants @1 :List(Text);
  library @2 :List(Files);
  seed @3 :UInt64;
  confidence @4 :Float64;
  halfWidth @5 :Float64;
  drawProtocol @6 :UInt32;
  arithmetic @7 :UInt8;
}

# ResourceLimits. In each field, -1 means that no limit is given.
struct Allowance {
  memory @0 :Int64 = -1;
  depth @1 :Int64 = -1;
  runs @2 :Int64 = -1;
}

struct LeafBatch {
  struct Leaf {
    key @0 :Text;
    pins @1 :List(Float64);
    share @2 :UInt64;
    shares @3 :UInt64;
    firstRun @4 :UInt64;
    runCount @5 :UInt64;
  }
  task @0 :UInt32;
  allowance @1 :Allowance;
  leaves @2 :List(Leaf);
  needsAllWorkers @3 :Bool;
}

struct Outcomes {
  # VerificationResult, with the key of its leaf.
  struct Outcome {
    key @0 :Text;
    verdict @1 :UInt8;
    limit @2 :UInt8;
    hitch @3 :UInt8;
    engine @4 :UInt8;
    initialStates @5 :UInt64;
    states @6 :UInt64;
    transitions @7 :UInt64;
    depth @8 :UInt64;
    restsOnReals @9 :Bool;
    hasDeadlock @10 :Bool;
    isShortOfFaults @11 :Bool;
    isSplittable @12 :Bool;
    remark @13 :Text;
    witness @14 :List(List(Float64));
    loopStart @15 :UInt64;  # 0 for none.
    story @16 :Text;
    runs @17 :UInt64;
    successes @18 :UInt64;
    undecided @19 :UInt64;
    seconds @20 :Float64;
    isShortOfRun @21 :Bool;
    triggered @22 :Int8 = -1;  # -1 for unknown.
    inputs @23 :List(List(Float64));
    needsAllWorkers @24 :Bool;
  }
  all @0 :List(Outcome);
}

struct LeafState {
  # LeafStream.
  struct Strand {
    keys @0 :List(Text);
    position @1 :UInt64;
    needsAllWorkers @2 :Bool;
  }
  request @0 :Data;
  allowance @1 :Allowance;
  outcomes @2 :Outcomes;
  strands @3 :List(Strand);
}
