#pragma once

#define OMPI_SKIP_MPICXX
#include <fmt/core.h>
#include <mpi.h>

#include <array>
#include <mutex>

#include "kernel/support/errors.h"

/// Helpers for all code that calls MPI.
namespace assay::cluster {

/// Must be held during calls of MPI, because both the main thread and the thread of a distributed search make
/// them.
inline std::mutex& mpi_mutex() {
  static std::mutex mutex;
  return mutex;
}

enum MpiTag : std::uint8_t { MessageTag, GatherTag, GroupTag };

inline void check_mpi(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw MachineError(fmt::format("MPI failed: {}", text.data()));
}

inline bool has_completed(MPI_Request& request) {
  int is_complete = 0;
  check_mpi(MPI_Test(&request, &is_complete, MPI_STATUS_IGNORE));
  return is_complete != 0;
}

}  // namespace assay::cluster
