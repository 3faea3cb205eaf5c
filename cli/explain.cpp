#include "cli/commands.h"

namespace assay::cli {

Exit explain(const ExplainCommand&) { return Exit::Done; }

}  // namespace assay::cli
