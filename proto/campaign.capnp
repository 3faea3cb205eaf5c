@0x9d27e6b1c83f40a7;
# What a campaign needs in order to resume, beside the tables of its jobs.
# Journals and result files hold these, so fields may be added but never changed.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("assay::wire");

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
  }
  id @0 :UInt64;
  command @1 :Text;
  seed @2 :UInt64;
  state @3 :UInt8;
  jobs @4 :List(Job);
  entries @5 :List(Data);  # Journal entries that still matter: results past a gap, and unanswered leases.
  workers @6 :List(Worker);
  wallSeconds @7 :Float64;
  earlierCompileSeconds @8 :Float64;
  earlierCpuSeconds @9 :Float64;
}

# How a journal holds a table. Its cells follow in raw records, since they may outgrow a message.
struct Table {
  struct Column {
    name @0 :Text;
    type @1 :UInt8;
    texts @2 :List(Text);
  }
  name @0 :Text;
  columns @1 :List(Column);
}
