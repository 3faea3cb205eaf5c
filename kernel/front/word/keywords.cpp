#include "kernel/front/word/keywords.h"

#include <algorithm>
#include <map>
#include <vector>

#include "kernel/base/spelling.h"
#include "kernel/base/text.h"
#include "kernel/front/word/characters.h"

namespace assay::word {
namespace {

/// The first spelling of each meaning is the one that our template uses.
template <class Meaning>
using Spellings = std::map<Meaning, std::vector<std::string_view>>;

const Spellings<Key>& keys() {
  static const Spellings<Key> all{
      {Key::Mode, {"Mode Name", "Mode", "模式名称", "模式名"}},
      {Key::Initial, {"Initial Mode", "Initial", "Start Mode", "初始模式"}},
      {Key::Guard, {"Guard", "Guard Condition", "Entry Condition", "Invariant", "进入条件"}},
      {Key::Entry,
       {"Initialisation", "Initialization", "Init", "Entry", "On Entry", "Entry Action", "初始化"}},
      {Key::Exit, {"Exit", "On Exit", "Exit Action", "退出动作"}},
      {Key::Procedure, {"Procedure", "Procedures", "Control Flow", "调用流程"}},
      {Key::Period, {"Period", "Periodic Task", "Every", "周期任务", "周期"}},
      {Key::Transitions, {"Transitions", "Mode Transitions", "模式转换"}},
      {Key::Transition, {"Transition", "Mode Transition", "转换"}},
      {Key::Priority, {"Priority", "优先级"}},
      {Key::Weight, {"Weight", "权重"}},
      {Key::Condition, {"Condition", "Conditions", "When", "Trigger", "满足", "条件"}},
      {Key::Action, {"Action", "Actions", "动作"}},
      {Key::Target, {"Target", "Target Mode", "Next Mode", "Destination", "目标模式", "目标"}},
      {Key::Module, {"Module Name", "Module", "Task Name", "任务名称", "模块名称"}},
      {Key::Id, {"ID", "Module ID", "Identifier", "Number", "编号"}},
      {Key::Precondition, {"Precondition", "Preconditions", "Requires", "前置条件"}},
      {Key::Inputs, {"Inputs", "Input", "Input Variables", "输入"}},
      {Key::Outputs, {"Outputs", "Output", "Output Variables", "输出"}},
      {Key::Body, {"Formula", "Formulas", "Body", "Formula/Body", "Task", "Code", "Algorithm", "公式"}},
      {Key::Description,
       {"Description", "Function", "Function/Description", "Purpose", "Comment", "Note", "Notes", "Remark",
        "Rationale", "功能", "描述", "说明", "备注"}},
      {Key::Requirement, {"Requirement", "需求"}},
      {Key::Property, {"Property", "性质"}},
      {Key::Waive, {"Waive", "Waiver", "豁免"}},
      {Key::Tick, {"Tick", "Time Step", "步长"}}};
  return all;
}

const Spellings<Column>& columns() {
  static const Spellings<Column> all{
      {Column::Symbol, {"Symbol", "Variable Symbol", "Identifier", "变量符号", "符号"}},
      {Column::Name,
       {"Name", "Variable", "Variable Name", "Signal", "Signal Name", "变量名", "变量名称", "名称"}},
      {Column::Type, {"Type", "Data Type", "Variable Type", "类型", "数据类型", "变量类型"}},
      {Column::Kind, {"Kind", "Role", "Category", "类别", "种类"}},
      {Column::Initial,
       {"Initial Value", "Initial", "Init", "Init Value", "Value", "Default", "Default Value", "Start Value",
        "初始值", "初值"}},
      {Column::Min,
       {"Min", "Minimum", "Min Value", "Minimum Value", "Minimal Value", "Lower Bound", "最小值", "下限"}},
      {Column::Max,
       {"Max", "Maximum", "Max Value", "Maximum Value", "Maximal Value", "Upper Bound", "最大值", "上限"}},
      {Column::Range, {"Range", "范围", "取值范围"}},
      {Column::Distribution, {"Distribution", "分布"}},
      {Column::Remark,
       {"Description", "Meaning", "Comment", "Comments", "Note", "Notes", "Remark", "Remarks", "Unit",
        "Units", "类型解释", "变量注释", "注释", "描述", "说明", "备注", "单位"}},
      {Column::Number, {"No", "Nr", "Number", "ID", "#", "序号", "编号"}}};
  return all;
}

/// Reduces a label such as "2.1 Mode name", "(a) GUARD" or "Transition 3" to the letters that are compared.
std::string essence_of(std::string_view text) {
  constexpr std::string_view numbering = "0123456789.,()*-: \t";
  text = trimmed(text);
  const std::size_t letter = text.starts_with('(') ? 1 : 0;
  if (text.size() > letter + 2 && (text[letter + 1] == ')' || text[letter + 1] == '.'))
    text.remove_prefix(letter + 2);
  text.remove_prefix(std::min(text.find_first_not_of(numbering), text.size()));
  if (text.ends_with(')')) text = text.substr(0, text.rfind('('));  // As in "Initial value (optional)".
  std::string essence = lower_case(text.substr(0, text.find_last_not_of(numbering) + 1));
  std::erase_if(
      essence, [](char c) { return c == ' ' || c == '\t' || c == '\n' || c == '-' || c == '_' || c == '.'; });
  return essence;
}

template <class Meaning>
std::optional<Meaning> look_up(std::string_view text, const Spellings<Meaning>& spellings) {
  static const auto by_essence = [&] {
    std::map<std::string, Meaning> index;
    for (const auto& [meaning, words] : spellings) {
      for (const std::string_view word : words) index.emplace(essence_of(word), meaning);
    }
    return index;
  }();
  const auto found = by_essence.find(essence_of(text));
  return found == by_essence.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

std::string_view name_of(Key key) { return keys().at(key).front(); }

std::optional<Key> key_named(std::string_view text) { return look_up(text, keys()); }

std::optional<Column> column_named(std::string_view text) { return look_up(text, columns()); }

std::string did_you_mean_keyword(std::string_view text) {
  std::vector<std::string> known;
  for (const auto& [key, words] : keys()) {
    if (key != Key::Description && key != Key::Requirement) known.emplace_back(words.front());
  }
  const std::string essence = essence_of(text);
  return essence.size() < 5 ? "" : did_you_mean(essence, known);  // Short words are too easily similar.
}

std::optional<Labelled> split_at_keyword(std::string_view line) {
  const std::size_t colon = line.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::string_view label = trimmed(line.substr(0, colon));
  const std::string value(trimmed(line.substr(colon + 1)));
  if (const std::optional<Key> key = key_named(label)) {
    // In "Period (ms): 5", the unit belongs to the value.
    const std::size_t unit = label.rfind('(');
    const bool has_unit =
        (key == Key::Period || key == Key::Tick) && label.ends_with("s)") && unit != std::string_view::npos;
    return Labelled{*key, has_unit && !value.empty() ? value + std::string(label.substr(unit)) : value};
  }

  // In "Requirement R1: ...", the name comes before the colon.
  const std::size_t space = label.rfind(' ');
  const std::optional<Key> key = key_named(label.substr(0, space));
  if (key != Key::Requirement && key != Key::Property) return std::nullopt;
  return Labelled{*key, identifier_from(label.substr(space + 1)) + ": " + value};
}

}  // namespace assay::word
