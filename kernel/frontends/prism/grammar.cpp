#include "kernel/frontends/prism/grammar.h"

#include <algorithm>
#include <array>

namespace assay::prism {
namespace {

using syntax::OperatorInfo;

// The operators `||` and `<-` of system blocks are lexed as two tokens each, so that `x<-1` is a comparison.
constexpr auto symbols = std::to_array<std::string_view>(
    {"<=>", "<=", ">=", "!=", "=>", "->", "..", "<", ">", "=", "!", "&", "|", "+", "-",
     "*",   "/",  "^",  "?",  ":",  ";",  ",",  "'", "(", ")", "[", "]", "{", "}"});

// In PRISM-games, a property may begin with `<<`. That is one token here, so that it does not continue the
// property before it as a comparison.
constexpr auto property_symbols = [] {
  std::array<std::string_view, symbols.size() + 1> all{"<<"};
  std::ranges::copy(symbols, all.begin() + 1);
  return all;
}();

// clang-format off
constexpr auto keywords = std::to_array<std::string_view>({
    "A", "C", "E", "F", "G", "I", "P", "Pmax", "Pmin", "R", "Rmax", "Rmin", "S", "U", "W", "X",
    "bool", "clock", "const", "ctmc", "double", "dtmc", "endinit", "endmodule", "endrewards", "endsystem",
    "false", "filter", "formula", "func", "global", "init", "int", "label", "max", "mdp", "min", "module",
    "nondeterministic", "prob", "probabilistic", "rate", "rewards", "stochastic", "system", "true"});

constexpr auto functions = std::to_array<std::string_view>({
    "ceil", "floor", "log", "max", "min", "mod", "pow", "round"});

constexpr auto prefix = std::to_array<OperatorInfo>({{"!", 5}, {"-", 11}});

constexpr auto infix = std::to_array<OperatorInfo>({
    {"=>", 1},
    {"<=>", 2},
    {"|", 3},
    {"&", 4},
    {"=", 6}, {"!=", 6},
    {"<", 7}, {"<=", 7}, {">=", 7}, {">", 7},
    {"+", additive_precedence}, {"-", additive_precedence},
    {"*", 9}, {"/", 9},
    {"^", 10}});
// clang-format on

}  // namespace

const syntax::Grammar& grammar() {
  static constexpr syntax::Grammar tables{symbols, keywords, functions, prefix, infix};
  return tables;
}

const syntax::Grammar& property_grammar() {
  static constexpr syntax::Grammar tables{.symbols = property_symbols,
                                          .keywords = keywords,
                                          .functions = functions,
                                          .prefix = prefix,
                                          .infix = infix,
                                          .tolerates_bad_tokens = true};
  return tables;
}

}  // namespace assay::prism
