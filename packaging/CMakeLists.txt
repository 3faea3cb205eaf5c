include(GNUInstallDirs)

add_executable(assay_describe describe.cpp)
target_link_libraries(assay_describe PRIVATE assay::cli)
add_custom_command(OUTPUT assay.1 assay.bash COMMAND assay_describe DEPENDS assay_describe)
add_custom_target(assay_manual ALL DEPENDS assay.1 assay.bash)

# All that `cmake --install` needs, without the tests.
add_custom_target(installable)
add_dependencies(installable assay assay_manual)

# The program finds the libraries of a conda environment or of a site's MPI with no variable set.
set_target_properties(assay PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS assay)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/assay.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/assay.bash
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME assay)
install(FILES ../README.md TYPE DOC)
install(DIRECTORY ../docs ../examples TYPE DOC REGEX "[.](h5|journal|sbatch|log|html)$" EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The assay project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "assay estimates and verifies properties of control systems and Markov models,
on threads and MPI ranks, and reports probabilities with bounds that hold.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, libllvm19")  # dpkg-shlibdeps misses LLVM.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS graphviz)
include(CPack)
