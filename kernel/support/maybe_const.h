#pragma once

#include <concepts>
#include <type_traits>

/// Lets one function serve both a constant object and a mutable one, as in `f(MaybeConst<Source> auto& s)`.
namespace assay {

template <class Actual, class T>
concept MaybeConst = std::same_as<std::remove_const_t<Actual>, T>;

}  // namespace assay
