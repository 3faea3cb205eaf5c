#include "kernel/numeric/scheduler_extraction.h"

namespace assay::numeric {

void record_scheduler(ExploredModel&, const Question&, std::span<const Bounds>, Budget&, Solution&) {}

}  // namespace assay::numeric
