#include "kernel/argument/file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>

#include "kernel/base/spelling.h"
#include "kernel/base/text.h"
#include "kernel/syntax/toml_file.h"

namespace assay::argument {
namespace {

using syntax::Field;

constexpr std::array<std::string_view, 9> rule_names{"check",     "smc",   "fact",  "split",    "comp",
                                                     "induction", "trace", "scope", "formalize"};
constexpr std::size_t max_height = 200;
constexpr std::size_t max_cases = 1000;

std::size_t place_among(const Field& field, const std::vector<std::string>& words) {
  std::string word = lower_case(field.text());
  if (word == "formalise") word = "formalize";
  const auto found = std::ranges::find(words, word);
  if (found != words.end()) return static_cast<std::size_t>(found - words.begin());
  reject(field.value_span, fmt::format("{} is one of {}", field.key, fmt::join(words, ", ")),
         did_you_mean(word, words));
}

/// A claim whose premises have not yet been resolved.
struct Draft {
  Claim claim;
  std::vector<Span> premises;
  std::map<std::string, Span> keys;
};

class Reader {
 public:
  explicit Reader(const Source& source)
      : file_(source), folder_(std::filesystem::path(source.name).parent_path()) {}

  File read(const std::vector<std::string>& given_constants) {
    Draft defaults;
    std::optional<Span> root;
    const toml::table* claims = nullptr;
    file_.for_each_field(file_.root(), errors_, [&](const Field& field) {
      if (field.key == "root") {
        root = file_.inside(field);
      } else if (field.key == "claim") {
        claims = field.value.as_table();
        if (claims == nullptr)
          reject(field.key_span, "each claim begins with [claim.NAME], in single brackets");
      } else if (field.key == "model" || field.key == "const" || field.key == "properties") {
        set(defaults, field);
      } else {
        reject_key(field, {"root", "claim", "model", "const", "properties"});
      }
    });
    if (!given_constants.empty()) defaults.claim.constants = given_constants;
    if (claims != nullptr && claims->size() > max_claims)
      reject(top(), fmt::format("this has more than the limit of {} claims", max_claims));
    for (const Field& field : claims != nullptr ? file_.fields_of(*claims) : std::vector<Field>{})
      errors_.attempt([&] { read_claim(field, defaults.claim); });
    errors_.throw_if_any();
    if (drafts_.empty()) reject(top(), "there is no claim", "each begins with [claim.NAME]");
    if (!root && drafts_.size() > 1) reject(top(), "the root is not named", R"(begin with root = "NAME")");
    return ordered(root ? find(*root) : drafts_.begin()->second);
  }

 private:
  Span top() const { return {file_.text().source, file_.text().begin, file_.text().begin}; }

  std::vector<Span> spans_of(const Field& field) const {
    std::vector<Span> spans;
    for (const Field& item : file_.items_of(field)) spans.push_back(file_.inside(item));
    return spans;
  }

  std::vector<Requirement> requirements_of(const Field& field) const {
    if (!field.value.is_table())
      reject(field.value_span, "requirements needs a table",
             R"(such as { "The bus may lose frames" = ["loss"] })");
    std::vector<Requirement> requirements;
    for (const Field& entry : file_.fields_of(*field.value.as_table()))
      requirements.push_back({entry.name, file_.texts_of(entry)});
    return requirements;
  }

  static std::uint32_t horizon_of(const Field& field) {
    const double steps = field.value.is_number() ? field.value.value_or(-1.0) : -1;
    if (steps < 0 || steps > 2e9 || steps != std::floor(steps))
      reject(field.value_span, "horizon needs a whole number of steps, from 0 to 2e9");
    return static_cast<std::uint32_t>(steps);
  }

  std::string path_of(const Field& field) const {
    return (folder_ / field.text()).lexically_normal().string();
  }

