#pragma once

#include <ctime>

#include "kernel/support/stopwatch.h"

namespace assay {

/// The processor time that the calling thread has used. Waiting and other processes do not add to it.
inline Seconds thread_time() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

}  // namespace assay
