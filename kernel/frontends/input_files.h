#pragma once

#include "kernel/frontends/parsed_model.h"

/// Lists the files of an Input. The model comes first.
namespace assay::frontends {

inline std::vector<const Source*> sources_of(const Input& input) {
  std::vector<const Source*> sources{&input.model};
  if (input.property_file) sources.push_back(&*input.property_file);
  for (const Source& imported : input.imports) sources.push_back(&imported);
  return sources;
}

inline std::vector<std::string> file_names_of(const Input& input) {
  std::vector<std::string> names;
  for (const Source* source : sources_of(input)) names.push_back(source->name);
  return names;
}

}  // namespace assay::frontends
