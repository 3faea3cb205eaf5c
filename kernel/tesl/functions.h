#pragma once

#include <cmath>
#include <map>
#include <numbers>
#include <string_view>

namespace assay::tesl {

/// It is computed in double precision, and the result is taken as exact.
struct Function {
  std::size_t arity;
  double (*apply)(double, double);
};

inline const std::map<std::string_view, Function>& functions() {
  static const std::map<std::string_view, Function> all{
      {"pi", {0, [](double, double) { return std::numbers::pi; }}},
      {"e", {0, [](double, double) { return std::numbers::e; }}},
      {"sqrt", {1, [](double x, double) { return std::sqrt(x); }}},
      {"sin", {1, [](double x, double) { return std::sin(x); }}},
      {"cos", {1, [](double x, double) { return std::cos(x); }}},
      {"tan", {1, [](double x, double) { return std::tan(x); }}},
      {"asin", {1, [](double x, double) { return std::asin(x); }}},
      {"acos", {1, [](double x, double) { return std::acos(x); }}},
      {"atan", {1, [](double x, double) { return std::atan(x); }}},
      {"atan2", {2, [](double y, double x) { return std::atan2(y, x); }}},
      {"exp", {1, [](double x, double) { return std::exp(x); }}},
      {"pow", {2, [](double x, double y) { return std::pow(x, y); }}},
      {"ln", {1, [](double x, double) { return std::log(x); }}},
      {"log10", {1, [](double x, double) { return std::log10(x); }}},
      {"sinh", {1, [](double x, double) { return std::sinh(x); }}},
      {"cosh", {1, [](double x, double) { return std::cosh(x); }}},
      {"tanh", {1, [](double x, double) { return std::tanh(x); }}},
  };
  return all;
}

}  // namespace assay::tesl
