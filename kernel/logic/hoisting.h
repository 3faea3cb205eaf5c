#pragma once

#include "kernel/logic/terms.h"

namespace assay::logic {

/// An equivalent term in which no bounded operator that is started again and again has to wait for an
/// unbounded one inside it. Such operators can then be previews. Throws TooLarge.
TermId with_unbounded_hoisted(Terms& terms, TermId formula);

}  // namespace assay::logic
