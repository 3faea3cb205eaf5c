@0xc4b81f6e2a93d750;
# The messages of the test generation job. The types of testgen::TestSuite and TestBatch explain each field.
# Journals and result files store these messages, so fields may be added but never changed.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("assay::schema");

using import "leaves.capnp".Input;

struct TestCase {
  struct Setting {
    name @0 :Text;
    value @1 :Text;
  }
  struct Step {
    inputs @0 :List(Setting);
    expected @1 :List(Setting);
    faults @2 :Bool;
  }
  kind @0 :UInt8;
  subject @1 :Text;
  steps @2 :List(Step);
  covers @3 :List(Text);
  conditions @4 :List(Int8);  # 0 for false, 1 for true, -1 for a condition that is not evaluated.
  outcome @5 :Bool;
  name @6 :Text;
}

struct TestBatches {
  struct Gap {
    what @0 :Text;
    reason @1 :Text;
    isProven @2 :Bool;
  }
  struct Approach {
    invariant @0 :Text;
    margin @1 :Float64;
    steps @2 :UInt32;
  }
  struct Batch {
    module @0 :Text;
    mode @1 :Text;
    instance @2 :Text;
    kind @3 :Text;
    location @4 :Text;
    text @5 :Text;
    conditions @6 :List(Text);
    tests @7 :List(TestCase);
    boundaryTests @8 :List(TestCase);
    gaps @9 :List(Gap);
    approaches @10 :List(Approach);
  }
  all @0 :List(Batch);
}

struct TestgenRequest {
  input @0 :Input;
  component @1 :Text;
  wantsSequences @2 :Bool;
  goals @3 :List(Text);
  invariants @4 :List(Text);
  assumptions @5 :List(Text);
  driverComponent @6 :Text;
  driverCases @7 :List(TestCase);
  seed @8 :UInt64;
  depth @9 :UInt32;
  effort @10 :Float64;
}
