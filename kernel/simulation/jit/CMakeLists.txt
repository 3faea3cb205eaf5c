assay_library(jit
  USES assay::simulation
  HIDES LLVM assay::statespace)
target_include_directories(assay_jit SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
# Before a call, UBSan would look for a signature that compiled models do not have.
target_compile_options(assay_jit PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
