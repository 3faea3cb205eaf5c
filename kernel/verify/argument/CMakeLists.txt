assay_library(argument
  USES assay::languages assay::verify
  HIDES tomlplusplus::tomlplusplus)
