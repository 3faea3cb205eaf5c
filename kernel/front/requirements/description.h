#pragma once

#include "kernel/front/document.h"
#include "kernel/front/requirements/ast.h"

/// What can be said of a property before it is lowered.
namespace assay::requirements {

front::Property describe(const ast::Property& property, const ast::Component& top);

/// Whether the word is in the property, or in a label or function that it uses.
bool mentions(const ast::Property& property, std::string_view word, const ast::Component& top);

}  // namespace assay::requirements
