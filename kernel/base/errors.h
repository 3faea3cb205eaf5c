#pragma once

#include <stdexcept>

namespace assay {

// What is the user's to mend is an InputError: see diagnostic.h.

/// The machine let us down: a disk, the network, another process.
struct MachineError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A broken invariant, which is our bug.
struct InternalError : std::logic_error {
  using std::logic_error::logic_error;
};

inline void ensure(bool invariant, const char* what) {
  if (!invariant) throw InternalError(what);
}

[[noreturn]] inline void unreachable() { throw InternalError("a case that cannot happen did"); }

}  // namespace assay
