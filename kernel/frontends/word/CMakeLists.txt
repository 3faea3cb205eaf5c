assay_library(word
  USES assay::req
  HIDES pugixml::pugixml PkgConfig::ZIP)