  void set_model(Claim& claim, const Field& field) const {
    const std::vector<Field> files = file_.items_of(field);
    if (files.empty()) reject(field.value_span, "model needs a file");
    claim.model = path_of(files.front());
    claim.parts.clear();
    for (const Field& part : std::span(files).subspan(1)) claim.parts.push_back(path_of(part));
  }

  void set(Draft& draft, const Field& field) const {
    Claim& claim = draft.claim;

    const std::map<std::string, std::function<void()>> setters{
        {"by",
         [&] { claim.rule = static_cast<Rule>(place_among(field, {rule_names.begin(), rule_names.end()})); }},
        {"justification", [&] { claim.justification = field.text(); }},
        {"system", [&] { claim.system = field.text(); }},
        {"model", [&] { set_model(claim, field); }},
        {"properties", [&] { claim.properties = path_of(field); }},
        {"const", [&] { std::ranges::move(file_.constants_of(field), std::back_inserter(claim.constants)); }},
        {"assume", [&] { claim.assumptions = spans_of(field); }},
        {"restrict", [&] { claim.restrictions = spans_of(field); }},
        {"assert", [&] { claim.assertions = spans_of(field); }},
        {"cover", [&] { claim.covers = spans_of(field); }},
        {"premises", [&] { draft.premises = spans_of(field); }},
        {"cases", [&] { claim.cases = spans_of(field); }},
        {"over", [&] { claim.over = spans_of(field); }},
        {"each", [&] { claim.each = static_cast<Rule>(place_among(field, {"check", "smc"})); }},
        {"invariant", [&] { claim.invariant = file_.inside(field); }},
        {"round", [&] { claim.round = file_.inside(field); }},
        {"observe", [&] { claim.observed = spans_of(field); }},
        {"requirements", [&] { claim.requirements = requirements_of(field); }},
        {"horizon", [&] { claim.horizon = horizon_of(field); }},
        {"engine",
         [&] {
           claim.engine =
               static_cast<verify::Engine>(place_among(field, {"auto", "explicit", "bmc", "induction"}));
         }},
    };
    const auto setter = setters.find(field.key);
    if (setter == setters.end()) reject_key(field, keys_of(setters));
    setter->second();
    if (field.key == "model") claim.model_span = field.value_span;
    if (field.key == "const") claim.constants_span = field.value_span;
    if (!field.value.is_array() || !field.value.as_array()->empty())
      draft.keys.emplace(field.key, field.key_span);
  }

  void read_claim(const Field& field, const Claim& defaults) {
    if (!field.value.is_table())
      reject(field.key_span, "each claim begins with [claim.NAME], in single brackets");
    Draft& draft = drafts_[field.name] = {defaults};
    draft.claim.name = field.name;
    draft.claim.where = field.key_span;
    Diagnostics errors;
    file_.for_each_field(*field.value.as_table(), errors, [&](const Field& entry) { set(draft, entry); });
    errors.throw_if_any();
    if (draft.keys.contains("system") && !draft.keys.contains("model")) draft.claim.model.clear();
    check_keys(draft);
    check_premises(draft);
  }

  static void check_keys(const Draft& draft) {
    const auto& [claim, premises, keys] = draft;
    if (!keys.contains("by"))
      reject(claim.where, "this claim does not say by which rule it holds",
             R"(add by = "check", or another)");
    static const std::map<std::string, Rule> owners{
        {"cases", Rule::Split},           {"over", Rule::Split},      {"each", Rule::Split},
        {"invariant", Rule::Induction},   {"round", Rule::Induction}, {"observe", Rule::Trace},
        {"requirements", Rule::Formalize}};
    for (const auto& [key, rule] : owners) {
      if (keys.contains(key) && claim.rule != rule)
        reject(keys.at(key), fmt::format("{} is for the rule {}", key, name_of(rule)));
    }
    const bool needs_model = claim.rule == Rule::Check || claim.rule == Rule::Smc || claim.invariant ||
                             claim.observed || !claim.cases.empty() || !claim.over.empty();
    if (claim.model.empty() && (needs_model || (claim.system.empty() && claim.rule != Rule::Fact)))
      reject(claim.where, "this claim has no model",
             needs_model ? R"(add model = "FILE")" : R"(add model = "FILE" or system = "words")");
    if (needs_model && claim.assertions.empty() && claim.covers.empty())
      reject(claim.where, "this claim says nothing", R"(add assert = ["FORMULA"])");
    if (claim.rule == Rule::Induction && !claim.model.empty() && !claim.invariant)
      reject(claim.where, "an induction needs an invariant", R"(add invariant = "CONDITION")");
    if (claim.cases.size() > max_cases)
      reject(keys.at("cases"), fmt::format("these are more than the limit of {} cases", max_cases),
             "use over");
  }

