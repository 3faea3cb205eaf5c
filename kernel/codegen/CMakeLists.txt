assay_library(codegen SOURCES c_names.cpp c_terms.cpp codegen.cpp driver.cpp statements.cpp USES assay::review)
