#pragma once

#include <utility>
#include <variant>

namespace assay {

template <class... Cases>
struct Overloads : Cases... {
  using Cases::operator()...;
};

/// Calls the case that takes the variant's alternative. Leave out a catch-all, so that a new
/// alternative stops the build wherever it needs handling.
template <class Variant, class... Cases>
decltype(auto) match(Variant&& variant, Cases... cases) {
  return std::visit(Overloads<Cases...>{std::move(cases)...}, std::forward<Variant>(variant));
}

}  // namespace assay
