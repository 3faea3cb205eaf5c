#pragma once

#include "kernel/tesl/session.h"

/// The input of a TESL job: a file, and what to do with it. A TeslScript is the parsed file. It declares
/// *clocks* (events and time scales), and has constraints on them and *directives* (commands to the solver).
namespace assay::tesl {

struct TeslRequest {
  Source file;
  TeslSettings settings;

  /// Throws InputError on a syntax error.
  TeslScript parse() const;
  /// Like `parse`, but it also rejects a file with no constraint and no declared clock, and directives that
  /// name unknown clocks. A stored job uses `parse`, because it must open despite those errors.
  TeslScript parse_strictly() const;
};

}  // namespace assay::tesl
