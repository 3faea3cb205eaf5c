#pragma once

#include <vector>

#include "kernel/frontends/constant_settings.h"
#include "kernel/frontends/prism/used_names.h"

/// Matches the settings of the option `const` with open constants, which are those declared without a value.
namespace assay::prism {

/// Returns the open constant of each setting. Every open constant of the model must be set. One of a property
/// file must be set only if the queries use it. Throws InputError, which names all missing constants.
std::vector<const ast::Constant*> match_settings(const std::vector<frontends::ConstantSetting>& settings,
                                                 const ast::Declarations& model_declarations,
                                                 const std::vector<ast::Properties>& property_files,
                                                 const UsedNames& used_by_queries);

}  // namespace assay::prism
