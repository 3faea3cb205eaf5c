#pragma once

#include "kernel/front/document.h"

/// The entry point of the PRISM frontend.
namespace assay::prism {

/// Parses a DTMC, CTMC or MDP in the PRISM language, and its chosen properties. Throws InputError.
std::unique_ptr<front::Document> read_document(const front::Input& input);

}  // namespace assay::prism
