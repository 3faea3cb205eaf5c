# All that it takes to build and run assay without root: see docs/how-to/install.md.
name: assay
channels: [conda-forge, nodefaults]
dependencies:
  - gcc_linux-64=14
  - gxx_linux-64=14
  - cmake>=3.25
  - ninja
  - pkg-config
  - capnproto
  - cli11
  - fmt
  - gmp
  - hdf5=*=nompi*
  - libboost-headers
  - libz3
  - libzip
  - llvmdev=19
  - nlohmann_json
  - pugixml
  - tbb-devel
  - tomlplusplus
  - xxhash
  - zlib
  - zstd
  - openmpi  # Leave this line out to use the site's own MPI.
