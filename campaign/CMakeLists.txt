assay_library(campaign USES assay::coordinator HIDES tomlplusplus::tomlplusplus)
