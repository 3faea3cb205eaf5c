#include "kernel/frontends/req/grammar.h"

#include <array>

namespace assay::req {
namespace {

using syntax::OperatorInfo;

// clang-format off
constexpr auto symbols = std::to_array<std::string_view>({
    "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "->", "..", "+=", "-=", "*=", "/=", "<", ">", "=", "!", "&", "|",
    "^", "+", "-", "*", "/", "%", "?", ":", ";", ",", "'", "~", "(", ")", "[", "]", "{", "}"});

// All other keywords are contextual, so a model may have a variable named `flow` or `weight`.
constexpr auto keywords = std::to_array<std::string_view>({"else", "false", "for", "if", "let", "true"});

/// Each operator has its precedence. A higher number binds more tightly.
constexpr auto prefix_operators = std::to_array<OperatorInfo>({{"!", 11}, {"-", 11}, {"+", 11}, {"~", 11}});

constexpr auto infix = std::to_array<OperatorInfo>({
    {"||", 1},
    {"&&", 2},
    {"|", 3},
    {"^", 4},
    {"&", 5},
    {"==", equality_precedence}, {"!=", equality_precedence},
    {"<", 7}, {"<=", 7}, {">=", 7}, {">", 7},
    {"<<", 8}, {">>", 8},
    {"+", 9}, {"-", 9},
    {"*", 10}, {"/", 10}, {"%", 10}});
// clang-format on

}  // namespace

const syntax::Grammar& grammar() {
  static constexpr syntax::Grammar tables{symbols, keywords, {}, prefix_operators, infix, true, true, true};
  return tables;
}

}  // namespace assay::req
