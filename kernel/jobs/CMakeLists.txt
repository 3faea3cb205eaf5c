assay_library(jobs
  SOURCES argue_job.cpp check_job.cpp check_runner.cpp check_subject.cpp check_tables.cpp check_upgrade.cpp check_wire.cpp
    combination_cache.cpp finding.cpp tallying.cpp tuning_wire.cpp
    illustration.cpp inquiry.cpp kinds.cpp leaf_job.cpp leaf_runner.cpp leaf_wire.cpp replay.cpp state_sampler.cpp
    tesl_job.cpp tesl_runner.cpp tesl_tables.cpp tesl_wire.cpp testgen_job.cpp
    testgen_wire.cpp verify_job.cpp
  USES assay::argument assay::methods assay::proto assay::tesl assay::testgen
  HIDES assay_capnp
  ALONE check_wire.cpp leaf_wire.cpp testgen_wire.cpp)
