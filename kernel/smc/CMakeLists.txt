assay_library(smc
  USES assay::languages assay::methods assay::numeric assay::parallel assay::proto assay::trace
  HIDES assay_capnp)
