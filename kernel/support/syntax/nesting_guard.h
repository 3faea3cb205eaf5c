#pragma once

#include <string>

#include "kernel/support/diagnostic.h"

/// Limits the depth of recursion over user input, so that deep nesting cannot overflow the stack.
namespace assay::syntax {

inline constexpr int max_nesting = 1000;

/// Adds one to `depth` for as long as it lives. The constructor throws InputError if the limit is reached.
class NestingGuard {
 public:
  NestingGuard(int& depth, const Span& where, int limit = max_nesting) : depth_(depth) {
    if (depth_ >= limit) reject(where, "this is nested deeper than the limit of " + std::to_string(limit));
    ++depth_;
  }
  NestingGuard(const NestingGuard&) = delete;
  NestingGuard& operator=(const NestingGuard&) = delete;
  ~NestingGuard() { --depth_; }

 private:
  int& depth_;
};

}  // namespace assay::syntax
