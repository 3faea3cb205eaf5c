assay_library(campaign USES assay::coordinator assay::review HIDES tomlplusplus::tomlplusplus)
