#pragma once

#include <vector>

#include "kernel/front/prism/mentions.h"

namespace assay::prism {

/// Pairs each setting with its open constant. The model's open constants must all be set; those of
/// property files only if the queries mention them. Throws InputError, naming all that are missing.
std::vector<const ast::Constant*> match_settings(const std::vector<ast::Setting>& settings,
                                                 const ast::Declarations& of_model,
                                                 const std::vector<ast::Properties>& property_files,
                                                 const Mentions& by_queries);

/// The one value of a setting, or those of its range, of which there may be `most`. Throws InputError.
std::vector<ir::Value> values_of(const ast::Setting& setting, ir::Type type, std::size_t most);

}  // namespace assay::prism
