@0xc4a1f0d27b3e9a61;
# The messages between the coordinator and its workers. messages.h explains each of them. Journals also store
# leases, results and kept work, so fields may be added but never changed.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("assay::schema");

struct Batch {
  job @0 :UInt32;
  strand @1 :UInt32;  # The work stream.
  first @2 :UInt64;
  count @3 :UInt64;
}

struct Message {
  struct Setup {
    kind @0 :Text;
    description @1 :Data;
    threads @2 :UInt32;
    hasOtherWorkers @3 :Bool;
  }
  union {
    hello :group {
      version @0 :Text;
      cores @1 :UInt32;
    }
    lease :group {
      id @2 :UInt64;
      batch @3 :Batch;
      payload @4 :Data;
      setup @5 :Setup;
      strikes @6 :UInt32;  # Lease::failure_count.
      workers @23 :List(UInt32);  # Lease::group.
      member @24 :UInt32;
    }
    result :group {
      lease @7 :UInt64;
      batch @8 :Batch;
      payload @9 :Data;
      worker @10 :UInt32;
      threads @11 :UInt32;
      workSeconds @12 :Float64;
      compileSeconds @13 :Float64;
      cpuSeconds @14 :Float64;
      receivedAt @15 :Float64;
      simulator @21 :Text;
      wasCompilationDenied @22 :Bool;
    }
    keptWork :group {
      name @26 :Text;
      amount @27 :UInt64;
    }
    alive @16 :Data;  # A Heartbeat, with its progress report.
    failure @17 :Text;
    stop @18 :Void;
    goodbye @19 :Void;
    interrupt @20 :UInt8;
    cancel @28 :UInt64;
    checkpointLocation @29 :Text;
    checkpointFailure @30 :Text;
    workerRequest @25 :Void;
  }
}
