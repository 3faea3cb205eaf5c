assay_library(argument
  SOURCES assessment.cpp cases.cpp chances.cpp derivation.cpp file.cpp induction.cpp plan.cpp stage.cpp
    step_builder.cpp trials.cpp
  ALONE stage.cpp
  USES assay::languages assay::verify
  HIDES tomlplusplus::tomlplusplus)
