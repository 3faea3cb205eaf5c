#include "tests/support/random_model.h"

#include <fmt/format.h>

#include <random>
#include <regex>
#include <vector>

namespace assay::test {
namespace {

/// Generates text from a grammar, whose nonterminals are written as <name>.
class Generator {
 public:
  Generator(std::uint32_t seed, bool is_continuous, bool is_faulty)
      : random_(seed),
        is_continuous_(is_continuous),
        is_faulty_(is_faulty),
        has_counted_rates_(is_continuous && seed % 4 < 2),
        modules_(1 + below(3)) {}

  /// Generates one module, in which a program counter makes most commands mutually exclusive.
  RandomModel generate_with_control_flow() {
    constexpr unsigned places = 5;
    modules_ = 1;
    std::string model = expand(
        "dtmc\nmodule m0\n  x0 : [0..4] init <digit>;\n  b0 : bool;\n  pc : [0..5];\n  flag : bool;\n");
    for (unsigned pc = 0; pc < places; ++pc) {
      // Sometimes the second guard is not the negation of the first, which causes deadlocks and choices.
      const std::string test = expand(one_of({"flag", "(x0 < <digit>)", "(x0 = <digit>)", "b0"}));
      const std::vector<std::string> guards = below(2) == 0
                                                  ? std::vector<std::string>{"true"}
                                                  : std::vector{test, below(8) == 0 ? "<bool>" : "!" + test};
      for (const std::string& guard : guards) {
        const std::string label = pc == 0 ? "a" : "";
        model += expand(fmt::format("  [{}] pc = {} & {} -> {};\n", label, pc, guard, flow_from(pc)));
      }
    }
    return with_queries(model + "endmodule\n");
  }

  RandomModel generate_with_loops() {
    modules_ = 2;
    std::string model = expand(
        "dtmc\nmodule m0\n  x0 : [0..4] init <digit>;\n  b0 : bool;\n  i : [0..4];\n  j : [0..6];\n  up : "
        "bool;\n");
    const std::string last = is_faulty_ && below(2) == 0 ? "(j' = j + 1)" : "(j' = mod(j + 1, 7))";
    for (const auto& [guard, count] : std::vector<std::pair<std::string, std::string>>{
             {"i < 3 & !up", "(i' = i + 1) & (up' = true)"},
             {"i < 3 & up", "(up' = false)"},
             {one_of({"i >= 3", "i = 3 & j < 5"}), "(i' = mod(j, 2)) & " + last}}) {
      const std::string test = expand("<bool>");
      for (const std::string& side : {test, below(4) == 0 ? "<bool>" : "!(" + test + ")"}) {
        const auto effect = [&, counting = count] {
          return counting + one_of({"", " & (b0' = <bool> | i = j)", " & (x0' = mod(<int> + i * j, 5))"});
        };
        const std::string first = effect();
        const std::string second = effect();
        model += expand(fmt::format("  [{}] {} & ({}) -> {};\n", one_of({"", "a"}), guard, side,
                                    one_of({first, fmt::format("0.3 : {} + 0.7 : {}", first, second),
                                            fmt::format("i / 4 : {} + 1 - i / 4 : {}", first, second)})));
      }
    }
    own_ = 1;
    return with_queries(model +
                        expand("endmodule\nmodule m1\n  x1 : [0..4];\n  b1 : bool;\n"
                               "  [a] true -> <branches>;\n  [a] <guard> -> <branches>;\nendmodule\n"));
  }

  RandomModel generate() {
    std::string model = is_continuous_ ? "ctmc\n" : "dtmc\n";
    for (own_ = 0; own_ < modules_; ++own_) {
      model += expand(fmt::format("module m{0}\n  x{0} : [0..4] init <digit>;\n  b{0} : bool;\n", own_));
      if (own_ == 0) model += expand("  [a] <guard> -> <branches>;\n");
      for (unsigned commands = 1 + below(modules_ == 1 ? 16 : 5); commands > 0; --commands) {
        model += expand("  [<action>] <guard> -> <branches>;\n");
      }
      model += "endmodule\n";
    }
    return with_queries(model);
  }

 private:
  RandomModel with_queries(std::string model) {
    model += expand("rewards\n  <bool> : <rate>;\n  [a] <bool> : <rate>;\n  [] true : 0.1;\nendrewards\n");
    return {model,
            expand("P=? [ F<=20 <bool> & <bool> ]; P=? [ <guard> U<bound> <bool> ]; P=? [ G<bound> <guard> ];"
                   "P=? [ X <bool> ]; P=? [ <bool> W <bool> ]; P=? [ F \"deadlock\" ];"
                   "R=? [ F <bool> ]; R=? [ C<=7 ]; R=? [ I=3 ];")};
  }

