#pragma once

#include <vector>

#include "kernel/front/prism/mentions.h"
#include "kernel/front/settings.h"

namespace assay::prism {

/// Pairs each setting with its open constant. The model's open constants must all be set; those of
/// property files only if the queries mention them. Throws InputError, naming all that are missing.
std::vector<const ast::Constant*> match_settings(const std::vector<front::Setting>& settings,
                                                 const ast::Declarations& of_model,
                                                 const std::vector<ast::Properties>& property_files,
                                                 const Mentions& by_queries);

}  // namespace assay::prism
