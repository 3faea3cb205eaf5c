#pragma once

#include "kernel/frontends/parsed_model.h"
#include "kernel/frontends/req/ast.h"

/// Extracts what can be known about a property without lowering it, such as its text, kind and trigger. The
/// *trigger* is the condition that makes a property apply, such as the `a` in `whenever a then b`.
namespace assay::req {

frontends::Property describe_property(const ast::Property& property, const ast::Component& top);

/// Whether the word occurs in the property, or in a label or function that the property uses.
bool mentions(const ast::Property& property, std::string_view word, const ast::Component& top);

}  // namespace assay::req
