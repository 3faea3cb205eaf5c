#include "kernel/frontends/word/keywords.h"

#include <algorithm>
#include <map>
#include <vector>

#include "kernel/frontends/word/characters.h"
#include "kernel/support/spelling.h"
#include "kernel/support/text.h"

namespace assay::word {
namespace {

/// The first spelling of each meaning is the one that our template uses.
template <class Meaning>
using KeywordSpellings = std::map<Meaning, std::vector<std::string_view>>;

const KeywordSpellings<Keyword>& keyword_spellings() {
  static const KeywordSpellings<Keyword> all{
      {Keyword::Mode, {"Mode Name", "Mode", "模式名称", "模式名"}},
      {Keyword::Initial, {"Initial Mode", "Initial", "Start Mode", "初始模式"}},
      {Keyword::Guard, {"Guard", "Guard Condition", "Entry Condition", "Invariant", "进入条件"}},
      {Keyword::Entry,
       {"Initialisation", "Initialization", "Init", "Entry", "On Entry", "Entry Action", "初始化"}},
      {Keyword::Exit, {"Exit", "On Exit", "Exit Action", "退出动作"}},
      {Keyword::Procedure, {"Procedure", "Procedures", "Control Flow", "调用流程"}},
      {Keyword::Period, {"Period", "Periodic Task", "Every", "周期任务", "周期"}},
      {Keyword::Transitions, {"Transitions", "Mode Transitions", "模式转换"}},
      {Keyword::Transition, {"Transition", "Mode Transition", "转换"}},
      {Keyword::Priority, {"Priority", "优先级"}},
      {Keyword::Weight, {"Weight", "权重"}},
      {Keyword::Condition, {"Condition", "Conditions", "When", "Trigger", "满足", "条件"}},
      {Keyword::Action, {"Action", "Actions", "动作"}},
      {Keyword::Target, {"Target", "Target Mode", "Next Mode", "Destination", "目标模式", "目标"}},
      {Keyword::Module, {"Module Name", "Module", "Task Name", "任务名称", "模块名称"}},
      {Keyword::Id, {"ID", "Module ID", "Identifier", "Number", "编号"}},
      {Keyword::Precondition, {"Precondition", "Preconditions", "Requires", "前置条件"}},
      {Keyword::Inputs, {"Inputs", "Input", "Input Variables", "输入"}},
      {Keyword::Outputs, {"Outputs", "Output", "Output Variables", "输出"}},
      {Keyword::Body, {"Formula", "Formulas", "Body", "Formula/Body", "Task", "Code", "Algorithm", "公式"}},
      {Keyword::Description,
       {"Description", "Function", "Function/Description", "Purpose", "Comment", "Note", "Notes", "Remark",
        "Rationale", "功能", "描述", "说明", "备注"}},
      {Keyword::Requirement, {"Requirement", "需求"}},
      {Keyword::Property, {"Property", "性质"}},
      {Keyword::Waive, {"Waive", "Waiver", "豁免"}},
      {Keyword::Tick, {"Tick", "Time Step", "步长"}}};
  return all;
}

const KeywordSpellings<DictionaryColumn>& column_spellings() {
  static const KeywordSpellings<DictionaryColumn> all{
      {DictionaryColumn::Symbol, {"Symbol", "Variable Symbol", "Identifier", "变量符号", "符号"}},
      {DictionaryColumn::Name,
       {"Name", "Variable", "Variable Name", "Signal", "Signal Name", "变量名", "变量名称", "名称"}},
      {DictionaryColumn::Type, {"Type", "Data Type", "Variable Type", "类型", "数据类型", "变量类型"}},
      {DictionaryColumn::Kind, {"Kind", "Role", "Category", "类别", "种类"}},
      {DictionaryColumn::Initial,
       {"Initial Value", "Initial", "Init", "Init Value", "Value", "Default", "Default Value", "Start Value",
        "初始值", "初值"}},
      {DictionaryColumn::Min,
       {"Min", "Minimum", "Min Value", "Minimum Value", "Minimal Value", "Lower Bound", "最小值", "下限"}},
      {DictionaryColumn::Max,
       {"Max", "Maximum", "Max Value", "Maximum Value", "Maximal Value", "Upper Bound", "最大值", "上限"}},
      {DictionaryColumn::Range, {"Range", "范围", "取值范围"}},
      {DictionaryColumn::Distribution, {"Distribution", "分布"}},
      {DictionaryColumn::Description,
       {"Description", "Meaning", "Comment", "Comments", "Note", "Notes", "Remark", "Remarks", "Unit",
        "Units", "类型解释", "变量注释", "注释", "描述", "说明", "备注", "单位"}},
      {DictionaryColumn::RowNumber, {"No", "Nr", "Number", "ID", "#", "序号", "编号"}}};
  return all;
}

/// Reduces a label such as "2.1 Mode name", "(a) GUARD" or "Transition 3" to the letters that are compared.
std::string normalize_label(std::string_view text) {
  constexpr std::string_view numbering = "0123456789.,()*-: \t";
  text = trimmed(text);
  const std::size_t letter = text.starts_with('(') ? 1 : 0;
  if (text.size() > letter + 2 && (text[letter + 1] == ')' || text[letter + 1] == '.'))
    text.remove_prefix(letter + 2);
  text.remove_prefix(std::min(text.find_first_not_of(numbering), text.size()));
  if (text.ends_with(')')) text = text.substr(0, text.rfind('('));  // As in "Initial value (optional)".
  std::string normalized = lower_case(text.substr(0, text.find_last_not_of(numbering) + 1));
  std::erase_if(normalized, [](char c) {
    return c == ' ' || c == '\t' || c == '\n' || c == '-' || c == '_' || c == '.';
  });
  return normalized;
}

/// The index is built once for each type of `Meaning`, so each type must always come with the same spellings.
template <class Meaning>
std::optional<Meaning> look_up(std::string_view text, const KeywordSpellings<Meaning>& spellings) {
  static const auto by_label = [&] {
    std::map<std::string, Meaning> index;
    for (const auto& [meaning, words] : spellings) {
      for (const std::string_view word : words) index.emplace(normalize_label(word), meaning);
    }
    return index;
  }();
  const auto found = by_label.find(normalize_label(text));
  return found == by_label.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

std::string_view name_of(Keyword key) { return keyword_spellings().at(key).front(); }

std::optional<Keyword> find_keyword(std::string_view text) { return look_up(text, keyword_spellings()); }

std::optional<DictionaryColumn> find_column(std::string_view text) {
  return look_up(text, column_spellings());
}

std::string did_you_mean_keyword(std::string_view text) {
  std::vector<std::string> known;
  for (const auto& [key, words] : keyword_spellings()) {
    if (key != Keyword::Description && key != Keyword::Requirement) known.emplace_back(words.front());
  }
  const std::string normalized = normalize_label(text);
  return normalized.size() < 5 ? "" : did_you_mean(normalized, known);  // Short words are too easily similar.
}

std::optional<KeywordLine> split_at_keyword(std::string_view line) {
  const std::size_t colon = line.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::string_view label = trimmed(line.substr(0, colon));
  const std::string value(trimmed(line.substr(colon + 1)));
  if (const std::optional<Keyword> key = find_keyword(label)) {
    // In "Period (ms): 5", the unit belongs to the value.
    const std::size_t unit = label.rfind('(');
    const bool has_unit = (key == Keyword::Period || key == Keyword::Tick) && label.ends_with("s)") &&
                          unit != std::string_view::npos;
    return KeywordLine{*key, has_unit && !value.empty() ? value + std::string(label.substr(unit)) : value};
  }

  // In "Requirement R1: ...", the name comes before the colon.
  const std::size_t space = label.rfind(' ');
  const std::optional<Keyword> key = find_keyword(label.substr(0, space));
  if (key != Keyword::Requirement && key != Keyword::Property) return std::nullopt;
  return KeywordLine{*key, to_identifier(label.substr(space + 1)) + ": " + value};
}

}  // namespace assay::word
