#pragma once

#include <utility>
#include <variant>

/// Pattern matching on a std::variant, with one lambda for each alternative.
namespace assay {

template <class... Cases>
struct Overloads : Cases... {
  using Cases::operator()...;
};

/// Calls the case that accepts the variant's current alternative. Do not write a catch-all case: then a new
/// alternative causes a compile error wherever it must be handled.
template <class Variant, class... Cases>
decltype(auto) match(Variant&& variant, Cases... cases) {
  return std::visit(Overloads<Cases...>{std::move(cases)...}, std::forward<Variant>(variant));
}

}  // namespace assay
