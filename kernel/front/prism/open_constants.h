#pragma once

#include <vector>

#include "kernel/front/prism/mentions.h"
#include "kernel/front/settings.h"

/// Matches the settings of --const with open constants, which are those declared without a value.
namespace assay::prism {

/// Returns the open constant of each setting. Every open constant of the model must be set. One of a property
/// file must be set only if the queries use it. Throws InputError, which names all missing constants.
std::vector<const ast::Constant*> match_settings(const std::vector<front::Setting>& settings,
                                                 const ast::Declarations& of_model,
                                                 const std::vector<ast::Properties>& property_files,
                                                 const Mentions& by_queries);

}  // namespace assay::prism