  std::string flow_from(unsigned pc) {
    const auto go = [&](const std::string& effect) {
      return fmt::format("(pc' = {}){}", below(4) == 0 ? below(6) : (pc + 1) % 5, effect);
    };
    const auto any = [&] {
      return go(one_of({"", " & (flag' = true)", " & (flag' = false)", " & (b0' = <bool>)",
                        " & (x0' = mod(<int>, 5))",
                        is_faulty_ ? " & (x0' = x0 + 1)" : " & (x0' = min(x0 + 1, 4))"}));
    };
    const std::string first = any();
    const std::string second = any();
    std::string even;
    for (int x = 0; x < 5; ++x)
      even += fmt::format("{}1/5 : {}", x == 0 ? "" : " + ", go(fmt::format(" & (x0' = {})", x)));
    return one_of({first, first, even, fmt::format("0.3 : {} + 0.7 : {}", first, second),
                   fmt::format("x0 / 4 : {} + 1 - x0 / 4 : {}", first, second),
                   fmt::format("1 / (x0 + 1) : {} + 1 - 1 / (x0 + 1) : {}", first, second)});
  }

  unsigned below(std::size_t count) { return static_cast<unsigned>(random_() % count); }
  std::string one_of(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }

  std::string expand(const std::string& text, int depth = 0) {
    static const std::regex symbol("<([a-z]+)>");
    std::smatch found;
    if (!std::regex_search(text, found, symbol)) return text;
    const std::string head = found.prefix().str() + expand(rule_for(found[1], depth > 4), depth + 1);
    return head + expand(found.suffix(), depth);
  }

  std::string rule_for(const std::string& symbol, bool is_deep) {
    if (symbol == "digit") return std::to_string(below(5));
    if (symbol == "x" || symbol == "b") return symbol + std::to_string(below(modules_));
    if (symbol == "action") return one_of({"", "", "", "a", "c"});
    if (symbol == "bound") return one_of({"", "", "<=9", ">=3", "[2,6]"});
    if (symbol == "guard") return one_of({"<bool>", "(<bool> | <bool>)", "true"});
    if (symbol == "rate" && has_counted_rates_)
      return one_of({"0.7", "3", "(1 + <x>) / 3", "(<bool> ? 0.25 : 2) * (1 + <x>)", "0.1 * <x> + 1e-3"});
    if (symbol == "rate") return one_of({"0.7", "3", "(1 + <x>) / 3", "pow(1.5, <x>)", "log(2 + <x>, 3)"});
    if (symbol == "int") return is_deep ? one_of({"<x>", "<digit>"}) : int_rule();
    if (symbol == "bool") {
      return one_of({"<b>", "!<b>", "(<x> = <digit>)", "(<int> < <int>)", "(<x> / 3 >= 0.5)", "(<x> != <x>)",
                     is_deep ? "<b>" : "(<bool> & <bool>)", is_deep ? "<b>" : "(<bool> => <bool>)"});
    }
    if (symbol == "update") {
      const std::string x = fmt::format(
          fmt::runtime(
              one_of({"(x{0}' = mod(<int>, 5))", "(x{0}' = min(x{0} + 1, 4))", "(x{0}' = <digit>)"})),
          own_);
      const std::string b = fmt::format("(b{}' = <bool>)", own_);
      return is_faulty_ && below(20) == 0 ? fmt::format("(x{0}' = x{0} + 1)", own_)
                                          : one_of({x, x, b, x + " & " + b, "true"});
    }
    return branches_rule();
  }

  std::string int_rule() {
    if (is_faulty_ && below(12) == 0)
      return one_of({"mod(7, <x>)", "(<x> * 600000000)", "floor(1 / <x>)", "pow(2, <x> - 1)"});
    return one_of({"<x>", "<digit>", "(<int> + <int>)", "(<x> - <int>)", "(<x> * <x>)", "max(<int>, <x>)",
                   "(<bool> ? <int> : <x>)", "round(-<x> / 2)", "ceil(<x> / 3)", "pow(<x>, 2)"});
  }

  std::string branches_rule() {
    if (is_faulty_ && below(12) == 0)
      return is_continuous_ ? "<x> - 1 : <update>" : "<x> / 4 : <update> + 0.5 : <update>";
    if (is_continuous_)
      return one_of({"<rate> : <update>", "<rate> : <update> + <x> : <update>",
                     "<rate> : <update> + <rate> : <update> + 1e-3 : <update>"});
    return one_of(
        {"<update>", "0.3 : <update> + 0.7 : <update>", "1/3 : <update> + 1/3 : <update> + 1/3 : <update>",
         fmt::format("x{0} / 4 : <update> + 0 : <update> + 1 - x{0} / 4 : <update>", below(modules_))});
  }

  std::mt19937 random_;
  bool is_continuous_, is_faulty_;
  bool has_counted_rates_;  // All rates are multiples of one unit.
  unsigned modules_;
  unsigned own_ = 0;
};

}  // namespace

RandomModel random_model(std::uint32_t seed, bool is_continuous, bool is_faulty) {
  return Generator(seed, is_continuous, is_faulty).generate();
}

RandomModel random_model_with_control_flow(std::uint32_t seed, bool is_faulty) {
  return Generator(seed, false, is_faulty).generate_with_control_flow();
}

RandomModel random_model_with_loops(std::uint32_t seed, bool is_faulty) {
  return Generator(seed, false, is_faulty).generate_with_loops();
}

}  // namespace assay::test
