#pragma once

#include <stdexcept>

/// Exceptions for failures that are not the user's fault. For bad input, see InputError in diagnostic.h.
namespace assay {

/// A failure of the environment: a disk, the network or another process.
struct MachineError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A broken invariant, which means a bug in assay.
struct InternalError : std::logic_error {
  using std::logic_error::logic_error;
};

inline void ensure(bool invariant, const char* what) {
  if (!invariant) throw InternalError(what);
}

[[noreturn]] inline void unreachable() { throw InternalError("a case that cannot happen did"); }

}  // namespace assay
