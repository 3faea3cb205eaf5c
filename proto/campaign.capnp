@0x9d27e6b1c83f40a7;
# The state that a campaign needs in order to resume, apart from the tables of its jobs. Journals and result
# files store these messages, so fields may be added but never changed.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("assay::schema");

struct Campaign {
  struct Job {
    name @0 :Text;
    kind @1 :Text;
  }
  struct Worker {
    threads @0 :UInt32;
    units @1 :UInt64;
    workSeconds @2 :Float64;
    compileSeconds @3 :Float64;
    cpuSeconds @4 :Float64;
    lastResultAt @5 :Float64;
  }
  struct Simulator {
    name @0 :Text;
    seconds @1 :Float64;
  }
  struct KeptWork {
    name @0 :Text;
    amount @1 :UInt64;
  }
  command @0 :Text;
  seed @1 :UInt64;
  state @2 :UInt8;
  jobs @3 :List(Job);
  # Journal entries that are still needed: buffered results, and outstanding or lost leases.
  entries @4 :List(Data);
  workers @5 :List(Worker);
  wallSeconds @6 :Float64;
  compileSeconds @7 :Float64;
  cpuSeconds @8 :Float64;
  fileName @9 :Text;  # The name of the campaign file, if there is one.
  fileText @10 :Text;
  simulators @11 :List(Simulator);
  keptWork @12 :List(KeptWork);
}
