#pragma once

#include "campaign/message_sink.h"
#include "kernel/frontends/parsed_model.h"

/// Draws a part of a model, with the findings of lint marked.
namespace assay::campaign {

/// The first of `scenario`, `mode`, `module` and `architecture` that is set chooses the diagram. With none of
/// them, it shows the modes and their transitions.
struct DiagramOptions {
  std::optional<std::string> scenario, mode, module;
  bool architecture = false;
  std::optional<std::string> component;  ///< The only instance or component to look at.
};

/// Returns the diagram in Graphviz's language DOT. Throws InputError.
std::string draw_diagram(const frontends::Input& input, const DiagramOptions& options, MessageSink& messages);

}  // namespace assay::campaign