  static void check_premises(const Draft& draft) {
    const Claim& claim = draft.claim;
    const std::size_t count = draft.premises.size();
    const auto require = [&](bool is_met, std::string_view needed) {
      if (!is_met)
        reject(count > 0 ? draft.keys.at("premises") : claim.where,
               fmt::format("the rule {} takes {}", name_of(claim.rule), needed));
    };
    switch (claim.rule) {
      case Rule::Check:
      case Rule::Smc:
      case Rule::Fact: require(count == 0, "no premises"); break;
      case Rule::Split:
        require(draft.keys.count("premises") + draft.keys.count("cases") + draft.keys.count("over") == 1,
                "one of premises, cases and over");
        break;
      case Rule::Comp: require(count >= 2, "two or more premises"); break;
      case Rule::Induction:
        require(claim.model.empty() || count <= (claim.round ? 1 : 0), "no premises or, with a round, one");
        break;
      case Rule::Trace:
      case Rule::Scope:
      case Rule::Formalize: require(count == 1, "one premise"); break;
    }
  }

  Draft& find(const Span& name) {
    const auto found = drafts_.find(std::string(name.text()));
    if (found == drafts_.end())
      reject(name, fmt::format("there is no claim '{}'", name.text()),
             did_you_mean(name.text(), keys_of(drafts_)));
    return found->second;
  }

  File ordered(Draft& root) {
    errors_.attempt([&] { place(root); });
    const auto used = static_cast<std::ptrdiff_t>(placed_.size());
    for (auto& entry : drafts_) {
      path_.clear();
      errors_.attempt([&] { place(entry.second); });
    }
    errors_.throw_if_any();
    return {{placed_.begin(), placed_.begin() + used}, {placed_.begin() + used, placed_.end()}};
  }

  std::size_t place(Draft& draft) {
    Claim& claim = draft.claim;
    const auto [entry, is_new] = places_.try_emplace(claim.name);
    if (!is_new) return entry->second;
    if (path_.size() == max_height)
      reject(claim.where, fmt::format("the argument is deeper than the limit of {} rules", max_height));
    path_.push_back(claim.name);
    for (const Span& name : draft.premises) {
      if (const auto first = std::ranges::find(path_, name.text()); first != path_.end())
        reject(name, fmt::format("claims rest on each other in a cycle: {} -> {}",
                                 fmt::join(first, path_.end(), " -> "), name.text()));
      claim.premises.push_back(place(find(name)));
    }
    path_.pop_back();
    placed_.push_back(claim);
    return entry->second = placed_.size() - 1;
  }

  syntax::TomlFile file_;
  std::filesystem::path folder_;
  Diagnostics errors_;
  std::map<std::string, Draft> drafts_;
  std::map<std::string, std::size_t> places_;
  std::vector<std::string> path_;
  std::vector<Claim> placed_;
};

}  // namespace

std::string_view name_of(Rule rule) { return rule_names.at(static_cast<std::size_t>(rule)); }

File read_file(const Source& source, const std::vector<std::string>& constants) {
  return Reader(source).read(constants);
}

}  // namespace assay::argument
