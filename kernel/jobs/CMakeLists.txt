assay_library(jobs
  SOURCES check_job.cpp check_runner.cpp check_subject.cpp check_tables.cpp check_wire.cpp inquiry.cpp kinds.cpp
    illustration.cpp replay.cpp state_sampler.cpp step_trial.cpp
  USES assay::parallel assay::prism assay::proto assay::requirements assay::sim assay::stats
  HIDES assay::jit assay_capnp)
